"""Plans which claims a model must judge, and has it judge them."""

import dataclasses
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from adjudicator import alerts, priority, queue, recheck
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.estimate import Estimate
from adjudicator.judge import brief, opinions, rulings
from adjudicator.judge.batch import Batch, Case
from adjudicator.judge.rounds import Adjudication
from adjudicator.model import Model
from adjudicator.probes.prober import Prober
from adjudicator.settings import ModelSettings
from signals.claim_set import ClaimSet
from signals.git.command import GitError
from store import assessments, verdicts
from store.db import Store, transaction
from store.records import Problem
from store.verdicts import Verdict, VerdictState

_UNANSWERED = "the model gave no answer, or none whose evidence checked out."


@dataclass
class Plan:
    settings: ModelSettings
    batches: list[Batch] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # claims that are left out
    # Worktrees whose claims are asked in another's batch. That verdict will probably serve them too.
    followers: list[Prober] = field(default_factory=list)

    @property
    def estimate(self) -> Estimate:
        """The most that the batches may cost."""
        return sum((_most(batch, self.settings) for batch in self.batches), Estimate())


def _most(batch: Batch, settings: ModelSettings) -> Estimate:
    return batch.most(len(brief.notes(dict(enumerate(batch.cases, 1)), batch)), settings)


def plan(
    db: Store, claim_sets: Iterable[ClaimSet], settings: ModelSettings, named: Collection[str] = ()
) -> Plan:
    """Re-run the probes that commits could affect, put the alerts right, and list what is left. No call.

    `named` are the notes that the user asked about by name.
    """
    planned = Plan(settings)
    asked: set[str] = set()
    always_loaded: set[str] = set()
    for claim_set in claim_sets:
        if not claim_set.repo or not claim_set.claims:
            continue
        prober = Prober(claim_set, claim_set.repo)
        due = _due(db, prober)
        own = [case for case in due if case.state.question not in asked]
        asked |= {case.state.question for case in own}
        if len(own) < len(due):
            planned.followers.append(prober)
        if own:
            always_loaded |= priority.always_loaded(prober)
            own.sort(key=lambda case: case.claim.file not in always_loaded)
            _add(planned, own, prober, {*always_loaded, *named})
    planned.batches = queue.in_turn(planned.batches, always_loaded)
    return planned


def trim(plans: Sequence[Plan], calls: int) -> None:
    """Leave out the optional batches for which so many calls have no room. The others all stay."""
    needed = [_most(batch, each.settings) for each in plans for batch in each.batches if not batch.optional]
    left = max(0, calls - sum(estimate.calls for estimate in needed))
    for each in plans:
        kept: list[Batch] = []
        waiting: dict[Prober, list[Case]] = {}
        for batch in each.batches:
            cost = _most(batch, each.settings).calls if batch.optional else 0
            if cost <= left:
                kept.append(batch)
                left -= cost
            else:
                waiting.setdefault(batch.prober, []).extend(batch.cases)
        each.batches = kept
        for prober, cases in waiting.items():
            cause = "they can wait, and this run's cap has no room for them."
            each.problems += _left_for_later(cases, prober, cause, "Audit again, or pass --yes.")


def _due(db: Store, prober: Prober) -> list[Case]:
    cases = recheck.update(db, prober, assessments.load(db, prober.claim_set.project.id))
    alerts.publish(db, prober, cases)
    waiting = (case for case in cases if not case.state.current and not case.assessment.waiting)
    # A note can import a secret file, which then has claims of its own.
    public = (case for case in waiting if not prober.is_secret(case.claim.file or ""))
    return [case for case in public if not priority.is_bare_title(case)]


def _add(planned: Plan, due: Sequence[Case], prober: Prober, wanted: Collection[str]) -> None:
    settings = planned.settings
    parked: dict[str, list[Case]] = {}
    large, ready, later, setup = [], [], [], queue.setup_of(settings)
    for case in due:
        if queue.is_parked(case, prober, setup):
            parked.setdefault(case.state.cause, []).append(case)
        elif queue.weight(case) > queue.room(settings):
            large.append(case)
        elif priority.can_wait(case, prober, wanted):
            later.append(case)
        else:
            ready.append(case)
    again = "Change the model or its limits. Otherwise it is asked again after a day and a commit."
    for cause, cases in parked.items():
        planned.problems += _unjudged(
            cases, prober, f"the model failed on them twice. Last time: {cause}", again
        )
    shorten = "Split the text, or raise `model.max_input_tokens`."
    planned.problems += _unjudged(large, prober, "too long for one question.", shorten)
    planned.batches += queue.batches(ready, prober, settings, optional=False)
    planned.batches += queue.batches(later, prober, settings, optional=True)


def run(db: Store, plan: Plan, model: Model) -> list[Problem]:
    """Judge the batches until they are done, a cap is reached or the model is out of reach.

    The problem that stopped the run, if one did, has `model.label` as its source. The others name notes.
    """
    problems = list(plan.problems)
    for batch in plan.batches:
        adjudication, cause, spent = Adjudication(batch, model), _UNANSWERED, model.spent.calls
        try:
            reply = adjudication.run()
            found = opinions.weigh(adjudication, rulings.verdicts(adjudication, reply))
            unchecked = adjudication.cases.keys() - found.keys() - reply.accused
        except (BadReply, GitError) as error:
            found, unchecked, cause = {}, set(), error.message
        except (OverBudget, Unavailable) as error:
            if isinstance(error, Unavailable) and model.spent.calls > spent:
                _put_off(db, adjudication, error)
            return [*problems, Problem(model.label, error.message, error.hint)]
        cases = _record(db, adjudication, found, unchecked, cause)
        pending = {number: case for number, case in cases.items() if not case.state.current}
        failed = [case for number, case in pending.items() if number not in unchecked]
        problems += _unjudged(failed, batch.prober, cause, "They count as unknown, and stay pending.")
        no_room = [case for number, case in pending.items() if number in unchecked]
        hint = "The next audit, or the daemon, asks about them once more."
        problems += _left_for_later(no_room, batch.prober, "the model had no room to check them.", hint)
    for prober in plan.followers if plan.batches else ():  # with no batch, none went first
        problems += _unjudged(_due(db, prober), prober, "another checkout went first.", "Audit again.")
    return problems


def _record(
    db: Store,
    adjudication: Adjudication,
    found: Mapping[int, Verdict],
    unchecked: Collection[int],
    cause: str,
) -> dict[int, Case]:
    """Keep the verdicts, and count a try against each claim that got none."""
    prober = adjudication.batch.prober
    project_id, commit, now = prober.claim_set.project.id, prober.repo.commit, time.time()
    cases, setup = {}, queue.setup_of(adjudication.model.settings)
    given_up = {  # outside the transaction, because it runs probes
        number: rulings.unverifiable(adjudication, case, "The model could not settle it in two tries.")
        for number, case in adjudication.cases.items()
        if number in unchecked and case.state.unchecked + 1 >= queue.MAX_UNCHECKED
    }
    with transaction(db):
        for number, case in adjudication.cases.items():
            state, verdict = case.state, found.get(number) or given_up.get(number)
            if verdict:
                seq = verdicts.add(db, project_id, case.claim.id, state.question, verdict)
                state = VerdictState(question=state.question, verdict=seq, commit=commit, current=True)
            elif number in unchecked:
                state = replace(state, unchecked=state.unchecked + 1, failures=0, lost_calls=0)
            else:
                failures = 1 + (state.failures if state.failed_with == setup else 0)
                state = replace(state, failures=failures, lost_calls=0, waiting_since=now, tried=now)
                state = replace(state, cause=cause, failed_with=setup, failed_at=commit)
            cases[number] = dataclasses.replace(case, state=state, last=verdict or case.last)
        verdicts.save_states(db, project_id, {case.claim.id: case.state for case in cases.values()})
    alerts.publish(db, prober, list(cases.values()))  # after a kill just here, the next plan does it
    return cases


def _put_off(db: Store, adjudication: Adjudication, error: Unavailable) -> None:
    """Send a batch to the back of the queue, in case it is this very question that hangs."""
    cases, now = adjudication.batch.cases, time.time()
    lost = max(case.state.lost_calls for case in cases) + (1 if error.billed else 0)
    if lost >= queue.MAX_LOST_CALLS:
        _record(db, adjudication, {}, (), error.message)
    else:
        stamped = {case.claim.id: replace(case.state, lost_calls=lost, waiting_since=now) for case in cases}
        verdicts.save_states(db, adjudication.batch.prober.claim_set.project.id, stamped)


def _left_for_later(cases: Sequence[Case], prober: Prober, cause: str, hint: str) -> list[Problem]:
    """One line for all notes: there may be hundreds."""
    if not cases:
        return []
    claims = "1 claim is" if len(cases) == 1 else f"{len(cases):,} claims are"
    return [Problem(str(prober.repo.root), f"{prober.repo.root}: {claims} still unchecked: {cause}", hint)]


def _unjudged(cases: Iterable[Case], prober: Prober, cause: str, hint: str) -> list[Problem]:
    counts = Counter(case.claim.file or prober.claim_set.project.root for case in cases)
    return [
        Problem(
            source, f"{source}: no verdict on {count} {'claim' if count == 1 else 'claims'}: {cause}", hint
        )
        for source, count in counts.items()
    ]
