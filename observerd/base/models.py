"""Chooses the model and its caps, from the user's settings and flags."""

from adjudicator.budget import Budget, DailyCaps
from adjudicator.model import Model
from adjudicator.settings import BackendName, ModelSettings
from observerd.base.config import Config
from store.db import Store

DEFAULT_RUN_CAP = 20


def for_run(
    db: Store, config: Config, backend: BackendName | None, name: str | None, max_calls: int | None, yes: bool
) -> Model | None:
    """The model of a one-off command. Raises UserError if its key or program is missing."""
    settings = config.model.using(backend, name)
    return _open(settings, run_budget(db, max_calls, yes), chosen_by_flag=backend is not None)


def for_daemon(
    db: Store,
    config: Config,
    backend: BackendName | None = None,
    name: str | None = None,
    max_calls: int | None = None,
) -> Model | None:
    """The daemon's model: under the daily caps, and under `max_calls` too if that is given."""
    budget = Budget(
        db, max_calls=max_calls, daily=DailyCaps(config.model.daily_calls, config.model.daily_usd)
    )
    return _open(config.model.using(backend, name), budget, chosen_by_flag=backend is not None)


def run_budget(db: Store, max_calls: int | None, yes: bool) -> Budget:
    return Budget(db, max_calls=DEFAULT_RUN_CAP if max_calls is None and not yes else max_calls)


def _open(settings: ModelSettings, budget: Budget, *, chosen_by_flag: bool) -> Model | None:
    if settings.backend == "none":
        return None
    voter = settings.voter()
    second = None if voter == settings else Model(voter, budget)
    return Model(settings, budget, chosen_by_flag=chosen_by_flag, second=second)
