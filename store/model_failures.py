"""The daemon's model calls that have failed since its last usable reply."""

import time
from collections.abc import Collection, Sequence

from msgspec import Struct

from store import cursors
from store.db import Store
from store.errors import UserError

WORTH_TELLING = 2  # failures in a row
_KEY = "model-failures"


class Failures(Struct, frozen=True):
    count: int
    since: float  # when the first one happened
    message: str  # of the latest
    hint: str


def current(db: Store) -> Failures | None:
    """None unless the calls keep failing."""
    records = list(_by_project(db).values())
    count = sum(record.count for record in records)
    if count < WORTH_TELLING:
        return None
    return Failures(count, min(record.since for record in records), records[-1].message, records[-1].hint)


def record(db: Store, project_id: str, outcomes: Sequence[UserError | None]) -> None:
    """Take note of how some attempts ended, in order. None is a usable reply."""
    records = _by_project(db)
    for error in outcomes:
        if error is None:
            records.clear()
            continue
        before = records.pop(project_id, Failures(0, time.time(), "", ""))  # so that the latest comes last
        hint = error.hint or "Run `observerd config test`."
        records[project_id] = Failures(before.count + 1, before.since, error.message, hint)
    _save(db, records)


def forget(db: Store, project_ids: Collection[str]) -> None:
    """These projects no longer wait for a model."""
    _save(db, {key: record for key, record in _by_project(db).items() if key not in project_ids})


def _by_project(db: Store) -> dict[str, Failures]:
    return cursors.load(db, _KEY, dict[str, Failures]) or {}


def _save(db: Store, records: dict[str, Failures]) -> None:
    if records != _by_project(db):
        cursors.save(db, _KEY, records)
