"""A queue of jobs, and the worker process that does them one at a time."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from observerd.base.program import own_command
from observerd.daemon.messages import Job, Kind, Order, Outcome
from store.records import Problem

JOBS_PER_WORKER = 500  # then a fresh one, so that no cache can grow for ever
LONGEST_JOB = 3 * 3_600.0
GRACE_SECONDS = 5.0
MAX_PATHS = 200


@dataclass
class _Waiting:
    job: Job
    due: float
    latest: float
    urgent: bool


class JobQueue:
    """Times are those of `time.monotonic`, which the caller passes in."""

    def __init__(self) -> None:
        self.running: Job | None = None
        self.since = 0.0  # when the last job started or ended
        self._waiting: dict[tuple[Kind, str], _Waiting] = {}
        self._worker: subprocess.Popen[bytes] | None = None
        self._received = b""
        self._served = 0

    def add(
        self, job: Job, now: float, *, quiet: float = 0, longest: float = 0, urgent: bool = False
    ) -> None:
        """Do `job` once it has not been asked for again for `quiet` seconds, or after `longest` at most."""
        latest = now + max(quiet, longest)
        if before := self._waiting.get((job.kind, job.project_id)):
            paths = tuple({*before.job.paths, *job.paths}) if before.job.paths and job.paths else ()
            job = Job(job.kind, job.project_id, paths if len(paths) <= MAX_PATHS else ())
            latest, urgent = min(latest, before.latest), urgent or before.urgent
        self._waiting[job.kind, job.project_id] = _Waiting(job, min(now + quiet, latest), latest, urgent)

    def next_due(self) -> float | None:
        if self.running:
            return None
        return min((waiting.due for waiting in self._waiting.values()), default=None)

    def busy(self, now: float) -> bool:
        return self.running is not None or any(waiting.due <= now for waiting in self._waiting.values())

    def advance(self, now: float, order_for: Callable[[Job], Order], idle_seconds: float) -> None:
        """Start the next job that is due, or let an idle worker go."""
        if self.running:
            if now - self.since > LONGEST_JOB:
                self._kill()
            return
        due = [waiting for waiting in self._waiting.values() if waiting.due <= now]
        if self._served >= JOBS_PER_WORKER or (not due and now - self.since > idle_seconds):
            self.stop()
        if due:
            job = min(due, key=lambda waiting: (not waiting.urgent, waiting.due)).job
            self._send(order_for(job))
            del self._waiting[job.kind, job.project_id]
            self.running, self.since = job, now
            self._served += 1

    def _send(self, order: Order) -> None:
        if self._worker is None:
            pipe = subprocess.PIPE
            command = own_command("--worker")
            self._worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd="/", start_new_session=True)
        assert self._worker.stdin
        with contextlib.suppress(BrokenPipeError):  # `receive` finds out
            self._worker.stdin.write(msgspec.json.encode(order) + b"\n")
            self._worker.stdin.flush()

    def descriptor(self) -> int | None:
        """Readable when the worker has something to say, or has died."""
        return self._worker.stdout.fileno() if self._worker and self._worker.stdout else None

    def receive(self, now: float) -> tuple[Job, Outcome] | None:
        """Call when `descriptor` is readable."""
        descriptor = self.descriptor()
        assert descriptor is not None
        if chunk := os.read(descriptor, 1 << 20):
            self._received += chunk
            if not self._received.endswith(b"\n"):
                return None
            outcome = msgspec.json.decode(self._received, type=Outcome)
        else:
            self.stop()
            outcome = Outcome(
                failure=Problem("worker", "A worker ended in mid-job.", "The job is tried again.")
            )
        job, self.running, self.since, self._received = self.running, None, now, b""
        return (job, outcome) if job else None

    def stop(self) -> None:
        if self._worker is None:
            return
        assert self._worker.stdin
        assert self._worker.stdout
        with contextlib.suppress(BrokenPipeError):
            self._worker.stdin.close()
        try:
            self._worker.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._kill()
            self._worker.wait()
        self._worker.stdout.close()
        self._worker, self._served = None, 0

    def _kill(self) -> None:
        if self._worker:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._worker.pid, signal.SIGKILL)
