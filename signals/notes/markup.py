"""Lines, comments and code in Markdown. Blanking keeps every offset."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

_INLINE = re.compile(r"``(?:[^`\r\n]|`(?!`)){1,500}``|`[^`\r\n]{1,500}`|<!--")
_VISIBLE = re.compile(r"[^\r\n]")


def lines_of(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    return io.StringIO(text, newline="").readlines()


def breaks_in(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def blank(text: str) -> str:
    return _VISIBLE.sub(" ", text)


def without_comments(text: str) -> str:
    """The text with its HTML comments blanked."""
    return blanked(text, comments(text))


def comments(text: str) -> list[tuple[int, int]]:
    """Where each HTML comment starts and ends."""
    return [(start, end) for start, end, comment in _regions(text) if comment] if "<!--" in text else []


def prose_only(text: str) -> str:
    """The text with its comments, fences and code spans blanked."""
    return blanked(text, [(start, end) for start, end, _ in _regions(text)])


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], blank(text[start:end])]
        position = end
    return "".join(parts) + text[position:]


def has_fence_marks(text: str) -> bool:
    return "```" in text or "~~~" in text


def _regions(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each stretch of code or comment in order: start, end, and whether it is a comment."""
    done = 0
    fences = _fences(text) if has_fence_marks(text) else []
    for start, end in (*fences, (len(text), len(text))):
        while found := _INLINE.search(text, done, start):
            done = found.end()
            if found[0] != "<!--":
                yield found.start(), done, False
            elif done - 2 <= _last_close(text):
                done = text.index("-->", done - 2) + 3
                yield found.start(), done, True
        if done <= start < end:
            yield start, end, False
            done = end


@lru_cache(maxsize=64)
def _fences(text: str) -> list[tuple[int, int]]:
    from signals.notes.blocks import fenced_lines

    starts = [0, *accumulate(map(len, lines_of(text)))]
    return [(starts[first], starts[stop]) for first, stop in fenced_lines(text, _comment_end)]


def _comment_end(text: str, start: int, end: int) -> int:
    """Where the comment ends that the line from `start` to `end` leaves open; 0 if it leaves none."""
    while found := _INLINE.search(text, start, end):
        start = found.end()
        if found[0] == "<!--":
            if start - 2 > _last_close(text):
                return 0
            start = text.index("-->", start - 2) + 3
    return start if start > end else 0


@lru_cache(maxsize=1)
def _last_close(text: str) -> int:
    return text.rfind("-->")
