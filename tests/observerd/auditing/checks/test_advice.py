import json
import re

import pytest

from observerd.auditing.checks import advice
from observerd.auditing.project import audit_project
from observerd.base import config, models
from signals.git.locate import project_of
from store import alerts

pytestmark = pytest.mark.usefixtures("in_process")

NOTE = """\
- Currently halfway through the login form.
- Never deploy on Fridays: it failed once.
- The cache warms up slowly.
- The zqlint program is installed, and so is git.
- Settings live in the conf folder, and samples in the demo folder.
"""


def remarks(*found):
    """Answers with a remark on each statement that holds the given words."""

    def respond(request):
        numbered = re.findall(r"(?m)^(\d+)\. (.*)", request.text)
        return {
            "remarks": [
                {"statement": int(number), "kind": kind, "name": name, "reason": "Because."}
                for words, kind, name in found
                for number, text in numbered
                if words in text
            ]
        }

    return respond


@pytest.fixture
def advise(world, db, model):
    repo = world.repo({"CLAUDE.md": NOTE, "app/conf/a.toml": ""})

    def run():
        project, settings = project_of(repo.root), config.load()
        claim_sets = audit_project(db, project, settings).claim_sets
        problems = advice.advise(db, claim_sets, models.for_run(db, settings, "anthropic", None, None, False))
        return [alert for alert in alerts.raised(db, project.id) if alert.origin == "advice"], problems

    run.repo = repo
    return run


def test_advice_is_marked_and_checked_and_proposes_nothing(model, advise):
    model.respond = remarks(
        ("halfway", "transient", ""),
        ("Fridays", "overgeneralized", ""),
        ("warms", "overgeneralized", ""),  # it is no rule
        ("warms", "path", "invented.py"),  # not the note's own words
        *(("zqlint", "program", name) for name in ("zqlint", "git")),
        *(("Settings", "path", name) for name in ("conf", "demo")),
    )
    raised, _ = advise()
    assert sorted((alert.line_start, alert.rule, alert.subject) for alert in raised) == [
        (1, "junk", "transient"),
        (2, "overgeneralized", "rule"),
        (4, "not-found", "zqlint"),
        (5, "not-found", "demo"),
    ]
    assert {(alert.level, alert.judged_by, alert.action) for alert in raised} == {("hygiene", "model", None)}


def test_an_answer_is_bought_once_and_its_lookup_is_made_again(model, advise):
    model.respond = remarks(("Settings", "path", "demo"))
    assert len(advise()[0]) == 1
    advise.repo.commit({"demo/a.txt": ""})
    assert advise() == ([], [])
    assert len(model.requests) == 1


def test_a_bad_reply_is_a_problem_and_is_asked_again(model, advise):
    model.reply("Looks fine to me.")
    model.respond = remarks(("halfway", "transient", ""))
    raised, [problem] = advise()
    assert (raised, "CLAUDE.md" in problem.message) == ([], True)
    assert len(advise()[0]) == 1


def test_an_export_gets_advice_within_the_cap_or_not_at_all(world, model):
    path = world.root / "export.json"
    path.write_text(json.dumps([{"id": "a", "memory": "ok thanks"}, {"id": "b", "memory": "Plays chess"}]))
    model.respond = remarks(("thanks", "noise", ""))
    flags = ("--backend", "anthropic", "--advice")
    assert "no call was made" in world.run("audit", path, *flags, "--max-calls", "0", code=2).stderr
    assert model.requests == []
    report = world.json("audit", path, *flags)
    assert [(alert["entry_id"], alert["rule"]) for alert in report["alerts"]] == [("a", "junk")]
    assert [entry["action"] for entry in report["entries"]] == ["review", "keep"]
