"""Plans a rejection for everybody: an ignore comment in the note, placed where it is no part of the text."""

import re
from collections.abc import Sequence
from pathlib import Path

from observerd.auditing import ignores
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.locating import changed, locate
from observerd.review.edits.moving_memory import is_stranded
from signals.notes import markup
from signals.notes.blocks import block_tokens
from signals.notes.split import split_claims
from store import alerts
from store.decisions import Proposal
from store.errors import UserError
from store.records import Alert, Claim

_IN_A_BLOCK = ("tree", "command", "code")
_CODE_INDENT = re.compile(r"(?: {4}|\t)$")
_CLOSING_PIPE = re.compile(r"[ \t]*(?<!\\)\|$")


def can_share(proposal: Proposal) -> bool:
    """Whether it is an alert on a note's text. A finding has no note, and front matter takes no comment."""
    if proposal.alert is None or proposal.file is None or is_stranded(proposal):
        return False
    return proposal.claim is None or proposal.claim.kind != "description"


def plan_comments(changeset: Changeset, proposals: Sequence[Proposal]) -> None:
    """The store must be up to date with the notes. Raises UserError if one of them cannot be silenced."""
    for proposal in proposals:
        if not can_share(proposal):
            raise _no_place(proposal, "it is not about the body of a note")
    ids = {proposal.id for proposal in proposals}
    ignored = ignores.load(changeset.db, changeset.project_id)
    others = [
        alert
        for alert in alerts.raised(changeset.db, changeset.project_id)
        if alert.id not in ids and not _covers(ignored, alert, alert.line_start)
    ]
    # Claims are found before any comment changes a row, and edited from the end so that none moves the next.
    placed = [(proposal, _claim_of(changeset, proposal)) for proposal in proposals]
    written: set[tuple[str | None, int, str]] = set()
    insertions = [(one, *_insertion(changeset, one, claim, others)) for one, claim in placed]
    for proposal, at, addition in sorted(insertions, key=lambda insertion: -insertion[1]):
        if (proposal.file, at, addition) not in written:
            written.add((proposal.file, at, addition))
            edited = changeset.open(proposal.file or "")
            edited.ledger.insert(changeset.edit(edited, "rewrite", proposal_id=proposal.id), at, addition)


def _claim_of(changeset: Changeset, proposal: Proposal) -> Claim | None:
    if changeset.open(proposal.file or "").before is None:
        raise changed(proposal)
    if proposal.claim is None:
        return None
    located = locate(changeset, proposal)
    if located is None:
        raise changed(proposal)
    return located[0]


def _insertion(
    changeset: Changeset, proposal: Proposal, claim: Claim | None, others: Sequence[Alert]
) -> tuple[int, str]:
    """Where to put what. The comment names the subject too, unless the rule alone says enough."""
    assert proposal.alert is not None
    alert, edited = proposal.alert, changeset.open(proposal.file or "")
    text, subjects = edited.ledger.text, ["", alert.subject]
    if claim and (claim.kind in _IN_A_BLOCK or _shares_a_line(edited, claim)):
        subjects = [alert.subject]
    obstacle = ""
    for subject in subjects:
        comment = ignores.comment(alert.rule, subject, whole_file=claim is None)
        at, addition = _place(edited, claim, comment)
        obstacle = _obstacle(edited.file, text, at, addition, alert, others)
        if not obstacle:
            return at, addition
    raise _no_place(proposal, obstacle)


def _shares_a_line(edited: EditedFile, claim: Claim) -> bool:
    neighbours = (other for other in edited.claims() if other.start != claim.start)
    return any(one.line_start <= claim.line_end and claim.line_start <= one.line_end for one in neighbours)


def _place(edited: EditedFile, claim: Claim | None, comment: str) -> tuple[int, str]:
    text, newline = edited.ledger.text, edited.newline
    if claim is None:
        return len(text), newline + comment + newline
    if claim.kind == "row":
        pipe = _CLOSING_PIPE.search(claim.text)
        return claim.start + pipe.start() if pipe else claim.end, f" {comment}"
    if claim.kind != "heading" and claim.kind not in _IN_A_BLOCK:
        return claim.end, f" {comment}"
    # On the line itself it would be code, or change the heading's anchor.
    row, is_indented_code = claim.line_start - 1, False
    for token in block_tokens(markup.without_comments(text), edited.file):
        if token.map and token.type in ignores.BLOCKS and token.map[0] <= row < token.map[1]:
            row, is_indented_code = token.map[0], token.type == "code_block"
            break
    lines = markup.lines_of(text)
    prefix = ignores.markers_of(lines[row])
    if is_indented_code:
        prefix = _CODE_INDENT.sub("", prefix)
    indent = re.sub(r"[^\t>]", " ", prefix)
    return sum(map(len, lines[:row])) + len(prefix), comment + newline + indent


def _obstacle(file: str, text: str, at: int, addition: str, alert: Alert, others: Sequence[Alert]) -> str:
    """Why this insertion will not do, found by reading the note with it; empty if it will."""
    new_text = text[:at] + addition + text[at:]
    new_claims = split_claims(new_text, file)
    is_comment = any(at <= start < at + len(addition) for start, _ in markup.comments(new_text))
    if not is_comment or _reading(text, file) != _reading(new_text, file):
        return "a comment there would become part of the text, or change the blocks around it"
    found, line = {file: ignores.find(new_text, new_claims)}, markup.breaks_in(text[:at]) + 1

    def is_silenced(one: Alert) -> bool:
        is_below = (one.line_start or 0) >= line
        return _covers(found, one, (one.line_start or 0) + (markup.breaks_in(addition) if is_below else 0))

    if not is_silenced(alert):
        return "no comment can reach its line"
    if also := [one.id for one in others if is_silenced(one)]:
        return f"the comment would also silence {', '.join(also)}, unless you name that too"
    return ""


def _covers(ignored: ignores.Ignores, alert: Alert, line: int | None) -> bool:
    return ignores.covers(ignored, alert.file, line, alert.rule, alert.subject)


def _reading(text: str, file: str) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The note's blocks and claims, without its comments."""
    visible = markup.without_comments(text)
    claims = [(claim.kind, visible[claim.start : claim.end]) for claim in split_claims(text, file)]
    blocks = [token.type for token in block_tokens(visible, file)]
    return blocks, [(kind, re.findall(r"[^\s|]+", words)) for kind, words in claims]


def _no_place(proposal: Proposal, cause: str) -> UserError:
    where = f" in {Path(proposal.file).name}" if proposal.file else ""
    return UserError(
        f"Proposal {proposal.id} cannot be silenced by a comment{where}: {cause}; nothing was written.",
        hint=f"`observerd review reject {proposal.id}` silences it for you, and `rules.levels` in "
        "`.observerd.toml` turns a rule off for everybody.",
    )
