"""The patterns in a rule's front matter, which say for which files it loads."""

import re
from collections.abc import Iterator

from signals.notes.front_matter import body_start

KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")

_FIELD = re.compile(rf"(?m)^(?:{'|'.join(KEYS)}):(.*(?:\n(?:[ \t]|- ).*)*)")
_ALWAYS = re.compile(r"(?m)^(?:alwaysApply: *true|trigger: *always_on|inclusion: *always)\b")
_PATTERN = re.compile(r"(?<!\S)#.*|((?:\{[^{}\r\n]{1,200}\}|(?<=/)\[[\w.]{1,40}\]|[^\s,\"'\[\]])++)")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_CHOICES = 64


def pattern_spans(text: str) -> Iterator[tuple[int, int]]:
    """Read without YAML: Cursor's `globs: *.ts,*.tsx` is none."""
    end = body_start(text)
    if _ALWAYS.search(text, 0, end):
        return
    for field in _FIELD.finditer(text, 0, end):
        for found in _PATTERN.finditer(text, *field.span(1)):
            if found[1] and re.search(r"[*/.]", found[1]):
                yield found.span(1)


def choices_of(pattern: str) -> list[str]:
    """`*.{ts,tsx}` is two patterns."""
    done: list[str] = []
    waiting = [pattern]
    while waiting and len(done) + len(waiting) <= _MAX_CHOICES:
        each = waiting.pop()
        if braces := _BRACES.search(each):
            waiting += [each[: braces.start()] + part + each[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(each)
    return [] if waiting else done
