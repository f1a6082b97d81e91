"""Drafts the edit for one alert: the false words go or are corrected, and the true ones stay."""

import json
import re
from pathlib import Path

from observerd.review import companions, cutting, narrowing, words
from observerd.review.draft import Draft, Sheet
from observerd.review.locating import changed, locate, stored_form
from observerd.review.words import Splice
from signals.git.command import GitError, git
from signals.git.locate import checkout_of
from signals.notes import front_matter
from signals.secrets import redact, restore
from store.decisions import Proposal, Rewrite
from store.errors import UserError
from store.records import Claim


def draft_alert(draft: Draft, proposal: Proposal, *, marks: bool) -> None:
    assert proposal.alert is not None
    sheet = draft.open(proposal.file or "")
    if proposal.claim is None:
        if sheet.before is None:
            raise changed(proposal)
        companions.retire(draft, sheet, proposal.id)
        return
    located = locate(draft, proposal)
    if located is None:
        return
    claim, fix = located
    # A hygiene alert is about where or how a claim is kept, so it says nothing against its words elsewhere.
    subject = "" if proposal.alert.level == "hygiene" else proposal.alert.subject.strip("`")
    # The user's own empty fix removes all of the claim, and not only the part about the subject.
    false_part, fix = "" if fix == "" else subject, fix or None
    if claim.kind == "description" and fix is None:
        fix = companions.description_without(sheet, claim, false_part)
    if fix is None:
        mark = proposal.id if marks and not _is_tracked(Path(sheet.file)) else ""
        _cut(draft, sheet, claim, false_part, proposal.id, mark)
    else:
        _correct(draft, sheet, claim, fix, proposal.id)
    if subject:
        companions.follow_echoes(draft, sheet, claim, fix if located[1] else None, subject)
    if fix is None and companions.says_nothing(sheet):
        companions.retire(draft, sheet, proposal.id, emptied=True)


def _correct(draft: Draft, sheet: Sheet, claim: Claim, fix: str, proposal_id: str) -> None:
    exact = restore(fix, claim.text)
    if exact is None:
        raise UserError(
            f"The fix of proposal {proposal_id} moves a hidden secret; nothing was written.",
            hint=f"Edit {sheet.file} yourself.",
        )
    new = _fitted(sheet, claim, exact)
    if new == claim.text:
        raise UserError(
            f"The fix of proposal {proposal_id} is the same as the claim; nothing was written.",
            hint="Reject the proposal if the claim is right.",
        )
    sheet.ledger.rewrite(draft.edit(sheet, "rewrite", proposal_id=proposal_id), claim.start, claim.end, new)
    old = stored_form(claim)
    draft.rewrites.append(Rewrite(claim=old, became=redact(new), stale=(old.text,), proposal_id=proposal_id))


def _fitted(sheet: Sheet, claim: Claim, fix: str) -> str:
    """The fix with the line ends, indentation and quoting that its place needs."""
    text = sheet.ledger.text
    first, *rest = re.split(r"\r\n|\r|\n", fix)
    if claim.kind in ("row", "heading") or (
        claim.kind == "description" and claim.line_start == claim.line_end
    ):
        first, rest = " ".join([first, *map(str.strip, rest)]), []
    if claim.kind == "description":
        return _as_yaml(sheet, claim, sheet.newline.join([first, *rest]))
    lead = re.split(r"[\r\n]", text[: claim.start])[-1]
    marker = re.match(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*", lead)
    indent = re.sub(r"[^\t>]", " ", marker[0]) if marker else ""
    kept = re.split(r"\r\n|\r|\n", claim.text)[1:]
    if any(not line.startswith(indent) for line in kept):  # the note's own lines do without it
        indent = ""
    rest = [line if line.startswith(indent) or not line else indent + line.lstrip() for line in rest]
    return sheet.newline.join([first, *rest])


def _as_yaml(sheet: Sheet, claim: Claim, value: str) -> str:
    text = sheet.ledger.text
    quoted = json.dumps(value, ensure_ascii=False)
    for spelling in (value, quoted, quoted[1:-1], value.replace("'", "''")):
        if not front_matter.parse(words.spliced(text, [Splice(claim.start, claim.end, spelling)])).error:
            return spelling
    return value  # the front matter was not valid before either


def _cut(draft: Draft, sheet: Sheet, claim: Claim, subject: str, proposal_id: str, mark: str) -> None:
    children = len(cutting.children_of(sheet, claim))
    hook = companions.false_hook(sheet, claim, subject)
    parts = hook or narrowing.false_parts(claim, subject, has_children=bool(children))
    draft.warnings += cutting.costs(claim, parts, subject, children)
    cutting.cut(draft, sheet, claim, parts, proposal_id=proposal_id, mark=mark)


def _is_tracked(path: Path) -> bool:
    checkout = checkout_of(path.parent)
    try:
        return checkout is not None and bool(git(checkout, "ls-files", "-z", "--", str(path)))
    except GitError:
        return True  # in doubt, leave no mark
