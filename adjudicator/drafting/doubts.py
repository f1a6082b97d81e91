"""What may be amiss in an edit that has passed the checks. The model is asked to look at it once more."""

from collections.abc import Iterable, Iterator, Sequence

from signals.edits import leftovers, units
from signals.edits.checks import Edit
from signals.edits.masking import Dead
from signals.text.comparing import likeness
from store.records import Claim

_NEAR = 12  # lines on either side of an edit
_ALIKE = 0.4  # a claim that no new line is so like has gone
_MAX_UNNAMED = 6  # claims that may go without naming the dead thing


def doubts(edit: Edit, lines: range, note: Sequence[Claim]) -> Iterator[str]:
    """`lines` are those that the edit replaces."""
    near = range(lines.start - _NEAR, lines.stop + _NEAR)
    beside = [claim for claim in note if claim.line_start in near and claim.line_start not in lines]
    if left := naming(beside, edit.false):
        yield f"{numbers_of(left)} would still name the same thing; take them in if they are false too"
    if edit.block is None and edit.new:
        return
    new = [one.strip() for one in edit.new.split("\n")]
    gone = [
        claim
        for claim in note
        if claim.line_start in lines and claim.text.split("\n")[0] not in edit.new
        if all(likeness(claim.text, line) < _ALIKE for line in new)
    ]
    named = naming(gone, edit.false)
    if rules := [claim for claim in gone if units.instructs(claim.text)]:
        yield f"it drops the rule on {numbers_of(rules)}; keep or repoint what can still be followed"
    elif len(others := [claim for claim in gone if claim not in named]) > _MAX_UNNAMED:
        yield f"it drops {numbers_of(others)}, which do not name the dead thing; keep what is still true"


def naming(claims: Iterable[Claim], dead: Sequence[Dead]) -> list[Claim]:
    return [claim for claim in claims if any(leftovers.speaks_of(claim, one) for one in dead if one.kind)]


def numbers_of(claims: Iterable[Claim]) -> str:
    numbers = dict.fromkeys(str(claim.line_start) for claim in claims)
    return f"line{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}"
