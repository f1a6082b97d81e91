"""Takes parts of a claim out of a changeset, and says what else that costs."""

import os

from observerd.base.display import plural
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.narrowing import Part
from signals.anchors.extract import anchors_of
from signals.notes.trees import entry_name
from signals.text import comparing
from store.decisions import Rewrite
from store.records import Claim


def cut(
    changeset: Changeset,
    edited: EditedFile,
    claim: Claim,
    parts: list[Part],
    *,
    proposal_id: str = "",
    mark: str = "",
    follows: str = "",
) -> None:
    """Without a proposal the cut only follows from another, so its words are not recorded as false."""
    whole = parts == [Part(0, len(claim.text))]
    old = edited.stored(claim)
    stale = tuple(edited.redacted(claim.start + part.start, claim.start + part.end) for part in parts)
    if whole and claim.kind == "tree":
        _cut_contents(changeset, edited, claim)
    for part in reversed(parts):
        start, end = claim.start + part.start, claim.start + part.end
        kind = None if part.trim else claim.kind
        edit = changeset.edit(edited, "cut", kind=kind, proposal_id=proposal_id, mark=mark, follows=follows)
        if part.trim is None:
            edited.ledger.cut(edit, start, end)
            continue
        # A cut and then a mend, so that several trims of one sentence can be undone in any order.
        gone, left = part.trim
        edited.ledger.cut(edit, start + gone.start, start + gone.end)
        end -= gone.end - gone.start
        if edited.ledger.text[start:end] != left:
            edited.ledger.rewrite(changeset.edit(edited, "rewrite", follows=follows), start, end, left)
    rest = (
        "" if whole else next((edited.stored(c).text for c in edited.claims() if c.start == claim.start), "")
    )
    changeset.rewrites.append(
        Rewrite(claim=old, became=rest, stale=stale if proposal_id else (), proposal_id=proposal_id)
    )


def children_of(edited: EditedFile, claim: Claim) -> list[Claim]:
    """What is nested under an item, or stands under a heading."""
    depth, inside = len(claim.context), []
    for other in edited.claims() if claim.kind in ("item", "heading") else []:
        if other.start > claim.start:
            if len(other.context) <= depth or not comparing.plain(claim.text).startswith(
                comparing.plain(other.context[depth])
            ):
                break
            inside.append(other)
    return inside


def costs(claim: Claim, parts: list[Part], subject: str, children: int) -> list[str]:
    """What the user might not expect of cutting these parts."""
    warnings = []
    where = f"{os.path.basename(claim.file or '')}:{claim.line_start}"
    gone = " ".join(claim.text[part.start : part.end] for part in parts if not part.trim)
    names = [a.value for a in anchors_of(claim) if a.kind in ("path", "symbol")]
    others = [n for n in names if comparing.mentions(gone, n) and n not in subject and subject not in n]
    if others and claim.kind != "tree":
        warnings.append(
            f"This also removes what {where} says of {', '.join(others)}. Edit the fix to keep it"
        )
    if children and parts == [Part(0, len(claim.text))]:
        warnings.append(f"What stands under {where} is kept, but will no longer say what it is about")
    return warnings


def _cut_contents(changeset: Changeset, edited: EditedFile, folder: Claim) -> None:
    """Left behind, the entries of a folder would seem to lie in the one above."""
    path = (folder.context[-1] + entry_name(folder.text).rstrip("/") + "/").removeprefix("./")
    inside = []
    for claim in (claim for claim in edited.claims() if claim.start > folder.start):
        if claim.kind != "tree" or not claim.context[-1].removeprefix("./").startswith(path):
            break
        inside.append(claim)
    for claim in reversed(inside):
        changeset.rewrites.append(Rewrite(claim=edited.stored(claim), became="", stale=()))
        edited.ledger.cut(changeset.edit(edited, "cut", kind="tree"), claim.start, claim.end)
    if inside:
        entries = plural(len(inside), "entry", "entries")
        changeset.warnings.append(f"This also removes {entries} listed inside {path}")
