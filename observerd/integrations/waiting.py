"""What waits for the user, in one line: for the session notice and for `status --short`."""

from pathlib import Path

from observerd.base import config, home
from observerd.base.display import plural
from observerd.base.identity import project_of
from observerd.base.opening import open_store
from observerd.daemon.heartbeat import STALLED_AFTER, last_beat
from observerd.review.queue import proposals
from store import model_failures
from store.db import Store


def waiting_line(folder: Path | None) -> str:
    """For the project of `folder`, or else for all. Empty if nothing waits and nothing is wrong."""
    if not home.store_file().exists():
        return ""
    with open_store() as db:
        parts = _queue(db, project_of(db, folder).id if folder else None)
        if model_failures.current(db):
            parts.append("calls to the model keep failing (observerd config test)")
    beat = last_beat()
    if beat and beat.age > STALLED_AFTER:
        parts.append("the daemon has stalled (observerd status)")
    return f"observerd: {'; '.join(parts)}" if parts else ""


def _queue(db: Store, project_id: str | None) -> list[str]:
    queue = proposals(db, config.load(), project_id)
    stale = {item.alert.claim_id for item in queue if item.alert and item.alert.level == "stale"}
    lessons = [item for item in queue if item.addition and item.addition.finding_id]
    counts = {"stale claim": len(stale), "new lesson": len(lessons)}
    counted = [plural(count, noun) for noun, count in counts.items() if count]
    return [f"{' and '.join(counted)} (observerd review)"] if counted else []
