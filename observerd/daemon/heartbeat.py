"""The lock that admits one daemon, and the sign of life that it keeps in the locked file."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from observerd.base import home, locks
from store.errors import UserError
from store.records import Problem

STALLED_AFTER = 30.0
_SIZE = 4096  # always the same, so that a beat needs no new space on a full disk


class Beat(Struct, frozen=True):
    pid: int | None = None
    at: float = 0.0  # monotonic: it stands still while the machine sleeps, and ignores a clock that is set
    jobs: tuple[str, ...] = ()  # under way or due
    watching: int = 0  # projects
    problems: tuple[Problem, ...] = ()  # kept here because the store itself may be the trouble

    @property
    def age(self) -> float:
        return time.monotonic() - self.at


def _file() -> Path:
    return home.data_dir() / "daemon.lock"


class Heartbeat:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def beat(
        self, *, jobs: tuple[str, ...] = (), watching: int = 0, problems: tuple[Problem, ...] = ()
    ) -> None:
        data = msgspec.json.encode(Beat(os.getpid(), time.monotonic(), jobs, watching, problems))
        if len(data) > _SIZE:
            self.beat(jobs=jobs, watching=watching, problems=problems[:-1])
        else:
            with suppress(OSError):  # `status` will say that the daemon is stalled
                os.pwrite(self._descriptor, data.ljust(_SIZE), 0)


@contextmanager
def sole_daemon() -> Iterator[Heartbeat]:
    home.private_dir(home.data_dir())
    with locks.opened(_file(), os.O_CREAT | os.O_RDWR) as descriptor:
        deadline = time.monotonic() + 0.5  # `status` holds the lock for a moment to test it
        while not locks.try_lock(descriptor):
            if time.monotonic() > deadline:
                raise UserError(
                    f"observerd is already running (pid {_read(descriptor).pid}) on {home.data_dir()}.",
                    hint="It needs no second one. See `observerd status`, or stop that process first.",
                )
            time.sleep(0.02)
        heartbeat = Heartbeat(descriptor)
        heartbeat.beat(jobs=("start",))
        yield heartbeat


def last_beat() -> Beat | None:
    """None if no daemon is running."""
    try:
        with locks.opened(_file()) as descriptor:
            return None if locks.try_lock(descriptor, shared=True) else _read(descriptor)
    except FileNotFoundError:
        return None


def _read(descriptor: int) -> Beat:
    for _ in range(5):  # we may have met a beat half written
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(os.pread(descriptor, _SIZE, 0), type=Beat)
        time.sleep(0.01)
    return Beat()
