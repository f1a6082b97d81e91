"""Whether a job may go to the model."""

from collections.abc import Iterable

from adjudicator.estimate import Estimate
from adjudicator.model import Model
from observerd.base.config import Config
from observerd.base.display import cost_of, plural
from store.records import Problem


def may_see(model: Model, config: Config, root: str) -> bool:
    return model.chosen_by_flag or config.projects.allows(root)


def not_allowed(root: str) -> Problem:
    hint = "Run `observerd config allow` there, or pass --backend to consent for one run."
    return Problem(root, f"{root} was shown to no model: it is not allowed yet.", hint)


def over_cap(model: Model, estimate: Estimate) -> Problem | None:
    """A one-off job goes to the model whole, or not at all."""
    if estimate.calls <= model.calls_left:
        return None
    message = (
        f"{model.label} could need up to {cost_of(estimate)}, over this run's cap of "
        f"{plural(model.calls_left, 'call')}; no call was made."
    )
    return Problem("model", message, f"Pass --max-calls {estimate.calls} or --yes.")


def refusal(model: Model, config: Config, roots: Iterable[str], estimate: Estimate) -> Problem | None:
    barred = next((root for root in roots if not may_see(model, config, root)), None)
    return not_allowed(barred) if barred else over_cap(model, estimate)
