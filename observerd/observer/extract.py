"""Has a model read the turns that wait for one, and stores what passes the checks."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.model import Model
from observerd.base import locks
from observerd.base.config import Config
from observerd.base.consent import may_see
from observerd.base.display import short_path
from observerd.observer.places import Places
from observerd.observer.reading import repeats
from observerd.observer.reading.batches import Batch, batches
from observerd.observer.reading.checks import Accepted, Checker, mergeable
from observerd.observer.reading.keeping import keep
from observerd.observer.reading.prompt import SYSTEM, Reply
from observerd.observer.reading.state import State
from store import cursors, findings, projects, turns
from store.db import Store, transaction
from store.errors import UserError
from store.records import Problem, Project

T = TypeVar("T")

MAX_REPLY_TOKENS = 5_000
# After this many unusable replies in a row the fault is the model's, not the turns'.
MAX_BAD_REPLIES = 3


@dataclass
class Extracted:
    turns: int = 0  # read to their end
    findings: int = 0  # new ones
    dropped: int = 0  # offered by the model, and failed a check
    project_ids: set[str] = field(default_factory=set)  # where the model gave a usable reply
    stopped: UserError | None = None  # a cap, an outage, or replies that cannot be used
    problems: list[Problem] = field(default_factory=list)


def extract(
    db: Store, config: Config, model: Model, project_ids: Iterable[str], patient: bool = True
) -> list[Problem]:
    """The daemon's pass. A `patient` one rations calls that are not full, so short turns may wait."""
    done = read_turns(db, config, model, project_ids, backfill=False, patient=patient)
    stopped = [Problem(model.label, done.stopped.message, done.stopped.hint)] if done.stopped else []
    return done.problems + stopped


def read_turns(
    db: Store,
    config: Config,
    model: Model,
    project_ids: Iterable[str],
    *,
    backfill: bool,
    patient: bool = False,
) -> Extracted:
    """Whatever stops it, the turns that were not read stay pending."""
    job = _Job(db, config, model, patient)
    known = (projects.get(db, project_id) for project_id in project_ids)
    chosen = [p for p in known if p and may_see(model, config, p.root)]
    for project in chosen:
        turns.fix_history(db, project.id)
    try:
        for project in chosen:
            with locks.exclusive(f"observe-{project.id}"):  # or two processes would pay for the same turns
                job.read(project, backfill)
                job.drop_repeats(project)
    except (OverBudget, Unavailable, BadReply) as error:
        job.result.stopped = error
    return job.result


class _Job:
    def __init__(self, db: Store, config: Config, model: Model, patient: bool) -> None:
        self.result = Extracted()
        self._db, self._model, self._settings, self._patient = db, model, config.observer, patient
        self._places = Places(db, config.projects)
        self._bad_replies = 0

    def read(self, project: Project, backfill: bool) -> None:
        db = self._db
        if backfill:
            turns.unpark(db, project.id)
        since = 0 if backfill else turns.history_ends(db, project.id)
        unread = turns.unread(db, project.id, since=since, headless=self._settings.read_headless)
        state, checker = None, Checker(project, self._model.label)
        for batch in batches(db, unread, self._places, self.result.problems):
            if not batch.excerpts:
                self._commit(project, batch, Accepted())
            elif batch.full or not self._patient or self._may_make_small_call():
                state = state or State(db, project.id)
                self._ask(project, batch, state, checker)

    def drop_repeats(self, project: Project) -> None:
        """What a cap leaves is compared by a later run."""
        db, state = self._db, None
        while new_ids := repeats.uncompared(db, project.id):
            state = state or State(db, project.id)
            comparison = repeats.comparison(db, state, new_ids)
            may_call = self._model.calls_left and (not self._patient or self._may_make_small_call())
            if comparison.findings and not may_call:
                return
            reply = self._ask_for_repeats(project, comparison) if comparison.findings else repeats.Repeats()
            with transaction(db):
                keep(db, project.id, Accepted(merged=list(mergeable(reply.merged, comparison.findings))))
                for finding, note in comparison.noted(reply):
                    reason = f"a note says it: {short_path(note.file or '')}:{note.line_start}"
                    findings.overrule(db, finding.id, reason, None, finding.last_seen)
                repeats.set_uncompared(db, project.id, comparison.left)

    def _ask_for_repeats(self, project: Project, comparison: repeats.Comparison) -> repeats.Repeats:
        self._count_small_call()
        try:
            return self._call(project, repeats.SYSTEM, comparison.messages(), repeats.Repeats)
        except BadReply:
            return repeats.Repeats()  # the findings stay as they are, and the question is not paid for again

    def _call(self, project: Project, system: str, messages: list[str], shape: type[T]) -> T:
        reply = self._model.ask(
            system=system,
            messages=messages,
            reply=shape,
            purpose="observe",
            project_id=project.id,
            max_tokens=MAX_REPLY_TOKENS,
        )
        self.result.project_ids.add(project.id)
        return reply

    def _count_small_call(self) -> None:
        if self._patient:
            cursors.save(self._db, "small-calls", [*self._small_calls(), time.time()])

    def _may_make_small_call(self) -> bool:
        """A call for every short turn would use up the day's cap before any note was judged."""
        return len(self._small_calls()) < self._settings.small_calls_per_hour

    def _small_calls(self) -> list[float]:
        """Their times, within the last hour."""
        times = cursors.load(self._db, "small-calls", list[float]) or []
        return [at for at in times if 0 <= time.time() - at < 3600]

    def _ask(self, project: Project, batch: Batch, state: State, checker: Checker) -> None:
        question = state.question(batch.excerpts, batch.earlier)
        try:
            reply = self._call(project, SYSTEM, question.messages(), Reply)
        except BadReply as error:
            self._commit(project, batch, None)
            self._bad_replies += 1
            if self._bad_replies >= MAX_BAD_REPLIES:
                message = f"{self._model.label} gave {MAX_BAD_REPLIES} unusable replies in a row."
                hint = "Choose another model; `observe --backfill` reads them again."
                raise BadReply(f"{message} {error.message}", hint=hint) from error
            path = batch.excerpts[0].turn.path
            message = f"Some turns of {path} were set aside. {error.message}"
            hint = "`observerd observe --backfill` tries them again."
            self.result.problems.append(Problem(path, message, hint))
        else:
            self._bad_replies = 0
            self._commit(project, batch, checker.accept(reply, question))

    def _commit(self, project: Project, batch: Batch, accepted: Accepted | None) -> None:
        """The findings and the progress past them are stored together. None: the reply was unusable."""
        first = {excerpt.turn.id: excerpt.position for excerpt in reversed(batch.excerpts)}
        progress = {excerpt.turn.id: excerpt.position + 1 for excerpt in batch.excerpts} | batch.finished
        with transaction(self._db):
            if accepted:
                self._keep(project, accepted)
                self.result.dropped += accepted.dropped
                self.result.turns += len(batch.finished)
            for turn_id, position in progress.items():
                gap = None if accepted else first.get(turn_id)
                turns.advance(self._db, turn_id, position, finished=turn_id in batch.finished, gap=gap)
            if batch.excerpts and not batch.full:
                self._count_small_call()

    def _keep(self, project: Project, accepted: Accepted) -> None:
        if new := keep(self._db, project.id, accepted):
            self.result.findings += len(new)
            repeats.set_uncompared(self._db, project.id, repeats.uncompared(self._db, project.id) + new)
