"""The arithmetic of the scorer, and negative controls on the public labels."""

from collections import Counter

import pytest

from tools.golden.cases import GOLDEN_SET, Case, Label, load_cases
from tools.golden.compare import comparison
from tools.golden.report import figures, listing
from tools.golden.runs import Alert, CaseRun, Output, RankedClaim, Run, Spend
from tools.installed import ToolError

PUBLIC = load_cases(GOLDEN_SET / "cases")
SMALL = Case(
    pin="",
    files=("n.md",),
    name="small",
    labels=(
        Label("n.md", 2, 3, "stale", "path", "a.py"),
        Label("n.md", 4, 4, "holds", "path", "b.py"),
        Label("n.md", 5, 5, "unverifiable", "status", "soon"),
        Label("n.md", 6, 6, "stale", "value", "PORT"),
    ),
)


def small_run(lines=(), level="stale", scores=(), spend=None, name="small"):
    alerts = [Alert("n.md", line, "some-rule", "gone", level) for line in lines]
    claims = [RankedClaim("n.md", line, line, score) for line, score in enumerate(scores, 1)]
    case = Case(SMALL.pin, SMALL.files, name=name, labels=SMALL.labels)
    notes = {"n.md": [f"text {number}" for number in range(1, 9)]}
    return Run("test", [CaseRun(case, notes, Output(alerts, claims, spend))])


def oracle(case, shift=0):
    stale = [label for label in case.labels if label.label == "stale"]
    return Output([Alert(label.file, label.line_start + shift, "oracle") for label in stale])


def total(outputs):
    runs = [CaseRun(case, {}, output) for case, output in zip(PUBLIC, outputs, strict=True)]
    return figures(Run("test", runs))["total"]


def test_the_public_labels_are_the_ones_that_the_readme_counts():
    counts = Counter(label.label for case in PUBLIC for label in case.labels)
    assert (len(PUBLIC), counts) == (20, {"stale": 189, "holds": 474, "unverifiable": 82})
    assert all(label.file in case.files for case in PUBLIC for label in case.labels)


def test_a_checker_that_knows_the_labels_is_perfect():
    found = total(map(oracle, PUBLIC))
    assert (found["recall"], found["precision"]) == (1, 1)


@pytest.mark.parametrize("shift", [-1, 1, 7])
def test_shifted_lines_lower_recall_and_precision(shift):
    found = total(oracle(case, shift) for case in PUBLIC)
    assert found["recall"] < 0.6
    assert found["precision"] < 0.6


def test_the_answers_of_another_case_earn_next_to_nothing():
    assert total(map(oracle, PUBLIC[1:] + PUBLIC[:1]))["recall"] < 0.05


@pytest.mark.parametrize(
    ("lines", "caught", "false_alarms"),
    [
        ([2], 1, 0),
        ([3], 1, 0),
        ([2, 3], 1, 0),
        ([1], 0, 1),
        ([4, 4], 0, 1),
        ([5], 0, 0),
        ([2, 4, 6, 99], 2, 2),
    ],
)
def test_alerts_count_by_the_line_on_which_they_start(lines, caught, false_alarms):
    found = figures(small_run(lines))["total"]
    assert (found["stale"], found["caught"], found["false_alarms"]) == (2, caught, false_alarms)


def test_a_suspect_neither_catches_nor_accuses():
    found = figures(small_run([2, 4], level="suspect"))["total"]
    assert (found["caught"], found["false_alarms"], found["precision"]) == (0, 0, None)


@pytest.mark.parametrize(
    ("scores", "in_top_third"),
    [
        ([0, 0, 9, 0, 0, 8], 2),
        ([9, 0, 0, 8, 0, 7], 0),
        ([0, 9, 0, 5, 0, 5], 1),
        ([1, 1, 1, 1, 1, 1], 0),
        ([], 0),
    ],
)
def test_a_tie_across_the_edge_of_the_top_third_earns_nothing(scores, in_top_third):
    assert figures(small_run(scores=scores))["total"]["top_third"] == in_top_third


def test_figures_are_split_by_kind_and_rule_and_averaged_by_case():
    spend = Spend(calls=2, input_tokens=400, cached_tokens=9000, output_tokens=50, usd=0.25)
    run = Run("test", small_run([1, 2, 4], spend=spend).cases + small_run([2, 6], name="other").cases)
    found = figures(run)
    by_kind = {kind: (row["caught"], row["false_alarms"]) for kind, row in found["kinds"].items()}
    assert by_kind == {"(no label)": (0, 1), "path": (2, 1), "value": (1, 0)}
    assert found["rules"] == {"some-rule": {"caught": 3, "false_alarms": 2}}
    assert found["mean_per_case"] == pytest.approx({"recall": 0.75, "precision": 2 / 3})
    assert found["spend"]["input_tokens_per_100_lines"] == 2500


def test_misses_and_false_alarms_are_listed_with_their_lines():
    listed = "\n".join(listing(small_run([2, 4]), caught=False, misses=True, false_alarms=True))
    assert "MISSED small n.md:6" in listed
    assert "FALSE ALARM small n.md:4" in listed
    assert ["text 2" in listed, "text 4" in listed, "text 6" in listed] == [False, True, True]


def test_a_comparison_names_each_claim_that_changed_and_no_other():
    before = Run("old", small_run([1, 2, 8]).cases + small_run(name="extra").cases)
    lines = list(comparison(before, small_run([4, 6, 8])))
    assert [line.split(" [")[0] for line in lines if "n.md:" in line] == [
        "LOST small n.md:2",
        "GAINED small n.md:6",
        "NEW FALSE ALARM small n.md:4",
        "FALSE ALARM GONE small n.md:1",
    ]
    assert "left out: extra" in lines[0]
    with pytest.raises(ToolError, match="no case in common"):
        list(comparison(small_run(), small_run(name="other")))
