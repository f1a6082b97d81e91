"""Agreement between a run and a label file. Errors are counted beside every rate, never inside it."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Any

from observerd.extras.diagnose.agreement.inputs import RIGHT, Answer

Pair = tuple[str, str]  # the label file's class, then the run's
STAGES = {"1": "1 extraction", "2": "2 update", "3": "3 retrieval", "4": "4 reasoning"}


def stage(label: str) -> str:
    return STAGES.get(label[0], RIGHT)


def compare(run: Mapping[str, Answer], labels: Mapping[str, list[str]]) -> dict[str, Any]:
    shared = {record: answer for record, answer in run.items() if record in labels}
    return {
        "records": len(shared),
        "errors": sum(answer.label is None for answer in shared.values()),
        "without_a_label": len(run) - len(shared),
        "not_in_the_run": len(labels) - len(shared),
        "stage": _level(shared, labels, stage),
        "label": _level(shared, labels, str),
    }


def _level(
    run: Mapping[str, Answer], labels: Mapping[str, list[str]], classify: Callable[[str], str]
) -> dict[str, Any]:
    pairs: list[Pair] = []
    failed: Counter[str] = Counter()
    for record, answer in run.items():
        accepted = [classify(label) for label in labels[record]]
        if answer.label is None:
            failed[accepted[0]] += 1
        else:
            given = classify(answer.label)
            pairs.append((given if given in accepted else accepted[0], given))
    wanted, given_counts = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    classes = sorted({*wanted, *given_counts, *failed}, key=lambda name: (name != RIGHT, name))
    cells = Counter(pairs)
    agreed = sum(cells[name, name] for name in classes)
    commonest, its_count = wanted.most_common(1)[0] if pairs else (None, 0)
    return {
        **_rate(agreed, len(pairs), failed.total()),
        "interval_95": wilson(agreed, len(pairs)),
        "rate_with_errors_as_misses": _ratio(agreed, len(run)),
        "kappa": kappa(pairs),
        "most_common": {"class": commonest, **_rate(its_count, len(pairs), failed.total())},
        "by_class": {name: _rate(cells[name, name], wanted[name], failed[name]) for name in classes},
        "classes": classes,
        "distribution": {
            "labels": {name: wanted[name] for name in classes},
            "run": {name: given_counts[name] for name in classes},
        },
        "confusion": [[cells[row, column] for column in classes] for row in classes],
        "votes": _consistency(list(run.values()), classify),
    }


def _consistency(answers: Sequence[Answer], classify: Callable[[str], str]) -> dict[str, Any]:
    ballots = [list(map(classify, answer.votes)) for answer in answers if len(answer.votes) > 1]
    pairs = [first == second for votes in ballots for first, second in combinations(votes, 2)]
    splits = Counter("-".join(str(n) for _, n in Counter(votes).most_common()) for votes in ballots)
    return {
        "records": len(ballots),
        "unanimous": _ratio(sum(len(set(votes)) == 1 for votes in ballots), len(ballots)),
        "pairwise": _ratio(sum(pairs), len(pairs)),
        "splits": dict(sorted(splits.items(), reverse=True)),
        "failed_votes": sum(answer.failed_votes for answer in answers),
    }


def kappa(pairs: Sequence[Pair]) -> float | None:
    """Cohen's kappa. None where chance alone would agree every time."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(count * second[name] for name, count in first.items())
    total = len(pairs)
    return _ratio(total * sum(a == b for a, b in pairs) - by_chance, total * total - by_chance)


def wilson(agreed: int, total: int, z: float = 1.96) -> tuple[float, float] | None:
    if not total:
        return None
    centre = agreed + z * z / 2
    spread = z * math.sqrt(agreed * (total - agreed) / total + z * z / 4)
    return round((centre - spread) / (total + z * z), 4), round((centre + spread) / (total + z * z), 4)


def _rate(agreed: int, total: int, errors: int) -> dict[str, Any]:
    return {"agreed": agreed, "of": total, "rate": _ratio(agreed, total), "errors": errors}


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
