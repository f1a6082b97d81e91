"""Drawn and indented file trees."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

_BRANCH = re.compile(r"[├└┣┗╰][─━ ]|[|`+\\]--+ ")
_DRAWING = re.compile(r"(?:[\s│├└─┃┣┗━╰┬|]|[`+\\]?--+(?= )|[-*+](?= )|[📁📂📄📜📦])*+")
_NAME = re.compile(r"[`*]{0,3}([^\s`#,:]{1,300})")
_FILE_LIKE = re.compile(r"[\w.@\[\]()<>{}*$+/-]{1,300}(?:/|\.[A-Za-z]\w{0,9})(?:$|\s{2}|\s[#(—–←/-])")


class Entry(Struct, frozen=True):
    row: int
    column: int
    parent: str  # the folders above it, joined, with a closing slash; "" at the top


def is_drawn(line: str) -> bool:
    return bool(_BRANCH.search(line, 0, drawing_width(line) + 1))


def drawing_width(line: str) -> int:
    found = _DRAWING.match(line)
    return found.end() if found else 0


def is_tree(lines: Sequence[str]) -> bool:
    """Whether these lines list files, as opposed to drawing a diagram or showing code."""
    texts = [text for line in lines if (text := line[drawing_width(line) :].rstrip()) and text[0] != "#"]
    named = sum(bool(_FILE_LIKE.match(text)) for text in texts)
    if any(is_drawn(line) for line in lines):
        return named * 3 >= len(texts) > 0
    return named >= 2 and named * 3 >= len(texts) * 2 and sum(t.startswith("./") for t in texts) * 2 < named


def entry_name(text: str) -> str:
    found = _NAME.match(text)
    name = found[1] if found else ""
    return name if name.endswith("/**") else name.removesuffix("**")


def entries(lines: Sequence[str]) -> Iterator[Entry]:
    above: list[tuple[int, str]] = []
    for row, line in enumerate(lines):
        column = drawing_width(line)
        if not (text := line[column:].strip()):
            continue
        depth, name = len(line[:column].expandtabs(4)), entry_name(text)
        is_remark = not name or (text.startswith(("//", "←", "(")) and not name.endswith("/"))
        # A column of slack, because hand-drawn siblings do not always line up.
        while above and not is_remark and above[-1][0] >= depth - 1:
            above.pop()
        yield Entry(row, column, "".join(folder for _, folder in above[:40]))
        if not is_remark:
            above.append((depth, name.rstrip("/") + "/"))
