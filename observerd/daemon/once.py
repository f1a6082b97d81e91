"""`run --once`: the daemon's jobs, in this process, until none is left."""

import threading
from collections import deque

from observerd.base.config import Config
from observerd.daemon.heartbeat import Heartbeat
from observerd.daemon.jobs import perform
from observerd.daemon.log import Journal, log
from observerd.daemon.messages import Flags, Job, Order, Outcome
from observerd.observer.transcripts import locations
from store import projects
from store.db import Store, StoreError


def catch_up(db: Store, flags: Flags, config: Config, heartbeat: Heartbeat) -> bool:
    """True if every job could be done."""
    failures: list[Job] = []
    journal, finished = Journal(), threading.Event()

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
        journal.record(job, outcome, project.root if project else "")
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
    if project_ids:
        log.info("caught_up", projects=len(project_ids), next="observerd review")
    else:
        looked_in = ", ".join(map(str, locations.roots()))
        log.info("nothing_to_watch", looked_in=looked_in, hint="--project PATH names a project.")
    return not failures
