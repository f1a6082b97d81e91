"""`run --once`: the daemon's jobs, in this process, until none is left."""

import threading
from collections import deque

from observerd.base.config import Config
from observerd.daemon.heartbeat import Heartbeat
from observerd.daemon.jobs import perform
from observerd.daemon.log import JobLog, caught_up
from observerd.daemon.messages import Flags, Job, Order, Outcome
from store import projects
from store.db import Store, StoreError


def catch_up(db: Store, flags: Flags, config: Config, heartbeat: Heartbeat) -> bool:
    """True if every job could be done."""
    failures: list[Job] = []
    job_log, finished = JobLog(), threading.Event()

    def keep_beating() -> None:
        while not finished.wait(2):
            heartbeat.beat(jobs=("catch up",))

    def do(job: Job) -> Outcome:
        try:
            outcome = perform(db, Order(job, config, flags))
        except StoreError:
            raise
        except Exception as error:  # one project's trouble must not keep the others waiting
            outcome = Outcome.of_failure(job, error)
            failures.append(job)
        project = projects.get(db, job.project_id)
        job_log.record(job, outcome, project.root if project else "")
        return outcome

    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        do(Job("verify"))
        do(Job("ingest"))
        project_ids = do(Job("discover")).project_ids
        for project_id in project_ids:
            do(Job("audit", project_id))
        turns = deque(Job("consult", project_id) for project_id in project_ids)
        while turns:
            job = turns.popleft()
            outcome = do(job)
            if outcome.calls and not outcome.blocked:
                turns.append(job)
    finally:
        finished.set()
    caught_up(len(project_ids), "--project PATH names a project.")
    return not failures
