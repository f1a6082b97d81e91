"""What a check is given, and what it returns.

A check is a module of this package. It has `RULES`, the summary of each rule that it reports under, by
name, and `run(audit) -> Result`. One line in `registry.py` says when it runs.
"""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from observerd.auditing.survey import Survey
from observerd.base.config import Config
from signals.claim_set import ClaimSet
from store import alerts
from store.db import Store, transaction
from store.records import Alert, Project

Wanted = Callable[[str | None], bool]  # whether the user asked about a note; costly work may skip others


class Audit(Struct, frozen=True):
    """One project as it is now."""

    db: Store
    config: Config
    project: Project
    survey: Survey
    claim_sets: Sequence[ClaimSet]
    wanted: Wanted


class Result(Struct, frozen=True):
    """These alerts take the place of the check's earlier ones. Other checks' alerts are left alone."""

    alerts: Collection[Alert]
    about: Collection[str] | None = None  # the ids of the claims that were looked at, if not all were
    save: Callable[[], None] | None = None  # stores the check's other results, in the same transaction


def record(db: Store, project_id: str, check: str, result: Result) -> None:
    with transaction(db):
        if result.save:
            result.save()
        alerts.replace(db, project_id, check, result.alerts, about=result.about)
