"""The claims that stand under one heading, and are read together."""

from bisect import bisect_left
from collections.abc import Sequence

from store.records import Claim

_REACH = 40  # claims on either side, where headings are far apart
_NEAR = 12  # lines


def beside(claim: Claim, note: Sequence[Claim]) -> list[Claim]:
    """Its section, and what a reader sees of those above and below it."""
    index = bisect_left(note, claim.start, key=lambda other: other.start)
    near = note[max(index - _NEAR, 0) : index + _NEAR + 1]
    seen = (other for other in near if abs(other.line_start - claim.line_start) <= _NEAR)
    return list({other.start: other for other in (*section_of(claim, note), *seen)}.values())


def section_of(claim: Claim, note: Sequence[Claim]) -> Sequence[Claim]:
    """From its heading to the next. `note` has the claims of its note, in reading order."""
    index = bisect_left(note, claim.start, key=lambda other: other.start)
    first, stop = index, index + 1
    while first > max(index - _REACH, 0) and first < len(note) and note[first].kind != "heading":
        first -= 1
    while stop < min(index + _REACH + 1, len(note)) and note[stop].kind != "heading":
        stop += 1
    return note[first:stop]
