"""The scripted histories, and the floor that observerd must hold on them."""

import pytest

from tools.golden.cases import GOLDEN_SET, load_cases
from tools.golden.scripted import build_cases
from tools.installed import ToolError

SCRIPTS = GOLDEN_SET / "scripted"


def stale_kinds(cases):
    return {label.kind for case in cases for label in case.labels if label.label == "stale"}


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
