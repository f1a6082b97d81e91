"""Finds a fence, comment or front matter that was left open, and so swallows text that has claims."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from signals.notes import front_matter
from signals.notes.markup import breaks_in, comments, has_fence_marks, lines_of, without_comments

# A list item or a sentence with a code span, or a heading after an empty line. Code has few of these.
_PROSE = re.compile(
    r"^(?:[-*] |\d{1,3}\. |[^\W\d_]+ )[^`\r\n=(]{0,300}`[^`\r\n]{1,200}`|^\r?\n#{2,6} \w", re.MULTILINE
)


class Unclosed(NamedTuple):
    what: str
    line: int  # where it opens


def unclosed(text: str, file: str) -> Iterator[Unclosed]:
    body = front_matter.body_start(text)
    if _PROSE.search(text, 0, body) and front_matter.parse(text).error:
        yield Unclosed("front matter", 1)
    for start, end in comments(text):
        following = text.find("<!--", start + 1, end)
        if following > 0 and _PROSE.search(text, start, following):
            yield Unclosed("comment", breaks_in(text[:start]) + 1)
            break
    if has_fence_marks(text) and (line := _open_fence(without_comments(text), file)):
        yield Unclosed("code fence", line)


def _open_fence(text: str, file: str) -> int | None:
    """The line where it opens. The end of a list item or a quote closes a fence too."""
    from signals.notes.blocks import block_tokens

    tokens = block_tokens(text, file)
    if not tokens or tokens[-1].type != "fence" or not tokens[-1].map:
        return None
    fence, (first, last) = tokens[-1], tokens[-1].map
    is_closed = len(lines_of(fence.content)) < last - first - 1
    wraps_note = tokens[0].type == "fence" and tokens[0].info.strip().lower() in ("md", "markdown")
    if is_closed or wraps_note or not _PROSE.search(fence.content):
        return None
    return first + 1
