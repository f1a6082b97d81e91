"""Finds the model that a --voter or --discuss names."""

import os
from typing import cast, get_args

from adjudicator.backends import registry
from adjudicator.budget import Budget
from adjudicator.model import Model
from adjudicator.settings import BackendName
from observerd.base.config import Config
from store.errors import UserError


def model_for(text: str, config: Config, default: BackendName, budget: Budget) -> Model:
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
