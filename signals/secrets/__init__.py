"""Finds credentials in text and replaces them with marks, in linear time and without moving any line.

A marker (`names`, `options`, `urls`, `tables`) says that a value is secret. `values` reads that value to its
end, and `wording` spares it only if all of it is a placeholder, code or prose. `shapes` knows the tokens that
need no marker, and `files` the output in which every value is secret.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from signals.secrets.spans import ANY_MARK, marked, merged
from signals.secrets.spans import MARK as MARK
from signals.secrets.spans import Secret as Secret


def find_secrets(text: str) -> list[Secret]:
    """In reading order, never overlapping."""
    from signals.secrets import names, options, shapes, tables, urls  # an unchanged audit needs none

    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    finders = (shapes.find, urls.find, options.find, names.find, tables.find)
    return merged(secret for find in finders for secret in find(text, lowered))


def redact(text: str, known: Sequence[Secret] = ()) -> str:
    """`known` are secrets that only the surroundings of the text reveal; see `within`."""
    text = marked(text, known)
    return marked(text, find_secrets(text))


def within(secrets: Sequence[Secret], start: int, end: int) -> list[Secret]:
    """Those secrets of a whole text that reach into a stretch of it, with offsets in that stretch."""
    first = bisect_right(secrets, start, key=lambda secret: secret.end)
    stop = bisect_left(secrets, end, key=lambda secret: secret.start)
    return [
        Secret(secret.kind, max(secret.start, start) - start, min(secret.end, end) - start)
        for secret in secrets[first:stop]
    ]


def without_marks(redacted: str) -> str:
    """The text as it may be written back to a note that is to lose its secrets."""
    return re.sub(ANY_MARK, "(secret removed)", redacted)


def may_hold_secret(redacted: str) -> bool:
    """A mark, or a long random word that nothing names. For text that can just as well be dropped."""
    from signals.secrets.wording import is_noisy

    return MARK in redacted or any(map(is_noisy, re.findall(r"[A-Za-z0-9]{20,}+", redacted)))


def restore(redacted_fix: str, exact_original: str, known: Sequence[Secret] = ()) -> str | None:
    """Put the original's secrets back into a rewrite of it; None if it is unclear which goes where."""
    wanted = re.findall(ANY_MARK, redacted_fix)
    if not wanted:
        return redacted_fix
    secrets = merged([*known, *find_secrets(exact_original)])
    if wanted != [f"{MARK}{secret.kind}]" for secret in secrets]:
        return None
    values = (exact_original[secret.start : secret.end] for secret in secrets)
    return re.sub(ANY_MARK, lambda _: next(values), redacted_fix)
