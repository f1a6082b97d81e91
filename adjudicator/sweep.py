"""Plans which claims a model must judge, and has it judge them."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from adjudicator import alerts, dockets, estimate, queue
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.estimate import Estimate
from adjudicator.hearing import brief, opinions, rulings
from adjudicator.hearing.batch import Batch, Case
from adjudicator.hearing.rounds import Hearing
from adjudicator.model import Model
from adjudicator.probes.prober import Prober
from adjudicator.settings import ModelSettings
from signals.git.command import GitError
from signals.scene import Scene
from store import assessments, verdicts
from store.db import Store, transaction
from store.records import Problem
from store.verdicts import Docket, Verdict

_PARKED = "the model failed on them twice."
_UNANSWERED = "the model gave no answer, or none whose evidence checked out."


@dataclass
class Plan:
    batches: list[Batch] = field(default_factory=list)
    estimate: Estimate = field(default_factory=Estimate)  # the most that the batches may cost
    problems: list[Problem] = field(default_factory=list)  # claims that are left out
    # Worktrees whose claims are asked in another's batch. That verdict will probably serve them too.
    followers: list[Prober] = field(default_factory=list)

    @property
    def pending(self) -> int:
        """How many claims await a verdict."""
        return sum(len(batch.cases) for batch in self.batches)


def plan(db: Store, scenes: Iterable[Scene], settings: ModelSettings) -> Plan:
    """Re-run the probes that commits could affect, put the alerts right, and list what is left. No call."""
    planned = Plan()
    asked: set[str] = set()
    for prober in (Prober(scene, scene.repo) for scene in scenes if scene.repo and scene.claims):
        due = _due(db, prober)
        own = [case for case in due if case.docket.question not in asked]
        asked |= {case.docket.question for case in own}
        planned.followers += [prober] if len(own) < len(due) else []
        _add(planned, own, prober, settings)
    planned.batches = queue.in_turn(planned.batches)
    return planned


def _due(db: Store, prober: Prober) -> list[Case]:
    cases = dockets.update(db, prober, assessments.load(db, prober.scene.project.id))
    alerts.publish(db, prober, cases)
    return [case for case in cases if not case.docket.current and not case.assessment.waiting]


def _add(planned: Plan, due: Sequence[Case], prober: Prober, settings: ModelSettings) -> None:
    parked, large, ready = [], [], []
    for case in due:
        if queue.is_parked(case, prober, estimate.label_of(settings)):
            parked.append(case)
        elif queue.weight(case) > queue.room(settings):
            large.append(case)
        else:
            ready.append(case)
    again = "Try another model. This one is asked again after a day and a commit."
    planned.problems += _unjudged(parked, prober, _PARKED, again)
    shorten = "Split the text, or raise `model.max_input_tokens`."
    planned.problems += _unjudged(large, prober, "too long for one question.", shorten)
    for batch in queue.batches(ready, prober, settings):
        planned.batches.append(batch)
        planned.estimate += batch.most(len(brief.notes(dict(enumerate(batch.cases, 1)), prober)), settings)


def run(db: Store, plan: Plan, model: Model) -> list[Problem]:
    """Hold the hearings until they are done, a cap is reached or the model is out of reach.

    The problem that stopped the run, if one did, has `model.label` as its source. The others name notes.
    """
    problems = list(plan.problems)
    for batch in plan.batches:
        hearing, cause, spent = Hearing(batch, model), _UNANSWERED, model.spent.calls
        try:
            found = opinions.weigh(hearing, rulings.verdicts(hearing, hearing.hold()))
        except (BadReply, GitError) as error:
            found, cause = {}, error.message
        except (OverBudget, Unavailable) as error:
            if isinstance(error, Unavailable) and model.spent.calls > spent:
                _send_to_back(db, batch)  # in case it is this very question that hangs
            return [*problems, Problem(model.label, error.message, error.hint)]
        _record(db, hearing, found)
        unknown = [case for number, case in hearing.cases.items() if number not in found]
        problems += _unjudged(unknown, batch.prober, cause, "They count as unknown, and stay pending.")
    for prober in plan.followers:
        problems += _unjudged(_due(db, prober), prober, "another checkout went first.", "Audit again.")
    return problems


def _record(db: Store, hearing: Hearing, found: Mapping[int, Verdict]) -> None:
    prober = hearing.batch.prober
    project_id, commit, now = prober.scene.project.id, prober.repo.commit, time.time()
    cases = []
    with transaction(db):
        for number, case in hearing.cases.items():
            docket, verdict = case.docket, found.get(number)
            if verdict:
                seq = verdicts.add(db, project_id, case.claim.id, docket.question, verdict)
                docket = Docket(question=docket.question, verdict=seq, commit=commit, current=True)
            else:
                docket = replace(docket, failures=docket.failures + 1, waiting_since=now, tried=now)
                docket = replace(docket, failed_with=hearing.model.label, failed_at=commit)
            cases.append(Case(case.claim, case.assessment, docket, verdict or case.last))
        verdicts.save_dockets(db, project_id, {case.claim.id: case.docket for case in cases})
    alerts.publish(db, prober, cases)  # after a kill just here, the next plan does it


def _send_to_back(db: Store, batch: Batch) -> None:
    stamped = {case.claim.id: replace(case.docket, waiting_since=time.time()) for case in batch.cases}
    verdicts.save_dockets(db, batch.prober.scene.project.id, stamped)


def _unjudged(cases: Iterable[Case], prober: Prober, cause: str, hint: str) -> list[Problem]:
    counts = Counter(case.claim.file or prober.scene.project.root for case in cases)
    return [
        Problem(source, f"{source}: no verdict on {count} claim{'s' * (count > 1)}: {cause}", hint)
        for source, count in counts.items()
    ]
