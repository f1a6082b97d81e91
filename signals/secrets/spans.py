"""A secret's place in a text, and the mark that stands for it."""

from collections.abc import Iterable
from typing import NamedTuple

MARK = "[redacted:"
ANY_MARK = r"\[redacted:[a-z-]{1,20}\]"


class Secret(NamedTuple):
    """A span of one line."""

    kind: str
    start: int
    end: int


def merged(candidates: Iterable[Secret]) -> list[Secret]:
    """In reading order. Spans that overlap become one, of the kind of the first."""
    found: list[Secret] = []
    for secret in sorted(candidates, key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def marked(text: str, secrets: Iterable[Secret]) -> str:
    parts, position = [], 0
    for secret in secrets:
        parts += [text[position : secret.start], f"{MARK}{secret.kind}]"]
        position = secret.end
    return "".join([*parts, text[position:]])
