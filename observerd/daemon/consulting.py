"""One project's turn with the model."""

from adjudicator import sweep
from adjudicator.model import Model
from observerd import locks, models
from observerd.auditing.project import audit_project
from observerd.daemon.messages import Order
from observerd.observer.extract import extract
from store.db import Store
from store.errors import UserError
from store.records import Problem, Project

# Calls in one turn. Projects and kinds of work take turns, so that none can use up the day's cap alone.
OBSERVER_SHARE, ADJUDICATOR_SHARE = 4, 12


def consult(db: Store, project: Project, order: Order) -> tuple[int, list[Problem]]:
    """Read new turns, then judge claims, the new findings among them. Returns the calls made."""
    calls = 0
    met: list[Problem] = []
    try:
        with locks.exclusive(f"model-{project.id}"):
            model = _model(db, order, OBSERVER_SHARE, calls)
            met += extract(db, order.config, model, [project.id], patient=not order.flags.once)
            calls += model.spent.calls
            scenes = audit_project(db, project, order.config, patient=True).scenes
            model = _model(
                db, order, ADJUDICATOR_SHARE * (1 + order.config.model.second_opinion.wanted), calls
            )
            met += sweep.run(db, sweep.plan(db, scenes, model.settings), model)
            calls += model.spent.calls
    except UserError as error:
        met.append(Problem("model", error.message, error.hint))
    return calls, list(dict.fromkeys(met))


def _model(db: Store, order: Order, share: int, spent: int) -> Model:
    flags = order.flags
    cap = share if flags.max_calls is None else min(share, flags.max_calls - spent)
    if flags.once and flags.backend:
        model = models.for_run(db, order.config, flags.backend, flags.model, cap, yes=False)
    else:
        model = models.for_daemon(db, order.config, flags.backend, flags.model, cap)
    assert model is not None  # consent implies a back end
    return model
