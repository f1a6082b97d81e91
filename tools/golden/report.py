"""A scored run as figures, as Markdown tables, and claim by claim."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from msgspec.structs import asdict

from tools.golden.runs import Run, Spend, total_spend
from tools.golden.scoring import FalseAlarm, Score, StaleClaim, ratio, score_case, score_run

COLUMNS = ("Stale", "Caught", "Recall", "False alarms", "Precision", "Top third")


def figures(run: Run) -> dict[str, Any]:
    """Every number of the report, ready for JSON."""
    score = score_run(run)
    cases: dict[str, dict[str, Any]] = {
        each.case.name: _counts(score_case(each)) | {"seconds": round(each.seconds, 2), "error": each.error}
        for each in run.cases
    }
    kinds = {claim.label.kind for claim in score.stale} | {alarm.kind for alarm in score.false_alarms}
    caught = Counter(claim.caught_by for claim in score.stale if claim.caught_by)
    wrong = Counter(alarm.alert.rule for alarm in score.false_alarms)
    note_lines = sum(len(lines) for each in run.cases for lines in each.notes.values())
    return {
        "checker": run.checker,
        "total": _counts(score),
        "mean_per_case": {key: _mean(row[key] for row in cases.values()) for key in ("recall", "precision")},
        "note_lines": note_lines,
        "seconds": round(sum(each.seconds for each in run.cases), 2),
        "spend": _spend(total_spend([each.output for each in run.cases]), note_lines),
        "cases": cases,
        "kinds": {kind: _counts(score.of_kind(kind)) for kind in sorted(kinds)},
        "rules": {
            rule: {"caught": caught[rule], "false_alarms": wrong[rule]} for rule in sorted(caught | wrong)
        },
    }


def _counts(score: Score) -> dict[str, Any]:
    return {
        "stale": len(score.stale),
        "caught": score.caught,
        "recall": score.recall,
        "false_alarms": len(score.false_alarms),
        "precision": score.precision,
        "top_third": score.in_top_third,
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _spend(spend: Spend, note_lines: int) -> dict[str, float] | None:
    if not spend.calls:
        return None
    return asdict(spend) | {"input_tokens_per_100_lines": round(100 * spend.input_tokens / note_lines)}


def tables(run: Run) -> Iterator[str]:
    found = figures(run)
    cases, kinds, rules = found["cases"], found["kinds"], found["rules"]
    yield from _table(
        ("Case", *COLUMNS, "Seconds"),
        [(name, *_cells(row), f"{row['seconds']:.1f}") for name, row in cases.items()],
    )
    yield from _table(("Kind", *COLUMNS), [(kind, *_cells(row)) for kind, row in kinds.items()])
    yield from _table(
        ("Rule", "Caught", "False alarms"), [(rule, *row.values()) for rule, row in rules.items()]
    )
    yield from summary(run)


def summary(run: Run) -> Iterator[str]:
    found = figures(run)
    total, mean, spend = found["total"], found["mean_per_case"], found["spend"]
    for each in run.cases:
        if each.error:
            yield f"FAILED {each.case.name}: {each.error}"
    yield (
        f"{run.checker}: caught {total['caught']} of {total['stale']} ({_percent(total['recall'])}), "
        f"{total['false_alarms']} false alarms, precision {_percent(total['precision'])}"
    )
    yield f"  mean per case: recall {_percent(mean['recall'])}, precision {_percent(mean['precision'])}"
    if any(each.output.claims for each in run.cases):
        share = _percent(ratio(total["top_third"], total["stale"]))
        yield f"  in the top third of the ranking: {total['top_third']} ({share})"
    yield f"  {len(run.cases)} cases, {found['note_lines']:,} note lines, {found['seconds']:.1f} s"
    if spend:
        yield (
            f"  {spend['calls']} calls, ${spend['usd']:.2f}; tokens: {spend['input_tokens']:,} new input "
            f"({spend['input_tokens_per_100_lines']:,} per 100 note lines), "
            f"{spend['cached_tokens']:,} cached, {spend['output_tokens']:,} output"
        )


def _cells(row: dict[str, Any]) -> list[object]:
    recall, precision = _percent(row["recall"]), _percent(row["precision"])
    return [row["stale"], row["caught"], recall, row["false_alarms"], precision, row["top_third"]]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        yield "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |"
    yield ""


def describe_claim(heading: str, claim: StaleClaim) -> Iterator[str]:
    label = claim.label
    rank = "top third" if claim.in_top_third else "not in the top third"
    yield f"{heading} {claim.case} {label.file}:{label.line_start} [{label.kind}; {rank}]"
    yield f"    line:  {claim.text[:300]}"
    yield f"    label: {label.subject}: {label.why}"
    for alert in claim.alerts:
        yield f"    {alert.level}: {alert.rule}: {alert.message}"


def describe_alarm(heading: str, alarm: FalseAlarm) -> Iterator[str]:
    alert = alarm.alert
    yield f"{heading} {alarm.case} {alert.file}:{alert.line_start} [{alert.rule}]"
    yield f"    line:  {alarm.text[:300]}"
    yield f"    alert: {alert.message}"
    if alarm.label:
        yield f"    label: holds: {alarm.label.why or alarm.label.trap}"


def listing(run: Run, *, caught: bool, misses: bool, false_alarms: bool) -> Iterator[str]:
    score = score_run(run)
    for claim in score.stale:
        if caught if claim.caught_by else misses:
            yield from describe_claim("CAUGHT" if claim.caught_by else "MISSED", claim)
    if false_alarms:
        for alarm in score.false_alarms:
            yield from describe_alarm("FALSE ALARM", alarm)
