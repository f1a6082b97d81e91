"""One tiny call that shows whether the chosen model works, for `config test` and for setting up."""

import os
import time
from typing import Literal

from msgspec import Struct, structs

from adjudicator import estimate
from adjudicator.backends import registry
from adjudicator.errors import BadReply
from adjudicator.model import Model
from adjudicator.settings import BackendName, ModelSettings
from observerd.base import models
from observerd.base.config import Config
from observerd.base.own_backends import suggested_backend
from store.db import Store
from store.errors import UserError
from store.records import Problem
from store.spend import Spend

MAX_TOKENS = 2_000  # room for a model that thinks first
MAX_SECONDS = 180.0  # a local server may have to load its model


class _Reply(Struct):
    status: Literal["ok"]


class Tested(Struct, frozen=True, kw_only=True):
    model: str
    problem: Problem | None = None  # why it does not work, and what to do
    warnings: tuple[Problem, ...] = ()  # it works here, but may not for the daemon
    seconds: float = 0.0
    spend: Spend = Spend()


def try_model(
    db: Store, config: Config, backend: BackendName | None = None, name: str | None = None
) -> Tested:
    """Nothing of any project is sent. A model that gives second opinions gets a call of its own."""
    settings = config.model.using(backend, name)
    if settings.backend == "none":
        hint = f"Run `observerd config set model.backend {suggested_backend(settings)}`."
        return Tested(model="none", problem=Problem("model", "No model is selected.", hint))
    label, started = estimate.label_of(settings), time.monotonic()
    quick = structs.replace(settings, retries=0, timeout_seconds=min(settings.timeout_seconds, MAX_SECONDS))
    try:
        model = models.for_run(db, structs.replace(config, model=quick), None, None, None, yes=False)
    except UserError as error:
        return Tested(model=label, problem=Problem(label, error.message, error.hint))
    assert model is not None
    problem = _ask(model)
    if not problem and model.second is not model:
        problem = _ask(model.second)
    warnings = () if problem else _warnings(settings, label)
    seconds = round(time.monotonic() - started, 2)
    return Tested(model=label, problem=problem, warnings=warnings, seconds=seconds, spend=model.spent)


def _ask(model: Model) -> Problem | None:
    question = 'Reply with {"status": "ok"}.'
    try:
        model.ask(
            system="This is a test.", messages=[question], reply=_Reply, purpose="test", max_tokens=MAX_TOKENS
        )
    except BadReply as error:
        return Problem(
            model.label, error.message, "Choose a model and a server that can follow a JSON schema."
        )
    except UserError as error:
        return Problem(model.label, error.message, error.hint)
    return None


def _warnings(settings: ModelSettings, label: str) -> tuple[Problem, ...]:
    assert settings.backend != "none"
    found = []
    variable = registry.find(settings.backend).key_variable
    if variable and os.environ.get(variable) and not settings.key_file:
        message = f"The key comes from {variable}, which the service does not inherit."
        hint = "Save it in a private file, and run `observerd config set model.key_file FILE`."
        found.append(Problem(label, message, hint))
    if estimate.known_price(settings) is None:
        price = estimate.UNLISTED
        message = (
            f"The price of {label} is not known, so it counts at ${price.input:g} and ${price.output:g} "
            "per million tokens, and the daily cap will allow few calls or none."
        )
        hint = (
            "If you run it yourself: `observerd config set model.free true`. Else add it to `model.prices`."
        )
        found.append(Problem(label, message, hint))
    return tuple(found)
