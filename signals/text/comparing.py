"""Compares two texts word by word."""

import re
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

_TOKEN = re.compile(r"\w++(?:[./@:-]++\w++)*+|\s+|.", re.DOTALL)
_MAX_TOKENS = 2_000  # the comparison is quadratic


class Splice(NamedTuple):
    """Replace `text[start:end]` with `new`."""

    start: int
    end: int
    new: str = ""


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def differences(old: str, new: str) -> list[Splice]:
    """The splices that turn `old` into `new`, in order."""
    before, after = tokens(old), tokens(new)
    if max(len(before), len(after)) > _MAX_TOKENS:
        return [Splice(0, len(old), new)] if old != new else []
    here, there = [0, *accumulate(map(len, before))], [0, *accumulate(map(len, after))]
    runs: list[list[int]] = []
    for verb, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if verb == "equal":
            continue
        if runs and old[runs[-1][1] : here[a]].isspace():  # a shared space is no common ground
            runs[-1][1], runs[-1][3] = here[b], there[d]
        else:
            runs.append([here[a], here[b], there[c], there[d]])
    return [Splice(a, b, new[c:d]) for a, b, c, d in runs]


def spliced(text: str, splices: list[Splice]) -> str:
    for splice in sorted(splices, reverse=True):
        text = text[: splice.start] + splice.new + text[splice.end :]
    return text


def merge(base: str, ours: str, theirs: str) -> str | None:
    """Both rewrites of `base` in one; None if they change the same words in different ways."""
    splices = sorted({*differences(base, ours), *differences(base, theirs)})
    if any(first.end >= second.start for first, second in pairwise(splices)):
        return None
    return spliced(base, splices)


def plain(text: str) -> str:
    """The words alone, without case, spacing, emphasis or closing punctuation."""
    bare = " ".join(re.sub(r"[`*\"|>]", " ", text).casefold().split())
    return re.sub(r" (?=[,.;:!?](?: |$))", "", bare).strip(" .")


def mentions(text: str, name: str) -> list[tuple[int, int]]:
    """Where `name` stands in `text` as a whole, and not as part of a longer name or path."""
    spaced = r"\s+".join(map(re.escape, name.split()))
    pattern = rf"(?<![\w/.-]){spaced}(?![\w/-]|\.\w)"
    return [match.span() for match in re.finditer(pattern, text)] if spaced else []


def likeness(one: str, other: str) -> float:
    """From 0 to 1."""
    first, second = (re.findall(r"\w+", text)[:_MAX_TOKENS] for text in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()
