"""The long-running process. It only watches and hands out jobs, so it stays small."""

import contextlib
import os
import selectors
import signal
import time
from collections.abc import Iterable

from msgspec.structs import replace

from observerd import __version__, config, home
from observerd.config import Config
from observerd.daemon.announce import Desktop, ServiceManager
from observerd.daemon.footprint import fingerprint
from observerd.daemon.heartbeat import Heartbeat
from observerd.daemon.lane import Lane
from observerd.daemon.log import Journal, log
from observerd.daemon.lookout import Lookout
from observerd.daemon.messages import Flags, Job, Order, Outcome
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
        # Three lanes, so that neither a long transcript nor a slow model delays a commit's audit.
        audits, reading = Lane(), Lane()
        self._lanes = {
            "discover": audits,
            "audit": audits,
            "ingest": reading,
            "settle": reading,
            "verify": reading,
            "consult": Lane(),
        }
        self._manager, self._desktop, self._journal = ServiceManager(), Desktop(), Journal()
        self._lookout = Lookout(self._wake)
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
            for lane in set(self._lanes.values()):
                lane.stop()
            self._lookout.stop()
        log.info("stopped")

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self._wake_write, b"!")

    def _step(self) -> None:
        lanes = set(self._lanes.values())
        if self._now >= self._next_tick:
            self._tick()
        self._hint(self._lookout.events())
        for lane in lanes:
            lane.advance(self._now, self._order, self._config.daemon.worker_idle_seconds)
        self._show_life()
        due = min([self._next_tick, *(at for lane in lanes if (at := lane.next_due()) is not None)])
        with selectors.PollSelector() as selector:
            selector.register(self._wake_read, selectors.EVENT_READ)
            for lane in lanes:
                if (descriptor := lane.descriptor()) is not None:
                    selector.register(descriptor, selectors.EVENT_READ, lane)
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
            self._lanes["discover"].add(Job("discover"), self._now, quiet=1)
        offset, self._offset = self._offset, time.time() - self._now
        slept = abs(offset - self._offset) > CLOCK_JUMP
        if slept or self._now - self._scanned > self._config.daemon.rescan_seconds:
            self._scanned = self._now
            self._add(*self._lookout.rescan())
        elif self._lookout.refused and self._now - self._polled > self._config.daemon.poll_seconds:
            self._polled = self._now
            self._add(*self._lookout.rescan(only_unwatched=True))
        self._note(("watch", ""), _polling(self._lookout.refused))
        if reason := self._desktop.flush(self._now):
            log.warning("notification_failed", reason=reason)

    def _touched(self, path: str) -> bool:
        before, self._stamps[path] = self._stamps[path], fingerprint([path])
        return before != self._stamps[path]

    def _reload(self) -> None:
        try:
            self._config = config.load()
        except UserError as error:
            self._note(
                ("config", ""),
                Problem("config", error.message, f"{error.hint} Until then no model is called."),
            )
            return
        self._note(("config", ""), None)
        self._retries.clear()
        log.info("settings_reloaded")
        self._add(Job("discover"), Job("ingest"))
        self._add(*(Job(kind, known) for known in self._lookout.footprints for kind in ("audit", "consult")))

    def _order(self, job: Job) -> Order:
        self._lookout.starting(job)
        # Settings that cannot be read may be an attempt to withdraw consent.
        flags = replace(self._flags, backend="none") if ("config", "") in self._failures else self._flags
        return Order(job, self._config, flags)

    def _add(self, *jobs: Job) -> None:
        for job in jobs:
            self._lanes[job.kind].add(job, self._now)

    def _hint(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            quiet, longest = _DEBOUNCE[job.kind]
            self._lanes[job.kind].add(job, self._now, quiet=quiet, longest=longest, urgent=True)

    def _finish(self, job: Job, outcome: Outcome) -> None:
        key = job.kind, job.project_id
        is_new = job.project_id not in self._lookout.footprints
        footprint = outcome.footprint or self._lookout.footprints.get(job.project_id)
        self._journal.record(job, outcome, footprint.root if footprint else "")
        self._failures.pop(key, None)
        if self._config.review.notify:
            self._desktop.add(outcome.new_stale, self._now)
        if outcome.failure or outcome.blocked:
            self._retry(job, outcome.failure)
            return
        self._retries.pop(key, None)
        if job.kind == "audit":
            self._add(*self._lookout.follow(job.project_id, outcome.footprint))
            if outcome.changed or is_new:
                self._consult(job.project_id, quiet=1)
        elif job.kind == "discover":
            self._add(
                *(
                    Job("audit", found)
                    for found in outcome.project_ids
                    if found not in self._lookout.footprints
                )
            )
        elif job.kind == "consult":
            self._consulted(job, outcome)
        else:
            self._ingested(outcome)

    def _ingested(self, outcome: Outcome) -> None:
        for project_id in outcome.project_ids:
            self._add(Job("audit", project_id))
            self._consult(project_id, quiet=self._config.daemon.model_quiet_seconds)
        if outcome.again_in:
            self._lanes["settle"].add(Job("settle"), self._now, quiet=outcome.again_in)

    def _consulted(self, job: Job, outcome: Outcome) -> None:
        if outcome.calls:
            self._add(job)  # there may be more to do, after the other projects have had their turn
        elif outcome.again_in:
            self._consult(job.project_id, quiet=outcome.again_in)

    def _consult(self, project_id: str, quiet: float) -> None:
        footprint = self._lookout.footprints.get(project_id)
        held_back = ("consult", project_id) in self._retries
        if footprint and self._flags.consents(footprint.root, self._config) and not held_back:
            self._lanes["consult"].add(Job("consult", project_id), self._now, quiet=quiet, longest=10 * quiet)

    def _retry(self, job: Job, failure: Problem | None) -> None:
        key = job.kind, job.project_id
        if failure:
            self._failures[key] = failure
        attempts = self._retries[key] = self._retries.get(key, 0) + 1
        delay = min(2.0 ** min(attempts, 20), _LONGEST_RETRY.get(job.kind, 300.0))
        self._lanes[job.kind].add(job, self._now, quiet=delay)

    def _note(self, key: tuple[str, str], problem: Problem | None) -> None:
        self._journal.problems(*key, [problem] if problem else [])
        self._failures.pop(key, None)
        if problem:
            self._failures[key] = problem

    def _show_life(self) -> None:
        jobs = tuple(
            name for name in ("audit", "ingest", "consult") if self._lanes[name].busy(self._now + 0.5)
        )
        problems = tuple(dict.fromkeys(self._failures.values()))[:5]
        self._heartbeat.beat(jobs=jobs, watching=len(self._lookout.footprints), problems=problems)
        if not jobs and not self._caught_up:
            self._caught_up = True
            if self._lookout.footprints:
                log.info("caught_up", projects=len(self._lookout.footprints), next="observerd review")
            else:
                hint = "Waiting for an agent's transcript; --project PATH names a project now."
                log.info("nothing_to_watch", looked_in=", ".join(self._lookout.roots), hint=hint)


def _locks() -> str:
    return str(home.data_dir() / "locks")


def _polling(refused: dict[str, str]) -> Problem | None:
    if not refused:
        return None
    folder, reason = next(iter(refused.items()))
    hint = "They are polled instead. On Linux, raise fs.inotify.max_user_watches to end that."
    return Problem(folder, f"{folder} and perhaps other folders cannot be watched: {reason}.", hint)
