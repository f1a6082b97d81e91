"""What git leaves in a file that it could not merge."""

import re
from collections.abc import Iterator

from signals.notes.markup import prose_only

OPENING = "<" * 7
_MARKER = re.compile(r"(?m)^(?:<{7} [^\r\n]*|={7}|>{7} [^\r\n]*)(?=\r?$)")


def conflict_spans(text: str) -> Iterator[tuple[int, int]]:
    """From the first marker to the last. One that starts in a fence or a comment is an example."""
    if OPENING not in text:
        return
    prose = prose_only(text)
    start, is_divided = None, False
    for marker in _MARKER.finditer(text):
        if prose.startswith(OPENING, marker.start()):
            start, is_divided = marker.start(), False
        elif marker[0].startswith("="):
            is_divided = True
        elif marker[0].startswith(">") and start is not None and is_divided:
            yield start, marker.end()
            start = None
