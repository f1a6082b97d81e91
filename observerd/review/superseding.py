"""Drafts the edit for one alert: the false words go or are corrected, and the true ones stay."""

import json
import re
from pathlib import Path

from observerd.display import plural
from observerd.review import companions, words
from observerd.review.draft import Draft, Sheet
from observerd.review.locating import changed, locate, stored_form
from observerd.review.words import Splice
from signals.git.command import GitError, git
from signals.git.locate import checkout_of
from signals.notes import front_matter
from signals.notes.split import split_claims
from signals.notes.trees import entry_name
from signals.secrets import redact, restore
from store.decisions import Proposal, Rewrite
from store.errors import UserError
from store.records import Claim

_CHECKBOX = re.compile(r"\[[ xX]\][ \t]+")
_LABEL = re.compile(r"(?:\[[ xX]\][ \t]+)?(?:\*\*[^*\r\n]{1,60}(?::\*\*|\*\*:)\s+)?")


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
    subject = "" if proposal.alert.level == "hygiene" else proposal.alert.subject
    if claim.kind == "description" and fix is None:
        fix = companions.neutral_description(sheet)
    if fix is None:
        mark = proposal.id if marks and not _is_tracked(Path(sheet.file)) else ""
        _cut(draft, sheet, claim, subject, proposal.id, mark)
    else:
        _correct(draft, sheet, claim, fix, proposal.id)
    if subject:
        companions.follow_echoes(draft, sheet, claim, fix, subject)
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
    parts = _false_parts(sheet, claim, subject)
    if claim.kind == "tree" and parts == [Splice(0, len(claim.text))]:
        _cut_contents(draft, sheet, claim)
    for part in reversed(parts):
        edit = draft.edit(sheet, "cut", kind=claim.kind, proposal_id=proposal_id, mark=mark)
        sheet.ledger.cut(edit, claim.start + part.start, claim.start + part.end)
    left = [other for other in sheet.claims() if other.start == claim.start]
    whole = parts == [Splice(0, len(claim.text))]
    draft.rewrites.append(
        Rewrite(
            claim=stored_form(claim),
            became="" if whole or not left else redact(left[0].text),
            stale=tuple(redact(claim.text[part.start : part.end]) for part in parts),
            proposal_id=proposal_id,
        )
    )


def _false_parts(sheet: Sheet, claim: Claim, subject: str) -> list[Splice]:
    """The stretches of the claim to cut."""
    text = claim.text
    if hook := companions.false_hook(sheet, claim, subject):
        return [hook]
    if claim.kind == "item" and (sentences := _false_sentences(text, subject)):
        return sentences
    if claim.kind == "tree":
        remark = re.search(r"(?<=\s)(?:#|//|←|—|–|- |\()", text)
        name = entry_name(text).strip("/")
        if remark and name not in subject and words.mentions(text[remark.start() :], subject):
            return [Splice(remark.start(), len(text))]
    if claim.kind == "sentence" and text.count("**") == 1:  # bold that runs on over the next or last sentence
        return [Splice(2 * text.startswith("**"), len(text) - 2 * text.endswith("**"))]
    return [Splice(0, len(text))]


def _false_sentences(item: str, subject: str) -> list[Splice]:
    """The sentences of a list item that name the subject; none, if no other sentence would be left."""
    sentences = split_claims(item, "")
    name = subject.strip("`")
    false = [sentence for sentence in sentences if words.mentions(sentence.text, name)]
    true = [sentence for sentence in sentences if sentence not in false]
    if not any(len(sentence.text.split()) > 1 for sentence in true):
        return []
    if any(sentence.kind != "sentence" or sentence.text.count("**") % 2 for sentence in sentences):
        return []
    label = _LABEL.match(item)
    if label and words.mentions(label[0], name):
        label = _CHECKBOX.match(item)
    keep = label.end() if label else 0
    return [Splice(max(sentence.start, keep), sentence.end) for sentence in false]


def _cut_contents(draft: Draft, sheet: Sheet, folder: Claim) -> None:
    """Left behind, the entries of a folder would seem to lie in the one above."""
    path = folder.context[-1].removeprefix("./") + entry_name(folder.text).rstrip("/") + "/"
    inside = []
    for claim in (claim for claim in sheet.claims() if claim.start > folder.start):
        if claim.kind != "tree" or not claim.context[-1].removeprefix("./").startswith(
            path.removeprefix("./")
        ):
            break
        inside.append(claim)
    for claim in reversed(inside):
        sheet.ledger.cut(draft.edit(sheet, "cut", kind="tree"), claim.start, claim.end)
        draft.rewrites.append(Rewrite(claim=stored_form(claim), became="", stale=()))
    if inside:
        draft.warnings.append(
            f"This also removes {plural(len(inside), 'entry', 'entries')} listed inside {path}"
        )


def _is_tracked(path: Path) -> bool:
    checkout = checkout_of(path.parent)
    try:
        return checkout is not None and bool(git(checkout, "ls-files", "-z", "--", str(path)))
    except GitError:
        return True  # in doubt, leave no mark
