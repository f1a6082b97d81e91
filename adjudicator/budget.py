"""The one budget: every attempt is written down before it is made, and stays counted if we die."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from msgspec import Struct

from adjudicator.errors import OverBudget, Unavailable
from store import cursors, spend
from store.db import Store, connect, transaction
from store.errors import UserError
from store.spend import Spend

FIRST_PAUSE, LONGEST_PAUSE = 30.0, 3_600.0


class DailyCaps(Struct, frozen=True):
    calls: int
    usd: float


class _Pause(Struct, frozen=True):
    """The daemon's back-off from one model."""

    failures: int = 0
    since: float = 0.0
    until: float = 0.0
    message: str = ""
    hint: str = ""


class Budget:
    """Caps for one run, or for the daemon's day. Safe across threads and processes."""

    def __init__(self, db: Store, *, max_calls: int | None = None, daily: DailyCaps | None = None) -> None:
        self.max_calls = max_calls
        self.daily = daily
        self.spent = Spend()  # through this object
        self.outcomes: list[UserError | None] = []
        self._file = spend.file_of(db)
        self._lock = threading.Lock()

    @contextmanager
    def _store(self) -> Iterator[Store]:
        with self._lock, closing(connect(self._file)) as db:
            yield db

    @property
    def calls_left(self) -> int:
        left = sys.maxsize if self.max_calls is None else self.max_calls - self.spent.calls
        if self.daily:
            with self._store() as db:
                left = min(left, self.daily.calls - spend.today(db).calls)
        return max(0, left)

    def reserve(self, *, project_id: str, purpose: str, model: str, usd: float) -> int:
        """Count one call at the most it may cost, or raise OverBudget; or Unavailable during a back-off."""
        with self._store() as db, transaction(db, durable=True):
            if self.max_calls is not None and self.spent.calls >= self.max_calls:
                raise OverBudget(
                    f"This run has reached its cap of {self.max_calls} model calls; the rest stays pending.",
                    hint="Run it again, or raise the cap with --max-calls.",
                )
            if self.daily:
                self._check_affordable(self.daily, usd)
                _check_day(spend.today(db), self.daily, usd)
                _check_pause(db, model)
            self.spent += Spend(calls=1)
            return spend.reserve(db, project_id=project_id, purpose=purpose, model=model, usd=usd)

    def _check_affordable(self, caps: DailyCaps, usd: float) -> None:
        if usd <= caps.usd:
            return
        error = OverBudget(
            f"One model call could cost ${usd:.2f}, more than the whole daily cap of ${caps.usd:.2f}, "
            "so waiting will not help.",
            hint="For a model that you run yourself: `observerd config set model.free true`. Otherwise "
            "raise `model.daily_usd`, lower `model.max_output_tokens`, or set `model.prices`.",
        )
        self.outcomes.append(error)
        raise error

    def settle(self, call: int, bill: Spend) -> None:
        with self._store() as db:
            spend.settle(db, call, bill)
            self.spent += bill

    def back_off(self, model: str, error: Unavailable) -> None:
        """Keep the daemon, even a restarted one, away from this model for a time that doubles."""
        if not self.daily:
            return
        with self._store() as db:
            failures, now = _pause(db, model).failures, time.time()
            seconds = min(LONGEST_PAUSE, max(FIRST_PAUSE * 2 ** min(failures, 10), error.retry_after or 0))
            cursors.save(
                db, f"pause:{model}", _Pause(failures + 1, now, now + seconds, error.message, error.hint)
            )

    def recovered(self, model: str) -> None:
        with self._store() as db:
            if _pause(db, model).failures:
                cursors.save(db, f"pause:{model}", _Pause())


def _pause(db: Store, model: str) -> _Pause:
    return cursors.load(db, f"pause:{model}", _Pause) or _Pause()


def _check_pause(db: Store, model: str) -> None:
    pause = _pause(db, model)
    if pause.since <= time.time() < pause.until:  # a clock that was set back ends the pause
        raise Unavailable(pause.message, hint=pause.hint)


def _check_day(today: Spend, caps: DailyCaps, usd: float) -> None:
    if today.calls >= caps.calls:
        raise OverBudget(
            f"Today's cap of {caps.calls} model calls is reached; the rest waits for tomorrow.",
            hint="To allow more: `observerd config set model.daily_calls N`.",
        )
    if usd and today.usd + usd > caps.usd:
        raise OverBudget(
            f"The next model call could pass today's cap of ${caps.usd:.2f}; the rest waits.",
            hint="To allow more: `observerd config set model.daily_usd N`. "
            "A model of unknown price counts at a high one: see `model.prices` and `model.free`.",
        )
