"""Compares the memory that an agent keeps for all projects with the notes that it is sent in this one.

The user's own instructions are left out: a project may well overrule them.
"""

import os
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from observerd.auditing.checks import rules
from observerd.auditing.checks.check import Audit, Result
from observerd.auditing.checks.hygiene import unstored_claims
from signals.claim_set import ClaimSet
from signals.loading.trace import AGENTS, trace
from signals.notes.note import Note
from store.records import Alert, alert_on

RULES = {
    "memory-disagrees": "What an agent remembers for all projects contradicts a note that it is sent here."
}


def run(audit: Audit) -> Result:
    if not audit.survey.user_level:
        return Result([])
    raised: dict[str, Alert] = {}
    for claim_set in (each for each in audit.claim_sets if each.name != "shared"):
        for agent in AGENTS:
            loaded = trace(Path(claim_set.name), agent, nearby=False).loaded
            sent = {os.path.realpath(each.file): each.kind for each in loaded}
            notes = [claim_set.notes[file] for file in sent if file in claim_set.notes]
            memories = [note for note in notes if note.scope == "global" and sent[str(note.path)] == "memory"]
            if memories:
                own = replace(claim_set, claims=[claim for claim in claim_set.claims if claim.file in sent])
                raised |= {alert.id: alert for alert in _disagreements(own, memories)}
    return Result(list(raised.values()))


def _disagreements(claim_set: ClaimSet, memories: list[Note]) -> list[Alert]:
    """The alert stands on the project's claim: the other is no project's, and so cannot be reviewed."""
    files = {str(note.path) for note in memories}
    remembered = [claim for note in memories for claim in unstored_claims(note)]
    results = rules.assess_claims(replace(claim_set, repo=None, neighbours=remembered), claim_set.claims)
    return [
        alert_on(
            claim,
            structs.replace(signal, rule="memory-disagrees"),
            project_id=claim_set.project.id,
            origin="common_memory",
            score=results[claim.id].score,
        )
        for claim in claim_set.claims
        for signal in results[claim.id].signals
        if signal.level and signal.rule == "notes-disagree" and any(e.path in files for e in signal.evidence)
    ]
