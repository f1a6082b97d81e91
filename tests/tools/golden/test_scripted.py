"""The scripted histories, and the floor that observerd must hold on them."""

import pytest

from tools.golden.cases import GOLDEN_SET, load_cases
from tools.golden.product import Product
from tools.golden.report import listing
from tools.golden.runs import Run, run_cases
from tools.golden.scoring import score_run
from tools.golden.scripted import build_cases
from tools.installed import ToolError

SCRIPTS = GOLDEN_SET / "scripted"
CAUGHT_FLOOR = 38  # Raise it when the rules catch more.


def stale_kinds(cases):
    return {label.kind for case in cases for label in case.labels if label.label == "stale"}


def test_the_rules_hold_their_floor_without_a_false_alarm(tmp_path):
    run = Run("observerd", run_cases(Product(), build_cases(SCRIPTS, tmp_path), tmp_path))
    score = score_run(run)
    details = "\n".join(listing(run, caught=False, misses=True, false_alarms=True))

    assert [each.error for each in run.cases if each.error] == []
    assert not score.false_alarms, details
    assert score.caught >= CAUGHT_FLOOR, details


def test_the_histories_hold_every_kind_of_rot_in_the_public_cases(tmp_path):
    assert stale_kinds(build_cases(SCRIPTS, tmp_path)) == stale_kinds(load_cases(GOLDEN_SET / "cases"))


def test_a_script_gives_the_same_commits_every_time(tmp_path):
    assert build_cases(SCRIPTS, tmp_path / "a", ["beacon"]) == build_cases(
        SCRIPTS, tmp_path / "b", ["beacon"]
    )


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('at = "morse.go"', 'at = "go"', "lines of the notes, not one"),
        ('"release:", "ship:"', '"absent:", "ship:"', "justfile does not contain"),
        ("delete =", "remove =", "unknown field"),
    ],
)
def test_a_faulty_script_is_refused_by_name(tmp_path, old, new, complaint):
    (tmp_path / "faulty.toml").write_text((SCRIPTS / "go-beacon.toml").read_text().replace(old, new))
    with pytest.raises(ToolError, match=rf"faulty\.toml .*{complaint}"):
        build_cases(tmp_path, tmp_path / "built")
