"""Matching alerts to labels, the figures, and taking answers in."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.installed import ToolError
from tools.precision.labels import Label, Labels, load_labels, read_answers, store
from tools.precision.repositories import DATA, PARTS, Repository, load_repositories
from tools.precision.runs import Alert, Audit, Run
from tools.precision.scoring import interval, kept_and_lost, outcome, tables


def alert(subject="src/cart.py", line=1, level="stale", repo="dev/shop", file="CLAUDE.md"):
    return Alert("some-rule", level, "", file, line, subject, repo=repo)


def label(subject="src/cart.py", line=1, verdict="right", repo="dev/shop"):
    return Label(repo, "CLAUDE.md", line, subject, "false", "another-rule", verdict, "why")


def run_of(*alerts, pin="abc"):
    return Run("tune", [Audit(Repository("dev/shop", pin, "tune"), list(alerts), 0)])


def row(level, run, labels):
    return next(line.split() for line in tables(run, Labels(labels)) if line.startswith(level))


@pytest.fixture
def data(tmp_path):
    (tmp_path / "repositories.jsonl").touch()
    return tmp_path


@pytest.mark.parametrize(
    ("labelled", "reported", "expected"),
    [
        ("src/cart.py", "cart.py", "right"),
        ("models/", "./internal/models", "right"),
        ("test:unit", "pnpm test:unit", "right"),
        ("React 18", "React", "right"),
        ("total", "Cart.total()", "right"),
        ("src/cart.py", "src/", "unlabelled"),
        ("src/cart.py", "lib/cart.py", "unlabelled"),
        ("test:unit", "unit", "unlabelled"),
        ("run-api", "api", "unlabelled"),
        ("src/cart.py", "", "unlabelled"),
    ],
)
def test_a_label_follows_a_reworded_subject_and_no_other(labelled, reported, expected):
    assert outcome(alert(reported), Labels([label(labelled)])) == expected


@pytest.mark.parametrize(
    "moved", [alert(line=2), alert(repo="dev/other"), alert(file="AGENTS.md"), alert(level="hygiene")]
)
def test_a_label_answers_for_one_place_and_question(moved):
    assert outcome(moved, Labels([label()])) == "unlabelled"


def test_labels_that_disagree_answer_only_for_their_own_subject():
    labels = Labels([label("a/cart.py"), label("b/cart.py", verdict="wrong")])
    assert outcome(alert("cart.py"), labels) == "unlabelled"
    assert outcome(alert("b/cart.py"), labels) == "wrong"


def test_arguable_is_not_right_and_repeats_count_once():
    labels = [label(), label(line=2), label(line=3, verdict="arguable"), label(repo="b/b", verdict="wrong")]
    run = run_of(alert(), alert(), alert(line=2), alert(line=3), alert(line=4), alert(repo="b/b"))
    cells = row("stale", run, labels)
    assert cells[1:8] == ["5", "5", "2", "1", "1", "1", "50.0%"]
    assert cells[-3:] == ["33.3%", "of", "2"]


def test_labels_outside_the_sample_do_not_raise_the_suspects_figure():
    run = run_of(*(alert(line=line, level="suspect") for line in range(200)))
    drawn = {each.line_start for each in run.sample("suspect")}
    labels = [label(line=line, verdict="wrong" if line in drawn else "right") for line in range(200)]
    assert row("suspect", run, labels)[1:8] == ["200", "60", "0", "0", "60", "0", "0.0%"]


def test_the_interval_widens_when_errors_cluster_and_never_closes():
    spread = interval([[True] * 9 + [False]] * 10)
    clustered = interval([[True] * 10] * 9 + [[False] * 10])
    assert spread == pytest.approx((0.826, 0.945), abs=0.001)
    assert clustered[0] < 0.75
    assert interval([[True] * 10])[0] == pytest.approx(0.722, abs=0.001)


def test_a_right_alert_that_is_lowered_or_dropped_is_lost():
    labels = Labels([label(), label(line=2), label(line=3), label(line=4, verdict="wrong")])
    earlier = run_of(*(alert(line=line) for line in (1, 2, 3, 4)))
    kept, lost = kept_and_lost(run_of(alert("cart.py"), alert(line=2, level="suspect")), earlier, labels)
    assert (kept, lost) == ([alert()], [alert(line=2), alert(line=3)])
    with pytest.raises(ToolError, match="different repositories"):
        kept_and_lost(run_of(pin="other"), earlier, labels)


@pytest.mark.parametrize("bad", ["ID right", "ID maybe why", "ID,nothing right why", "ID right " + "x" * 201])
def test_a_bad_answer_is_refused_with_its_line(bad):
    lines = [f"{alert().id} right why", bad.replace("ID", alert().id)]
    with pytest.raises(ToolError, match="Line 2"):
        read_answers(lines, run_of(alert()))


@pytest.mark.parametrize("phrase", ["Never push to the main branch", "Never push…"])
def test_a_phrase_of_the_note_is_not_stored(phrase):
    [stored] = read_answers([f"{alert(phrase).id} wrong why"], run_of(alert(phrase)))
    assert "push" not in stored.subject
    assert outcome(alert(phrase), Labels([stored])) == "wrong"


def test_a_label_is_overruled_only_on_request(data):
    store([label()], data, "tune")
    with pytest.raises(ToolError, match="already labelled right"):
        store([label(line=2), label(verdict="wrong")], data, "tune")
    assert load_labels(data, "tune") == [label()]
    store([label(verdict="wrong")], data, "tune", replace=True)
    assert load_labels(data, "tune") == [label(verdict="wrong")]


def test_labellers_at_once_lose_nothing(data):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda line: store([label(line=line)], data, "tune"), range(64)))
    assert len(load_labels(data, "tune")) == 64


def test_the_owner_of_a_held_out_repository_has_no_other_repository_or_case():
    repositories = load_repositories(DATA)
    owners = Counter(each.repo.split("/")[0].lower() for each in repositories)
    owners.update(case.stem.split("+")[0].lower() for case in (DATA.parent / "cases").iterdir())
    held_out = [each.repo for each in repositories if each.part != "tune"]
    assert [repo for repo in held_out if owners[repo.split("/")[0].lower()] > 1] == []


@pytest.mark.parametrize("part", PARTS)
def test_the_committed_labels_lie_in_their_repositorys_part(part):
    names = {each.repo for each in load_repositories(DATA) if each.part == part}
    assert {each.repo for each in load_labels(DATA, part)} <= names
