"""Flags superseded text that is back in a note, or that another note still repeats."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from observerd.auditing.checks.check import Audit, Result
from signals import policy
from signals.git.locate import checkout_of
from signals.secrets import redact
from signals.text import comparing
from store import assessments, decisions, verdicts
from store.db import Store
from store.decisions import Decision, Rewrite
from store.records import Alert, Claim, Evidence, Signal, alert_on

WRITTEN_BACK, SURVIVING_COPY = "written-back", "surviving-copy"
RULES = {
    WRITTEN_BACK: "A claim that you superseded has been written into a note again.",
    SURVIVING_COPY: "Another note says the same as a claim that you superseded.",
}
OWN_WORDS = 4  # with fewer, the same words mean something else under another heading
_REWORDED = 0.6
_FILLERS = {"a", "an", "the", "is", "are", "always", "please", "note", "remember", "we", "you", "to"}


def repeats(claim: Claim, rewrite: Rewrite, subject: str = "") -> str | None:
    """The words of `claim` that say what the rewrite took out, if there are any."""
    said = comparing.plain(claim.text)
    if not rewrite.stale or (rewrite.became and said == comparing.plain(rewrite.became)):
        return None
    for stale in rewrite.stale:
        old = comparing.plain(stale)
        if claim.kind == "tree" or len(old.split()) < OWN_WORDS:
            if said == old and claim.context[-1:] == rewrite.claim.context[-1:]:
                return stale
            continue
        # Inside a longer sentence the words may be denied, or be history.
        quoted = re.search(rf"(?:^|[.:!?\]] ){re.escape(old)}(?:$|[.!?] )", said)
        kept = old in comparing.plain(rewrite.became)
        if (quoted and not kept) or _rewords(claim.text, stale, rewrite.became, subject):
            return stale
    return None


def _rewords(text: str, stale: str, became: str, subject: str) -> bool:
    """Nearly the same words about the same thing, and none of the differences could make them true."""
    if not comparing.mentions(text, subject) or comparing.mentions(became, subject):
        return False
    old, new = comparing.plain(stale), comparing.plain(text)
    differing = {*comparing.tokens(old)} ^ {*comparing.tokens(new)}
    harmless = all(word in _FILLERS or not word[0].isalnum() for word in differing)
    return harmless and comparing.likeness(old, new) >= _REWORDED


def false_rewrites(decision: Decision) -> Iterator[tuple[Alert, Rewrite]]:
    """The text that a decision took out for being false, and not merely untidy."""
    grounds = {p.id: p.alert for p in decision.proposals if p.alert and p.alert.level != "hygiene"}
    for rewrite in decision.rewrites:
        if alert := grounds.get(rewrite.proposal_id):
            yield alert, rewrite


def run(audit: Audit) -> Result:
    db, project_id, claim_sets = audit.db, audit.project.id, audit.claim_sets
    approvals = decisions.in_force(db, "approve", project_id)
    gone = [(decision, *pair) for decision in approvals for pair in false_rewrites(decision)]
    if not gone:
        return Result([])
    present = [(c, c.text.casefold()) for claim_set in claim_sets for c in claim_set.claims if c.file]
    found: dict[str, Alert] = {}
    for decision, alert, rewrite in gone:
        # The rarest-looking word spares nearly every claim the full comparison.
        clues = [max(comparing.plain(stale).split() or [""], key=len) for stale in rewrite.stale]
        for claim, folded in present:
            if any(clue in folded for clue in clues) and _shares_code(claim, rewrite.claim):
                stored = replace(claim, text=redact(claim.text))
                if repeats(stored, rewrite, alert.subject) and not _holds_now(db, stored, alert):
                    found[claim.id] = _alert(db, stored, decision, alert, rewrite)
    return Result(found.values())


def _shares_code(claim: Claim, other: Claim) -> bool:
    """Another worktree's note speaks of that worktree's code."""
    here, there = (checkout_of(Path(c.file or "").parent) for c in (claim, other))
    return here is None or there is None or here == there


def _holds_now(db: Store, claim: Claim, grounds: Alert) -> bool:
    """The code can change back, and words that were false in one folder can be true in another."""
    verdict = verdicts.current(db, grounds.project_id).get(claim.id)
    if verdict and verdict.outcome == "holds":
        return True
    assessment = assessments.load(db, grounds.project_id).get(claim.id)
    if grounds.origin != "rules" or assessment is None or not assessment.checked:
        return False
    # Text that is written back is dated anew, so the rules may be less sure of it than they were.
    refuted = (signal.subject for signal in assessment.signals if signal.proof in policy.REFUTING)
    return grounds.subject not in refuted and not any(signal.level for signal in assessment.signals)


def _alert(db: Store, claim: Claim, decision: Decision, grounds: Alert, rewrite: Rewrite) -> Alert:
    is_back = decisions.arrived_at(db, claim.id) > decision.at
    day = time.strftime("%Y-%m-%d", time.localtime(decision.at))
    what = "and it has been written back" if is_back else "but this copy is still here"
    went_whole = not rewrite.became and comparing.plain(claim.text) == comparing.plain(rewrite.claim.text)
    rule = WRITTEN_BACK if is_back else SURVIVING_COPY
    signal = Signal(
        rule=rule,
        proof=rule,
        strength=grounds.score,
        subject=grounds.subject,
        message=f"You superseded this on {day} ({grounds.id}), {what}. {grounds.message}",
        broke_in=grounds.broke_in,
        fix=comparing.merge(rewrite.claim.text, claim.text, rewrite.became) if rewrite.became else None,
        action="supersede" if went_whole else None,
        evidence=(Evidence(rewrite.claim.file or "", None, rewrite.claim.text),),
    )
    project_id, score = grounds.project_id, grounds.score
    return alert_on(
        claim, policy.judged(signal), project_id=project_id, origin="rewritten", score=score, judged_by="user"
    )
