"""One project's turn with the model."""

from collections.abc import Callable

from adjudicator import sweep
from adjudicator.model import Model
from observerd.auditing.project import audit_project
from observerd.base import locks, models
from observerd.daemon.messages import Order
from observerd.observer.extract import extract
from observerd.review.drafting import draft_waiting
from store import model_failures, spend
from store.db import Store
from store.errors import UserError
from store.records import Problem, Project

# Calls in one turn. Projects and kinds of work take turns, so that none can use up the day's cap alone.
OBSERVER_SHARE, ADJUDICATOR_SHARE, DRAFTING_SHARE = 4, 12, 2


class ModelTurn:
    def __init__(self, db: Store, project: Project, order: Order) -> None:
        self.calls = 0
        self.blocked = False  # by a cap or an outage: another turn now would be in vain
        self.problems: list[Problem] = []
        self._db, self._project, self._config, self._flags = db, project, order.config, order.flags

    def run(self) -> None:
        """Read new turns, judge claims (the new findings among them), then draft edits."""
        try:
            with locks.exclusive(f"model-{self._project.id}"):
                self._take(OBSERVER_SHARE, self._observe)
                votes = self._config.model.second_opinion.wanted
                self._take(ADJUDICATOR_SHARE * (1 + votes), self._adjudicate)
                self._take(DRAFTING_SHARE, self._draft)
        except UserError as error:
            self._block(Problem("model", error.message, error.hint))
        if not self.calls and not self.problems:
            model_failures.forget(self._db, [self._project.id])

    def _observe(self, model: Model) -> list[Problem]:
        return extract(self._db, self._config, model, [self._project.id], patient=not self._flags.once)

    def _adjudicate(self, model: Model) -> list[Problem]:
        claim_sets = audit_project(self._db, self._project, self._config, patient=True).claim_sets
        return sweep.run(self._db, sweep.plan(self._db, claim_sets, model.settings), model)

    def _draft(self, model: Model) -> list[Problem]:
        claim_sets = audit_project(self._db, self._project, self._config, patient=True).claim_sets
        return draft_waiting(self._db, self._config, model, claim_sets)

    def _take(self, share: int, work: Callable[[Model], list[Problem]]) -> None:
        flags, left = self._flags, share + 1
        if flags.max_calls is not None:  # counted in the store, so that a killed worker's calls count too
            left = max(0, flags.calls_before + flags.max_calls - spend.count(self._db))
        try:
            model = self._model(min(share, left))
        except UserError as error:  # a key or a program is missing
            model_failures.record(self._db, self._project.id, [error])
            raise
        met = work(model)
        model_failures.record(self._db, self._project.id, model.outcomes)
        made = model.spent.calls
        self.calls += made
        for problem in met:
            if problem.source != model.label:
                self.problems.append(problem)
            elif made < min(share, left):
                self._block(problem)
            elif made == left:
                message = (
                    f"This run has reached its cap of {flags.max_calls} model calls; the rest stays pending."
                )
                self._block(Problem("model", message, "Run it again, or raise the cap with --max-calls."))

    def _block(self, problem: Problem) -> None:
        self.blocked = True
        if problem not in self.problems:
            self.problems.append(problem)

    def _model(self, cap: int) -> Model:
        flags = self._flags
        if flags.once and flags.backend:
            model = models.for_run(self._db, self._config, flags.backend, flags.model, cap, yes=False)
        else:
            model = models.for_daemon(self._db, self._config, flags.backend, flags.model, cap)
        assert model is not None  # consent implies a back end
        return model
