"""Proposes to add to memory the findings that it lacks."""

import textwrap
from collections.abc import Sequence

from msgspec.structs import replace

from observerd.base.display import short_path
from observerd.observer.listing import origin, tally_in_words
from observerd.observer.wording import Statements, paragraphs
from signals.claim_set import ClaimSet
from store import additions, findings
from store.db import Store, transaction
from store.findings import Finding, Tally
from store.ids import short_id
from store.records import Addition

# Lower than for an echo: a note in other words is enough reason not to trouble the user.
COVERED = 0.7


def propose(db: Store, claim_sets: Sequence[ClaimSet], live: Sequence[Finding]) -> None:
    if not live:
        return
    notes = Statements(part for note in claim_sets[0].notes.values() for part in paragraphs(note.text))
    remembered = {
        finding.id
        for finding in live
        if notes.state(finding.audited or finding.text, 1 if finding.audited else COVERED)
    }
    with transaction(db):
        findings.set_remembered(db, claim_sets[0].project.id, remembered)
        for finding in live:
            if finding.id not in remembered:
                additions.propose(db, _addition(finding, findings.tally(db, finding.id)))


def ranked(db: Store, proposed: Sequence[Addition]) -> list[Addition]:
    """What came up most often is first. Each lesson's reason has today's count."""
    ranks: dict[str, tuple[int, int]] = {}
    current = []
    for addition in proposed:
        finding = findings.get(db, addition.finding_id) if addition.finding_id else None
        if finding is None:
            current.append(addition)
            continue
        tally = findings.tally(db, finding.id)
        ranks[addition.id] = (tally.turns, tally.failures + tally.said_by_user)
        current.append(replace(addition, reason=_reason(finding, tally)))
    return sorted(current, key=lambda addition: ranks.get(addition.id, (1, 0)), reverse=True)


def _reason(finding: Finding, tally: Tally) -> str:
    place = f"{short_path(finding.transcript)}:{finding.line}"
    return f"No note says this. {tally_in_words(tally)} {origin(finding)} ({place}): “{finding.quote}”"


def _addition(finding: Finding, tally: Tally) -> Addition:
    statement = (finding.audited or finding.text).partition(". ")[0].replace("`", "").rstrip(".")
    return Addition(
        id=short_id("add", finding.id),
        project_id=finding.project_id,
        title=textwrap.shorten(statement, 60, placeholder="") or statement[:60],
        text=finding.text,
        reason=_reason(finding, tally),
        type="feedback" if finding.source == "user" else "project",
        finding_id=finding.id,
    )
