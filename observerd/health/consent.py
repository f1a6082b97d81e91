"""Whether a one-off job may go to the model: all of it, or none."""

from collections.abc import Iterable

from adjudicator.estimate import Estimate
from adjudicator.model import Model
from observerd.config import Config
from observerd.display import cost_of, plural
from store.records import Problem


def refusal(model: Model, config: Config, roots: Iterable[str], estimate: Estimate) -> Problem | None:
    for root in roots:
        if not (model.chosen_by_flag or config.projects.allows(root)):
            message = f"{root} was shown to no model: it is not allowed yet."
            return Problem(root, message, "Pass --backend to consent for one run.")
    if estimate.calls <= model.calls_left:
        return None
    message = (
        f"{model.label} could need up to {cost_of(estimate)}, over this run's cap of "
        f"{plural(model.calls_left, 'call')}; no call was made."
    )
    return Problem("model", message, f"Pass --max-calls {estimate.calls} or --yes.")
