"""Proposes to add to memory the findings that it lacks."""

import textwrap
from collections.abc import Sequence

from observerd.base.display import short_path
from observerd.observer.listing import origin
from observerd.observer.wording import Statements, paragraphs
from signals.claim_set import ClaimSet
from store import additions, findings
from store.db import Store, transaction
from store.findings import Finding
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
                additions.propose(db, _addition(finding))


def _addition(finding: Finding) -> Addition:
    statement = (finding.audited or finding.text).partition(". ")[0].replace("`", "").rstrip(".")
    place = f"{short_path(finding.transcript)}:{finding.line}"
    return Addition(
        id=short_id("add", finding.id),
        project_id=finding.project_id,
        title=textwrap.shorten(statement, 60, placeholder="") or statement[:60],
        text=finding.text,
        reason=f"No note says this. {origin(finding)} ({place}): “{finding.quote}”",
        type="feedback" if finding.source == "user" else "project",
        finding_id=finding.id,
    )
