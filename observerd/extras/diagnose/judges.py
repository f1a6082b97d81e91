"""Who judges a run, as its options ask, and whether the cap allows it."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, cast, get_args

from adjudicator.backends import registry
from adjudicator.budget import Budget
from adjudicator.diagnosis import prompts
from adjudicator.diagnosis.chain import Chain
from adjudicator.diagnosis.panel import Outcome, Panel
from adjudicator.errors import OverBudget
from adjudicator.estimate import Estimate
from adjudicator.model import Model
from adjudicator.settings import BackendName
from observerd.base import models
from observerd.base.config import Config
from observerd.base.display import plural
from observerd.base.output import notice
from observerd.base.own_backends import suggested_backend
from observerd.extras.diagnose import lookup
from observerd.extras.diagnose.results import Method
from store.db import Store
from store.errors import UserError
from store.ids import digest

DEFAULT_ROUNDS = 3


def no_model(config: Config) -> str:
    flag = f"--backend {suggested_backend(config.model)}"
    return f"No model was used: lookup matches words, and can miss a paraphrase. {flag} adds a model."


def convene(
    db: Store,
    config: Config,
    backend: BackendName | None,
    name: str | None,
    max_calls: int | None,
    yes: bool,
    *,
    votes: int,
    voters: Sequence[str],
    min_valid: int | None,
    discuss: Sequence[str],
    rounds: int | None,
) -> Panel | None:
    """None means lookup alone."""
    members = discuss or voters
    if (members and (votes > 1 or name)) or (discuss and voters):
        message = "--discuss and --voter cannot go with each other, with --votes or with --model."
        raise UserError(message, hint="Name each model in a --discuss, or a --voter, of its own.")
    if len(discuss) == 1:
        raise UserError("A discussion needs two models or more.", hint="Repeat --discuss for each.")
    if rounds and not discuss:
        raise UserError("--rounds limits a discussion.", hint="Name its models with --discuss.")
    size = len(members) or votes
    needed = min_valid or size // 2 + 1
    if needed > size:
        message = f"--min-valid {min_valid} cannot be met by {plural(size, 'vote')}."
        raise UserError(message, hint="Lower it, or raise --votes.")
    if members:
        budget, default = models.run_budget(db, max_calls, yes), backend or config.model.backend
        seated = [_model_for(text, config, default, budget) for text in members]
        return Panel(seated, needed, (rounds or DEFAULT_ROUNDS) if discuss else 1)
    if model := models.for_run(db, config, backend, name, max_calls, yes):
        return Panel([model] * votes, needed)
    if votes > 1 or (name and not backend):
        hint = f"Add --backend {suggested_backend(config.model)}."
        raise UserError("--votes and --model need a model, and none is chosen.", hint=hint)
    return None


def _model_for(text: str, config: Config, default: BackendName, budget: Budget) -> Model:
    """`text` is the name of a seat in the settings, BACKEND:MODEL, or a model of the default back end."""
    if text in config.seats:
        return _seated(text, config, budget)
    backend, _, name = text.partition(":")
    if backend not in get_args(BackendName):  # a model's own name may hold a colon
        backend, name = default, text
    if backend == "none":
        hint = f"Write BACKEND:MODEL, add --backend, or describe it under [seats.{text}] in the settings."
        raise UserError(f"{text} names no back end and no seat.", hint=hint)
    return Model(config.model.using(cast(BackendName, backend), name), budget, chosen_by_flag=True)


def _seated(name: str, config: Config, budget: Budget) -> Model:
    """The key in the environment is for the usual address, so a seat with its own never gets it."""
    settings = config.seats[name]
    if settings.backend == "none":
        raise UserError(f"The seat {name} has no back end.", hint=f"Set `seats.{name}.backend`.")
    variable = registry.find(settings.backend).key_variable
    withheld = os.environ.pop(variable, None) if settings.base_url or settings.key_file else None
    try:
        return Model(settings, budget, chosen_by_flag=True)  # a back end reads its key here
    except UserError as error:
        hint = f"Check [seats.{name}]. A seat with its own `base_url` takes its key from its `key_file` only."
        raise UserError(f"The seat {name} cannot be used: {error.message}", hint=hint) from error
    finally:
        if withheld is not None:
            os.environ[variable] = withheld


def method_of(panel: Panel | None) -> Method:
    if panel is None:
        return Method(mode="lookup")
    several: Literal["votes", "discussion"] = "discussion" if panel.rounds > 1 else "votes"
    return Method(
        mode="single" if len(panel.seats) == 1 else several,
        models=tuple(model.label for model in dict.fromkeys(panel.seats)),
        votes=len(panel.seats),
        min_valid=panel.min_valid,
        rounds=panel.rounds,
        prompts=digest(prompts.CONSISTENCY, prompts.STAGES),
    )


def decide(panel: Panel | None, chain: Chain, project_id: str | None = None) -> Outcome:
    return panel.decide(chain, project_id) if panel else Outcome(lookup.diagnose(chain))


def announce(panel: Panel, chains: Iterable[Chain]) -> None:
    """Show the estimate before anything is spent. Raises OverBudget if the cap may not be enough."""
    cost = sum(map(panel.most, chains), Estimate())
    calls, cap = plural(cost.calls, "model call"), panel.seats[0].calls_left
    notice(f"Estimate: at most {calls}, about {cost.input_tokens:,} input tokens, up to ${cost.usd:.2f}.")
    if cost.calls > cap:
        raise OverBudget(
            f"This may take {calls}, over the cap of {cap}; no call was made.",
            hint=f"Allow them with --max-calls {cost.calls}, or do without a model: --backend none.",
        )
