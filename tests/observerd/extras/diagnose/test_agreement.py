import json

import pytest

from observerd.extras.diagnose.agreement.inputs import Answer, read_labels, read_run
from observerd.extras.diagnose.agreement.measures import compare, kappa, wilson
from store.errors import UserError
from tests.support.memeval import OTHER, always, record, save

pytestmark = pytest.mark.usefixtures("in_process")


def label_file(world, labels):
    path = world.root / "labels.json"
    path.write_text(json.dumps({record_id: {"labels": given} for record_id, given in labels.items()}))
    return path


def test_kappa_and_the_interval_match_figures_worked_out_on_paper():
    pairs = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert kappa(pairs) == 0.4
    assert kappa([("y", "y")] * 3) is None
    assert wilson(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)


def test_an_error_is_neither_a_right_answer_nor_hidden():
    run = {
        "a": Answer("right"),
        "b": Answer(None),
        "c": Answer("4.1"),
        "d": Answer("1.1"),
        "x": Answer("1.1"),
    }
    labels = {"a": ["right"], "b": ["right"], "c": ["4.3"], "d": ["3.1"], "y": ["1.1"]}
    report = compare(run, labels)
    stage = report["stage"]
    assert (stage["agreed"], stage["of"], stage["errors"], stage["rate_with_errors_as_misses"]) == (
        2,
        3,
        1,
        0.5,
    )
    assert report["label"]["agreed"] == 1
    assert stage["by_class"]["right"] == {"agreed": 1, "of": 1, "rate": 1.0, "errors": 1}
    assert stage["classes"] == ["right", "1 extraction", "3 retrieval", "4 reasoning"]
    assert stage["confusion"] == [[1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    assert (report["without_a_label"], report["not_in_the_run"]) == (1, 1)


def test_votes_that_split_on_the_label_may_agree_on_the_stage():
    run = {"a": Answer("4.1", ("4.1", "4.1", "4.2")), "b": Answer("1.1", ("1.1", "1.1"), failed_votes=1)}
    report = compare(run, {"a": ["4.1"], "b": ["1.1"]})
    assert report["stage"]["votes"]["unanimous"] == 1
    expected = {
        "records": 2,
        "unanimous": 0.5,
        "pairwise": 0.5,
        "splits": {"2-1": 1, "2": 1},
        "failed_votes": 1,
    }
    assert report["label"]["votes"] == expected


def test_a_real_run_is_compared_and_plotted(world):
    records = save(world.root / "a.json", record(), record(retrieved=[OTHER]), record(response="Biscuit"))
    output = world.root / "run.json"
    output.write_text(world.run("diagnose", records, "--output", "run", "--format", "json").stdout)
    assert read_run(output) == read_run(world.home / "run")
    labels = label_file(world, {"7_0": ["4.2"], "7_1": ["1.1"], "7_2": []})
    report = world.json("diagnose", "run", "--labels", labels, "--plots", world.root / "plots")
    assert (report["stage"]["agreed"], report["label"]["agreed"]) == (2, 1)
    assert [path.read_bytes()[1:4] for path in (world.root / "plots").iterdir()] == [b"PNG"] * 4


def test_a_row_shows_the_errors_of_its_own_stage(world, model):
    records = save(world.root / "a.json", *(record(response=name) for name in ("Pickle", "Olive", "Caper")))
    model.respond = lambda request: "no idea" if "Olive" in request.text else always("4.1")(request)
    summary = world.run("diagnose", records, "--backend", "anthropic", "--output", "run").stdout
    assert ["reasoning", "2", "100%"] in [line.split() for line in summary.splitlines()]

    labels = label_file(world, {"7_0": ["4.1"], "7_1": ["3.1"], "7_2": ["4.2"]})
    table = world.run("diagnose", "run", "--labels", labels).stdout

    assert [" ".join(line.split()) for line in table.splitlines()[1:3]] == [
        "3 retrieval 0 of 0 1 error",
        "4 reasoning 2 of 2 0 errors",
    ]


def test_plots_name_the_extra_that_they_need(world, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert "`plots` extra" in world.run("diagnose", "run", "--labels", "x", "--plots", "p", code=2).stderr


def test_a_label_that_is_not_one_is_named(world):
    with pytest.raises(UserError, match="record 0_1"):
        read_labels(label_file(world, {"0_0": ["1.1"], "0_1": ["extraction"]}))
