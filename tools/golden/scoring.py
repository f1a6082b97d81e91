"""Hold what a checker said against the labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tools.golden.cases import Label
from tools.golden.runs import Alert, CaseRun, Output, RankedClaim, Run


@dataclass(frozen=True)
class StaleClaim:
    """A claim that is labelled stale, and how the checker did on it."""

    case: str
    label: Label
    text: str
    alerts: tuple[Alert, ...]
    in_top_third: bool

    @property
    def caught_by(self) -> str | None:
        return next((alert.rule for alert in self.alerts if alert.level == "stale"), None)


@dataclass(frozen=True)
class FalseAlarm:
    """A line that was called stale and is labelled neither stale nor unverifiable."""

    case: str
    alert: Alert
    text: str
    label: Label | None

    @property
    def kind(self) -> str:
        return self.label.kind if self.label else "(no label)"


@dataclass(frozen=True)
class Score:
    stale: Sequence[StaleClaim]
    false_alarms: Sequence[FalseAlarm]

    @property
    def caught(self) -> int:
        return sum(claim.caught_by is not None for claim in self.stale)

    @property
    def in_top_third(self) -> int:
        return sum(claim.in_top_third for claim in self.stale)

    @property
    def recall(self) -> float | None:
        return ratio(self.caught, len(self.stale))

    @property
    def precision(self) -> float | None:
        return ratio(self.caught, self.caught + len(self.false_alarms))

    def of_kind(self, kind: str) -> "Score":
        return Score(
            [claim for claim in self.stale if claim.label.kind == kind],
            [alarm for alarm in self.false_alarms if alarm.kind == kind],
        )


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def score_run(run: Run) -> Score:
    scores = [score_case(case) for case in run.cases]
    return Score(
        [claim for score in scores for claim in score.stale],
        [alarm for score in scores for alarm in score.false_alarms],
    )


def score_case(run: CaseRun) -> Score:
    top = _top_third(run.output)
    stale = [
        StaleClaim(
            run.case.name,
            label,
            _line(run, label.file, label.line_start),
            tuple(alert for alert in run.output.alerts if _starts_in(alert, label)),
            any(_overlaps(claim, label) for claim in top),
        )
        for label in run.case.labels
        if label.label == "stale"
    ]
    return Score(stale, _false_alarms(run))


def _false_alarms(run: CaseRun) -> list[FalseAlarm]:
    by_line: dict[tuple[str | None, int | None], FalseAlarm] = {}
    for alert in run.output.alerts:
        labels = [label for label in run.case.labels if _starts_in(alert, label)]
        if alert.level == "stale" and all(label.label == "holds" for label in labels):
            text = _line(run, alert.file, alert.line_start)
            alarm = FalseAlarm(run.case.name, alert, text, labels[0] if labels else None)
            by_line.setdefault((alert.file, alert.line_start), alarm)
    return list(by_line.values())


def _top_third(output: Output) -> list[RankedClaim]:
    """Claims that are in the top third however ties are broken, so that equal scores earn nothing."""
    scores = sorted((claim.score for claim in output.claims), reverse=True)
    below = scores[math.ceil(len(scores) / 3) :]
    return [claim for claim in output.claims if not below or claim.score > below[0]]


def _starts_in(alert: Alert, label: Label) -> bool:
    return alert.file == label.file and label.line_start <= (alert.line_start or 0) <= label.line_end


def _overlaps(claim: RankedClaim, label: Label) -> bool:
    start, end = claim.line_start or 0, claim.line_end or 0
    return claim.file == label.file and start <= label.line_end and label.line_start <= end


def _line(run: CaseRun, file: str | None, number: int | None) -> str:
    lines = run.notes.get(file or "", [])
    return lines[number - 1].strip() if number and 0 < number <= len(lines) else ""
