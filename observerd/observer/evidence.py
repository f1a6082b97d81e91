"""Brings what the transcripts showed to the review queue."""

from collections.abc import Sequence

from observerd.observer import conflicts, misled, proposals
from signals.scene import Scene
from store import alerts, findings
from store.db import Store

RULES = {
    misled.RULE: "An agent followed the claim, and what it names was not there.",
    conflicts.RULE: "A finding from a transcript and a note say opposite things.",
}


def refresh(db: Store, scenes: Sequence[Scene], *, propose: bool = True) -> None:
    """`scenes` are all those of one project, after the rules have assessed them."""
    if not scenes:
        return
    project_id = scenes[0].project.id
    live = findings.live(db, project_id)
    raised = [*misled.alerts(db, scenes), *conflicts.alerts(scenes, live)]
    alerts.replace(db, project_id, "transcript", raised)
    if propose:
        proposals.propose(db, scenes, live)
