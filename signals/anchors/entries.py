"""What the entries of a list or a table are about."""

import re
from collections.abc import Sequence

from store.records import Claim

_OPENING = re.compile(r"[|\s]{0,4}(?:\*\*`?|`)([^`*|]{2,120})[`*]")
_NAME = re.compile(r"[A-Za-z][\w:-]{1,60}")
_MAX_LEAD = 3  # words that all entries share, such as a program and its group


def opening_words(claim: Claim) -> list[str]:
    """The words of the code or the bold text with which an entry starts."""
    if claim.kind == "command":
        return _NAME.findall(claim.text[:120].partition(" #")[0].partition(" -")[0])[: _MAX_LEAD + 1]
    found = _OPENING.match(claim.text) if claim.kind in ("item", "row") else None
    if not found or (" " in found[1] and "`" not in found[0]):
        return []
    return _NAME.findall(found[1].partition("(")[0])[: _MAX_LEAD + 1]


def member_names(entries: Sequence[Claim]) -> list[str]:
    """The first word in which they differ: `add` and `list`, of `shop cart add` and `shop cart list`."""
    words = [opening for entry in entries if (opening := opening_words(entry))]
    if len(words) < len(entries):
        return []
    differing = next((column for column in zip(*words, strict=False) if len(set(column)) > 1), ())
    return list(dict.fromkeys(differing))
