"""What changed between two runs, claim by claim."""

from collections.abc import Iterator

from tools.golden.report import describe_alarm, describe_claim, summary
from tools.golden.runs import Run
from tools.golden.scoring import FalseAlarm, Score, score_run
from tools.installed import ToolError


def comparison(before: Run, after: Run) -> Iterator[str]:
    """Only cases that both runs have, with the same labels, are compared; the rest are named."""
    shared = {each.case for each in before.cases} & {each.case for each in after.cases}
    if not shared:
        raise ToolError("The two runs have no case in common. Score the same cases with the same labels.")
    if left_out := sorted({each.case.name for each in before.cases + after.cases if each.case not in shared}):
        yield f"Not in both runs, so left out: {', '.join(left_out)}"
    runs = [Run(run.checker, [each for each in run.cases if each.case in shared]) for run in (before, after)]
    old, new = map(score_run, runs)
    yield from _claim_changes(old, new)
    yield from _alarms_only_in(new, old, "NEW FALSE ALARM")
    yield from _alarms_only_in(old, new, "FALSE ALARM GONE")
    for heading, run in zip(("Before", "After"), runs, strict=True):
        yield f"\n{heading}"
        yield from summary(run)


def _claim_changes(old: Score, new: Score) -> Iterator[str]:
    earlier = {(claim.case, claim.label): claim for claim in old.stale}
    for claim in new.stale:
        was = earlier[claim.case, claim.label]
        if bool(claim.caught_by) != bool(was.caught_by):
            yield from describe_claim("GAINED" if claim.caught_by else "LOST", claim)
        elif claim.in_top_third != was.in_top_third:
            yield from describe_claim("ROSE" if claim.in_top_third else "FELL", claim)


def _alarms_only_in(score: Score, other: Score, heading: str) -> Iterator[str]:
    known = set(map(_place, other.false_alarms))
    for alarm in score.false_alarms:
        if _place(alarm) not in known:
            yield from describe_alarm(heading, alarm)


def _place(alarm: FalseAlarm) -> tuple[str, str | None, int | None]:
    return alarm.case, alarm.alert.file, alarm.alert.line_start
