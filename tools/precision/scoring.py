"""How many of a run's alerts are right, and how sure that figure is."""

import math
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tools.installed import ToolError
from tools.precision.labels import VERDICTS, Labels
from tools.precision.runs import LEVELS, Alert, Run

OUTCOMES = (*VERDICTS, "unlabelled")
RESAMPLES = 1000
Z_95 = 1.96


def outcome(alert: Alert, labels: Labels) -> str:
    label = labels.find(alert)
    return label.label if label else "unlabelled"


def tables(run: Run, labels: Labels) -> Iterator[str]:
    """Lesser levels are scored on their sample alone: their other labels were not drawn at random."""
    heads = ["Alerts", "Scored", *map(str.capitalize, OUTCOMES), "Precision", "95% interval"]
    rows = [["Level and rule", *heads, "Mean per repository"]]
    for level in LEVELS:
        alerts, sample = run.alerts(level), run.sample(level)
        rows.append([level, str(len(alerts)), *_figures(sample, labels)])
        for rule, count in sorted(Counter(alert.rule for alert in alerts).items()):
            scored = [alert for alert in sample if alert.rule == rule]
            rows.append([f"  {rule}", str(count), *_figures(scored, labels)])
        kinds = Counter(alert.kind for alert in alerts)
        for kind in sorted(kinds) if len(kinds) > 1 else ():
            scored = [alert for alert in sample if alert.kind == kind]
            rows.append([f"  in: {kind}", str(kinds[kind]), *_figures(scored, labels)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    failed = sum(bool(audit.error) for audit in run.audits)
    seconds = sum(audit.seconds for audit in run.audits)
    yield f"{run.part}: {len(run.audits)} repositories, {failed} failed, {seconds:.0f} s"


def _figures(alerts: Sequence[Alert], labels: Labels) -> list[str]:
    counts = Counter(outcome(alert, labels) for alert in alerts)
    cells = [str(len(alerts)), *(str(counts[name]) for name in OUTCOMES)]
    by_repository: dict[str, list[bool]] = defaultdict(list)
    for alert in alerts:
        if label := labels.find(alert):
            by_repository[alert.repo].append(label.label == "right")
    groups = list(by_repository.values())
    if not groups:
        return [*cells, "-", "-", "-"]
    low, high = interval(groups)
    mean = statistics.mean(_precision([group]) for group in groups)
    return [*cells, f"{_precision(groups):.1%}", f"{low:.0%} to {high:.0%}", f"{mean:.1%} of {len(groups)}"]


def _precision(groups: Sequence[Sequence[bool]]) -> float:
    return sum(map(sum, groups)) / sum(map(len, groups))


def interval(groups: Sequence[Sequence[bool]]) -> tuple[float, float]:
    """The outer ends of Wilson's interval and of a bootstrap over repositories.

    Alerts of one repository share causes, which Wilson ignores; the bootstrap has no width if all are right.
    """
    count, share = sum(map(len, groups)), _precision(groups)
    centre = (share * count + Z_95**2 / 2) / (count + Z_95**2)
    reach = Z_95 * math.sqrt(count * share * (1 - share) + Z_95**2 / 4) / (count + Z_95**2)
    chance = random.Random(0)
    resampled = [_precision(chance.choices(groups, k=len(groups))) for _ in range(RESAMPLES)]
    low, *_, high = statistics.quantiles(resampled, n=40)
    return max(0.0, min(low, centre - reach)), max(high, centre + reach)


def kept_and_lost(run: Run, earlier: Run, labels: Labels) -> tuple[list[Alert], list[Alert]]:
    """The earlier run's right `stale` alerts: those that are still `stale`, and those that are not."""
    if {audit.repository for audit in run.audits} != {audit.repository for audit in earlier.audits}:
        raise ToolError("The two runs cover different repositories or pins. Run both on the same part.")
    still_stale = {labels.find(alert) for alert in run.alerts("stale")}
    right = [alert for alert in earlier.alerts("stale") if outcome(alert, labels) == "right"]
    kept = [alert for alert in right if labels.find(alert) in still_stale]
    lost = [alert for alert in right if labels.find(alert) not in still_stale]
    return kept, lost


def describe(alert: Alert, labels: Labels) -> str:
    label = labels.find(alert)
    known = f"{label.label}: {label.reason}" if label else "unlabelled"
    place = f"{alert.repo} {alert.file}:{alert.line_start}"
    return f"{alert.id} {place} {alert.level} {alert.rule}: {alert.message} [{known}]"
