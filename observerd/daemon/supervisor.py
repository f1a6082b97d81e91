"""The long-running process. It only watches and hands out jobs, so it stays small."""

import contextlib
import os
import selectors
import signal
import time
from collections.abc import Iterable

from msgspec.structs import replace

from observerd import __version__
from observerd.base import config, home
from observerd.base.config import Config
from observerd.daemon.announce import Desktop, ServiceManager
from observerd.daemon.change_detector import ChangeDetector
from observerd.daemon.heartbeat import Heartbeat
from observerd.daemon.job_queue import JobQueue
from observerd.daemon.log import JobLog, caught_up, log
from observerd.daemon.messages import Flags, Job, Order, Outcome
from observerd.daemon.watched_paths import fingerprint
from store.errors import UserError
from store.records import Problem

TICK = 2.0
CLOCK_JUMP = 30.0
# Seconds of quiet that a job waits for after an event, and the longest that it waits.
_DEBOUNCE = {"audit": (0.02, 0.3), "ingest": (0.2, 2.0)}
_LONGEST_RETRY = {"consult": 1_800.0}


class Supervisor:
    def __init__(self, flags: Flags, settings: Config, heartbeat: Heartbeat) -> None:
        self._flags, self._config, self._heartbeat = flags, settings, heartbeat
        self._wake_read, self._wake_write = os.pipe()
        os.set_blocking(self._wake_write, False)
        # Three queues, so that neither a long transcript nor a slow model delays a commit's audit.
        audits, reading = JobQueue(), JobQueue()
        self._queues = {
            "discover": audits,
            "audit": audits,
            "ingest": reading,
            "settle": reading,
            "verify": reading,
            "consult": JobQueue(),
        }
        self._manager, self._desktop, self._job_log = ServiceManager(), Desktop(), JobLog()
        self._detector = ChangeDetector(self._wake)
        self._watched = self._detector.watched_by_project
        self._failures: dict[tuple[str, str], Problem] = {}
        self._retries: dict[tuple[str, str], int] = {}
        self._stamps = {path: fingerprint([path]) for path in (str(home.config_file()), _locks())}
        self._now = self._scanned = self._polled = time.monotonic()
        self._offset = time.time() - self._now
        self._next_tick = 0.0
        self._caught_up = self._stopping = False

    def run(self) -> None:
        signal.set_wakeup_fd(self._wake_write, warn_on_full_buffer=False)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._stop)
        log.info("started", version=__version__, pid=os.getpid(), store=str(home.store_file()))
        self._add(Job("discover"), Job("ingest"), Job("verify"))
        self._manager.tell("READY=1")
        try:
            while not self._stopping:
                self._step()
        finally:
            self._manager.tell("STOPPING=1")
            for queue in set(self._queues.values()):
                queue.stop()
            self._detector.watcher.stop()
        log.info("stopped")

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self._wake_write, b"!")

    def _step(self) -> None:
        queues = set(self._queues.values())
        if self._now >= self._next_tick:
            self._tick()
        self._add_debounced(self._detector.events())
        for queue in queues:
            queue.advance(self._now, self._order, self._config.daemon.worker_idle_seconds)
        self._beat()
        due = min([self._next_tick, *(at for queue in queues if (at := queue.next_due()) is not None)])
        with selectors.PollSelector() as selector:
            selector.register(self._wake_read, selectors.EVENT_READ)
            for queue in queues:
                if (descriptor := queue.descriptor()) is not None:
                    selector.register(descriptor, selectors.EVENT_READ, queue)
            ready = selector.select(due - time.monotonic())
        self._now = time.monotonic()
        for key, _ in ready:
            if key.data is None:
                os.read(self._wake_read, 4096)
            elif done := key.data.receive(self._now):
                self._finish(*done)

    def _tick(self) -> None:
        self._next_tick = self._now + TICK
        self._manager.tell("WATCHDOG=1")
        if self._touched(str(home.config_file())):
            self._reload()
        if self._touched(_locks()):  # a command has audited a project for the first time
            self._queues["discover"].add(Job("discover"), self._now, quiet=1)
        offset, self._offset = self._offset, time.time() - self._now
        slept = abs(offset - self._offset) > CLOCK_JUMP
        if slept or self._now - self._scanned > self._config.daemon.rescan_seconds:
            self._scanned = self._now
            self._add(*self._detector.rescan())
        elif self._detector.watcher.refused and self._now - self._polled > self._config.daemon.poll_seconds:
            self._polled = self._now
            self._add(*self._detector.rescan(only_unwatched=True))
        self._set_problem(("watch", ""), _polling(self._detector.watcher.refused))
        if reason := self._desktop.flush(self._now):
            log.warning("notification_failed", reason=reason)

    def _touched(self, path: str) -> bool:
        before, self._stamps[path] = self._stamps[path], fingerprint([path])
        return before != self._stamps[path]

    def _reload(self) -> None:
        try:
            self._config = config.load()
        except UserError as error:
            hint = f"{error.hint} Until then no model is called."
            self._set_problem(("config", ""), Problem("config", error.message, hint))
            return
        self._set_problem(("config", ""), None)
        self._retries.clear()
        log.info("settings_reloaded")
        self._add(Job("discover"), Job("ingest"))
        for project_id in self._watched:
            self._add(Job("audit", project_id), Job("consult", project_id))

    def _order(self, job: Job) -> Order:
        self._detector.starting(job)
        # Settings that cannot be read may be an attempt to withdraw consent.
        flags = replace(self._flags, backend="none") if ("config", "") in self._failures else self._flags
        return Order(job, self._config, flags)

    def _add(self, *jobs: Job) -> None:
        for job in jobs:
            self._queues[job.kind].add(job, self._now)

    def _add_debounced(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            quiet, longest = _DEBOUNCE[job.kind]
            self._queues[job.kind].add(job, self._now, quiet=quiet, longest=longest, urgent=True)

    def _finish(self, job: Job, outcome: Outcome) -> None:
        key = job.kind, job.project_id
        is_new = job.project_id not in self._watched
        watched_paths = outcome.watched_paths or self._watched.get(job.project_id)
        self._job_log.record(job, outcome, watched_paths.root if watched_paths else "")
        self._failures.pop(key, None)
        if self._config.review.notify:
            self._desktop.add(outcome.new_stale, self._now)
        if outcome.failure or outcome.blocked:
            self._retry(job, outcome.failure)
            return
        self._retries.pop(key, None)
        if job.kind == "audit":
            self._add(*self._detector.follow(job.project_id, outcome.watched_paths))
            if outcome.changed or is_new:
                self._consult(job.project_id, quiet=1)
        elif job.kind == "discover":
            self._add(*(Job("audit", found) for found in outcome.project_ids if found not in self._watched))
        elif job.kind == "consult":
            self._consulted(job, outcome)
        else:
            self._ingested(outcome)

    def _ingested(self, outcome: Outcome) -> None:
        for project_id in outcome.project_ids:
            self._add(Job("audit", project_id))
            self._consult(project_id, quiet=self._config.daemon.model_quiet_seconds)
        if outcome.again_in:
            self._queues["settle"].add(Job("settle"), self._now, quiet=outcome.again_in)

    def _consulted(self, job: Job, outcome: Outcome) -> None:
        if outcome.calls:
            self._add(job)  # there may be more to do, after the other projects have had their turn
        elif outcome.again_in:
            self._consult(job.project_id, quiet=outcome.again_in)

    def _consult(self, project_id: str, quiet: float) -> None:
        watched_paths = self._watched.get(project_id)
        held_back = ("consult", project_id) in self._retries
        if watched_paths and self._flags.consents(watched_paths.root, self._config) and not held_back:
            self._queues["consult"].add(
                Job("consult", project_id), self._now, quiet=quiet, longest=10 * quiet
            )

    def _retry(self, job: Job, failure: Problem | None) -> None:
        key = job.kind, job.project_id
        if failure:
            self._failures[key] = failure
        attempts = self._retries[key] = self._retries.get(key, 0) + 1
        delay = min(2.0 ** min(attempts, 20), _LONGEST_RETRY.get(job.kind, 300.0))
        self._queues[job.kind].add(job, self._now, quiet=delay)

    def _set_problem(self, key: tuple[str, str], problem: Problem | None) -> None:
        self._job_log.problems(*key, [problem] if problem else [])
        self._failures.pop(key, None)
        if problem:
            self._failures[key] = problem

    def _beat(self) -> None:
        jobs = tuple(
            name for name in ("audit", "ingest", "consult") if self._queues[name].busy(self._now + 0.5)
        )
        problems = tuple(dict.fromkeys(self._failures.values()))[:5]
        self._heartbeat.beat(jobs=jobs, watching=len(self._watched), problems=problems)
        if not jobs and not self._caught_up:
            self._caught_up = True
            hint = "Waiting for an agent's transcript; --project PATH names a project now."
            caught_up(len(self._watched), hint)


def _locks() -> str:
    return str(home.data_dir() / "locks")


def _polling(refused: dict[str, str]) -> Problem | None:
    if not refused:
        return None
    folder, reason = next(iter(refused.items()))
    hint = "They are polled instead. On Linux, raise fs.inotify.max_user_watches to end that."
    return Problem(folder, f"{folder} and perhaps other folders cannot be watched: {reason}.", hint)
