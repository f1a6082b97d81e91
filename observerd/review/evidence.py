"""An alert's evidence, with a label on each quotation that the code no longer holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from signals.git.command import GitError, git, text
from signals.git.locate import checkouts
from signals.secrets import MARK
from store import projects, verdicts
from store.db import Store
from store.records import Alert, Evidence

_MAX_SHOWN = 6


@dataclass(frozen=True)
class DatedEvidence:
    path: str
    line: int | None
    text: str
    age: str = ""  # which old commit it is from, in words; empty if it is not old


def dated_evidence(db: Store, alerts: Sequence[Alert]) -> list[DatedEvidence]:
    """For alerts of one project."""
    sources = {place: alert for alert in alerts for place in alert.evidence}
    project = projects.get(db, alerts[0].project_id) if sources else None
    tops = checkouts(project) if project else []
    return [
        DatedEvidence(place.path, place.line, place.text, _age(db, alert, place, tops))
        for place, alert in list(sources.items())[:_MAX_SHOWN]
    ]


def _age(db: Store, alert: Alert, place: Evidence, tops: Sequence[Path]) -> str:
    checkout = max((top for top in tops if Path(place.path).is_relative_to(top)), default=None)
    quote = place.text.partition(MARK)[0].strip()
    if checkout is None or not quote:
        return ""
    name = Path(place.path).relative_to(checkout).as_posix()

    def is_in(revision: str) -> bool:
        try:
            return quote in text(git(checkout, "cat-file", "blob", f"{revision}:{name}"))
        except GitError:
            return False

    if alert.origin == "model":
        _, verdict = verdicts.states(db, alert.project_id).get(alert.claim_id or "", (None, None))
        if verdict and not is_in("HEAD") and is_in(verdict.commit):
            return f"old: as it was at {verdict.commit[:7]}"
    if alert.broke_in and is_in(f"{alert.broke_in}^") and not is_in(alert.broke_in):
        return f"old: as it was before {alert.broke_in[:7]}"
    return ""
