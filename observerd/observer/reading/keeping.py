"""Stores what passed the checks, so that one lesson stays one finding."""

import time

from msgspec.structs import replace

from observerd.observer.reading.checks import Accepted, Checked
from observerd.observer.wording import ECHO, Statements, words
from store import claims, disputes, findings
from store.db import Store
from store.disputes import Dispute
from store.findings import Finding

_CANDIDATES = 10
# Lower than for a live finding: no model is shown a superseded one, so only its words can keep it away.
_SAME_AS_REMOVED = 0.6


def keep(db: Store, project_id: str, accepted: Accepted) -> list[str]:
    """Returns the ids of the new findings."""
    new = [checked.finding.id for checked in accepted.findings if _keep_finding(db, checked)]
    for old, sighting in accepted.confirmed:
        findings.confirm(db, old.id, sighting)
    for old, excerpt in accepted.disproved:
        if excerpt.turn.at >= old.last_seen:
            findings.overrule(db, old.id, "disproved by a later turn", None, excerpt.turn.at)
    for kept, repeat in accepted.merged:
        findings.merge(db, kept.id, repeat.id, max(kept.last_seen, repeat.last_seen))
    for claim, excerpt, quote in accepted.disputed:
        turn = excerpt.turn
        for copy in claims.live(db, project_id):
            if copy.text == claim.text:
                disputes.add(
                    db, project_id, Dispute(copy.id, quote, turn.path, excerpt.line, turn.id, time.time())
                )
    return new


def _keep_finding(db: Store, checked: Checked) -> bool:
    finding = checked.finding
    if not checked.replaces and (known := _same_as(db, finding)):
        finding = replace(finding, id=known.id)  # under that id it is stored as a confirmation
    is_new = findings.add(db, finding, checked.sightings[0].failures)
    for sighting in checked.sightings[1:]:
        findings.confirm(db, finding.id, sighting)
    for old in checked.replaces:
        findings.settle(db, finding, old)
    return is_new


def _same_as(db: Store, finding: Finding) -> Finding | None:
    """A stored finding in nearly the same words, whether or not the model was shown it."""
    alike = findings.related(db, finding.project_id, words(finding.text), _CANDIDATES, superseded=True)
    for old in sorted(alike, key=lambda old: old.superseded is not None):
        share = _SAME_AS_REMOVED if findings.was_removed_by_user(db, old.id) else ECHO
        adds_a_conflict = not set(finding.contradicts) <= set(old.contradicts)
        if Statements([old.text]).state(finding.text, share) and not adds_a_conflict:
            return old
    return None
