"""Lines, comments and code in Markdown, found without a full parse. Blanking keeps every offset."""

import re
from collections.abc import Iterator

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FENCE = re.compile(r"[ \t>]*(`{3,}(?=[^`]*$)|~{3,})")
_INLINE = re.compile(r"``(?:[^`\r\n]|`(?!`)){1,500}``|`[^`\r\n]{1,500}`|<!--")
_VISIBLE = re.compile(r"[^\r\n]")


def lines_of(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    return _LINE.findall(text)


def breaks_in(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def blank(text: str) -> str:
    return _VISIBLE.sub(" ", text)


def without_comments(text: str) -> str:
    """The text with its HTML comments blanked."""
    return _blanked(text, comments(text))


def comments(text: str) -> list[tuple[int, int]]:
    """Where each HTML comment starts and ends."""
    return [(start, end) for start, end, comment in _regions(text) if comment] if "<!--" in text else []


def ends_in_fence(text: str) -> bool:
    """Whether a line added to the text would be code."""
    if "```" not in text and "~~~" not in text:
        return False
    return any(end > len(text) + 1 for _, end, _ in _regions(f"{text}\nx"))


def prose_only(text: str) -> str:
    """The text with its comments, fences and code spans blanked."""
    return _blanked(text, [(start, end) for start, end, _ in _regions(text)])


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], blank(text[start:end])]
        position = end
    return "".join(parts) + text[position:]


def _regions(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each stretch of code or comment in order: start, end, and whether it is a comment."""
    fence, done, last_close = "", 0, text.rfind("-->")
    for line in _LINE.finditer(text):
        mark = _FENCE.match(line[0]) if line.start() >= done else None
        if fence or mark:
            if not fence and mark:
                fence = mark[1]
            elif mark and mark[1].startswith(fence) and not line[0][mark.end() :].strip():
                fence = ""
            yield line.start(), line.end(), False
            continue
        done = max(done, line.start())
        while found := _INLINE.search(text, done, line.end()):
            done = found.end()
            if found[0] != "<!--":
                yield found.start(), done, False
            elif done - 2 <= last_close:
                done = text.index("-->", done - 2) + 3
                yield found.start(), done, True
