"""Inputs that a job could not use, kept for `status` until that job runs clean."""

from collections.abc import Iterable

from store.db import Store, transaction
from store.records import Problem


def replace(db: Store, job: str, problems: Iterable[Problem]) -> None:
    wanted = set(problems)
    if wanted == set(current(db, job)):
        return
    with transaction(db):
        db.execute("DELETE FROM problems WHERE job = ?", (job,))
        rows = [(job, problem.source, problem.message, problem.hint) for problem in wanted]
        db.executemany("INSERT OR REPLACE INTO problems VALUES (?, ?, ?, ?)", rows)


def current(db: Store, job: str | None = None) -> list[Problem]:
    query = (
        "SELECT DISTINCT source, message, hint FROM problems WHERE :job IS NULL OR job = :job ORDER BY 1, 2"
    )
    return [Problem(*row) for row in db.execute(query, {"job": job})]
