"""Takes whole claims out of a changeset, and says what else that costs."""

import os
import re
from collections.abc import Sequence

from observerd.base.display import plural
from observerd.review.edits.changeset import Changeset, EditedFile
from signals.edits import checks, units
from signals.edits.masking import Dead
from store.decisions import Rewrite
from store.records import Claim

_LINE = re.compile(r"[^\s>][^\r\n]*")


def cut(
    changeset: Changeset,
    edited: EditedFile,
    claim: Claim,
    along: Sequence[Claim] = (),
    *,
    proposal_id: str = "",
    mark: str = "",
    follows: str = "",
) -> None:
    """Without a proposal the cut only follows from another, so its words are not recorded as false."""
    stored = {one: edited.stored(one) for one in (claim, *along)}
    for one in sorted(stored, key=lambda one: -one.start):  # from the end, so that none moves the next
        owner, own_mark = (proposal_id, mark) if one is claim else ("", "")
        edit = changeset.edit(edited, "cut", kind=one.kind, proposal_id=owner, mark=own_mark, follows=follows)
        edited.ledger.cut(edit, one.start, one.end)
        stale = (stored[one].text,) if owner else ()
        changeset.rewrites.append(Rewrite(claim=stored[one], became="", stale=stale, proposal_id=owner))


def companions_of(changeset: Changeset, edited: EditedFile, claim: Claim, *, is_unit: bool) -> list[Claim]:
    """The claims that go with this one. An item's children go only if all of the unit was judged dead."""
    outline = edited.outline(claim.start, claim.end)
    unit, where = outline.unit(claim), _place(claim)
    if claim.kind == "heading" or (claim.kind == "item" and unit[1:] and not is_unit):
        changeset.warnings.append(
            f"What stands under {where} is kept, but will no longer say what it is about"
        )
        return []
    if claim.kind == "tree" and unit[1:] and not is_unit:
        changeset.warnings.append(f"This also removes {plural(len(unit) - 1, 'line')} listed inside {where}")
    for lead in outline.emptied_by(unit):
        if not units.is_label(lead):
            changeset.warnings.append(f"{_place(lead)} is kept, but will have nothing under it")
            break
        unit = [lead, *unit]
    return [one for one in unit if one.start != claim.start]


def other_lines(text: str, start: int, end: int, claims: Sequence[Claim]) -> list[Claim]:
    """The lines of a stretch that state nothing, such as an arrow or a closing tag. They can be cut too."""
    return [
        Claim(key="", kind="code", text=line[0], file=claims[0].file, start=line.start(), end=line.end())
        for line in _LINE.finditer(text, start, end)
        if not any(claim.start < line.end() and line.start() < claim.end for claim in claims)
        if not _is_frame(line)
    ]


def _is_frame(line: re.Match[str]) -> bool:
    """A fence, a comment or a table's head. They go with the last line that they frame."""
    words = line[0].rstrip()
    if words.startswith(("```", "~~~")) or "<!--" in words or words.endswith("-->"):
        return True
    below = _LINE.search(line.string, line.end())
    is_head = "|" in words and below is not None and _is_table_rule(below[0])
    return is_head or _is_table_rule(words)


def _is_table_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|:- \t")


def costs(stored: Claim, false: Sequence[Dead]) -> list[str]:
    """What the user might not expect of removing a claim that was not judged dead as a whole."""
    others = dict.fromkeys(checks.names_in(stored, false))
    return [f"This also removes what {_place(stored)} says of {', '.join(others)}"] if others else []


def _place(claim: Claim) -> str:
    return f"{os.path.basename(claim.file or '')}:{claim.line_start}"
