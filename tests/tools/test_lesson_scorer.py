import json

import pytest

from tests.support.transcripts import Claude
from tools.installed import ToolError
from tools.lessons import __main__ as lessons
from tools.lessons.conversations import BRANCH, draw
from tools.lessons.observing import observe
from tools.lessons.scoring import score

LABELS = [
    {"id": "a", "project": "p", "worth": "must", "noted": False},
    {"id": "b", "project": "p", "worth": "must", "noted": True},
    {"id": "c", "project": "p", "worth": "nice", "noted": False},
]
GOOD = {"id": "1", "project": "p", "worth_keeping": True, "states": ["a"], "repeats": None}


def test_each_fault_of_an_observer_misses_a_target():
    assert score(LABELS, [GOOD]).meets_targets
    for graded in (
        [],
        [GOOD | {"states": ["c"]}],
        [GOOD, GOOD | {"repeats": "1"}],
        [GOOD, GOOD | {"worth_keeping": False}],
    ):
        assert not score(LABELS, graded).meets_targets


@pytest.mark.parametrize("finding", [{"id": "1", "project": "p"}, GOOD | {"states": ["other"]}])
def test_findings_that_were_not_graded_against_these_labels_are_refused(finding):
    with pytest.raises(ToolError):
        score(LABELS, [finding])


def test_the_halves_share_no_conversation_and_each_label_lies_in_its_own():
    drawn = lessons._rows(lessons.LESSONS / "conversations.jsonl")
    halves = {row["session"]: row["half"] for row in drawn}
    assert len(halves) == len(drawn)
    for half in ("tune", "test"):
        labels = lessons._rows(lessons.LESSONS / f"labels-{half}.jsonl")
        assert {halves[place["session"]] for label in labels for place in label["places"]} == {half}


def test_a_conversation_is_drawn_from_its_branch_and_observed_in_a_fresh_clone(world):
    repo = world.repo({"a.py": ""}, "own+name")
    chat = Claude(world, "/Users/someone/shop").turn("Hello.").turn("Never use tabs.")
    repo.git("switch", "-qc", BRANCH)
    about = json.dumps({"session_id": "s1"})
    without_line_end = chat.path.read_text().rstrip()  # as the branch holds many
    repo.commit({"0/full.jsonl": without_line_end, "0/metadata.json": about})
    repo.git("switch", "-q", "-")

    [conversation] = draw(repo.root.parent, "own/name", 10)
    report, [finding] = observe(repo.root.parent, [conversation], None)

    assert not list(draw(repo.root.parent, "own/name", 10, used=[conversation]))
    assert conversation.turns == report["turns"] == 2
    assert (finding["text"], finding["session"], finding["line"]) == ("Never use tabs.", "s1", 4)
