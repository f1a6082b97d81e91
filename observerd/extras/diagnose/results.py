"""The result of diagnosing one record, and the totals of a run."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from adjudicator.diagnosis.chain import Check, Diagnosis, Label, Stage, stage_of
from adjudicator.diagnosis.panel import Outcome


class Method(Struct, frozen=True, kw_only=True):
    """How a diagnosis is reached. A run folder holds the results of one method only."""

    mode: Literal["lookup", "single", "votes", "discussion"]
    models: tuple[str, ...] = ()
    votes: int = 1
    min_valid: int = 1
    rounds: int = 1
    prompts: str = ""  # a digest


class Result(Struct, frozen=True, kw_only=True):
    id: str
    status: Literal["completed", "undecided", "error"]
    label: Label | None = None  # None for a right answer, and unless completed
    stage: Stage | None = None
    reason: str  # for an error, its cause
    checks: tuple[Check, ...] = ()
    votes: tuple[Label | None, ...] = ()  # the valid ones; in a discussion, those of its last round
    failures: tuple[str, ...] = ()  # why each of the others did not count
    rounds: int = 1
    file: str
    key: str


class Summary(Struct, frozen=True, kw_only=True):
    records: int
    completed: int
    errors: int
    pending: int  # not reached, because the run was stopped
    skipped: int  # inputs that could not be read
    failed_votes: int
    right: int
    stages: dict[Stage, int]
    labels: dict[Label, int]


def result_of(outcome: Outcome, record_id: str, file: str, key: str) -> Result:
    diagnosis = outcome.diagnosis or Diagnosis(outcome.error)
    return Result(
        id=record_id,
        status="completed" if outcome.diagnosis else "error",
        label=diagnosis.label,
        stage=stage_of(diagnosis.label) if diagnosis.label else None,
        reason=diagnosis.reason,
        checks=diagnosis.checks,
        votes=outcome.votes,
        failures=outcome.failures,
        rounds=outcome.rounds,
        file=file,
        key=key,
    )


def summarise(results: Sequence[Result], *, records: int, skipped: int) -> Summary:
    done = [result for result in results if result.status == "completed"]
    labelled = sorted((result.label, result.stage) for result in done if result.label and result.stage)
    return Summary(
        records=records,
        completed=len(done),
        errors=len(results) - len(done),
        pending=records - len(results),
        skipped=skipped,
        failed_votes=sum(len(result.failures) for result in results),
        right=len(done) - len(labelled),
        stages=dict(Counter(stage for _, stage in labelled)),
        labels=dict(Counter(label for label, _ in labelled)),
    )
