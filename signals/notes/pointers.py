"""The documents that a note tells the agent to read. This runs on every audit, so it parses no Markdown."""

import posixpath
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from signals.notes.locations import served_folder

_NAME = re.compile(r"(?<![\w./%-])[\w./%-]{1,300}\.md\b")
_READING = re.compile(
    r"(?i)\b(?:read|reading|see|refer|references?|consult|follow|according to|documented|described|details"
    r"|documentation|docs|guides?)\b(?![/.-]\w)|参照|参考|読|阅读|详见|참고|참조"
)
_MAX_LINE = 2000


def documents_named(note: str, text: str, documents: Collection[str]) -> Iterator[str]:
    """Those that it links to, or names on a line or under a heading that speaks of reading.

    `note` and `documents` are relative to the checkout.
    """
    if ".md" not in text:
        return
    folder = posixpath.dirname(note)
    bases = dict.fromkeys((folder, served_folder(folder), ""))
    heading, in_fence = "", False
    for line in text.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            in_fence = not in_fence
        elif in_fence:
            continue
        elif line.startswith("#"):
            heading = line[:_MAX_LINE]
        elif ".md" in line:
            for name in _pointers(line[:_MAX_LINE], heading):
                paths = (posixpath.normpath(posixpath.join(base, name)) for base in bases)
                if path := next((path for path in paths if path in documents), None):
                    yield path


def _pointers(line: str, heading: str) -> Iterator[str]:
    is_about_reading = _READING.search(line) or _READING.search(heading)
    for found in _NAME.finditer(line):
        is_link = line.endswith(("](", "](<", "](mdc:"), 0, found.start())
        if (is_link or is_about_reading) and not found[0].startswith("//"):
            yield unquote(found[0]).lstrip("/")
