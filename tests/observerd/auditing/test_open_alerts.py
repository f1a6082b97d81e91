import pytest
from msgspec.structs import replace

from observerd.auditing.open_alerts import open_alerts
from observerd.base import config
from signals.git.locate import project_of
from store import decisions
from store.decisions import Decision, Proposal
from store.records import Evidence
from tests.support.judge import Judge, Sweeper, probe

pytestmark = pytest.mark.usefixtures("in_process")

NOTE = "- Totals are in `src/cart.py`.\n"


@pytest.fixture
def repo(world):
    repo = world.repo({"CLAUDE.md": NOTE, "src/cart.py": "TOTAL = 1\n", "src/tax.py": "RATE = 2\n"})
    repo.commit({"src/cart.py": None})
    return repo


def test_one_cause_is_one_alert_with_its_places(repo):
    repo.commit({"src/cart.py": "", "AGENTS.md": NOTE + "- Rates are in `src/tax.py`.\n"})
    repo.commit({"src/cart.py": None, "src/tax.py": None})

    text = repo.run("audit", code=1).stdout

    cart, tax = sorted(text.split("stale[path-deleted]")[1:])
    assert (cart.count("-->"), cart.count("= since"), cart.count("= id"), tax.count("-->")) == (2, 1, 2, 1)
    assert len(repo.alerts()) == 3


@pytest.mark.parametrize(
    "differences",
    [
        {"level": "suspect", "message": "Other words.", "fix": "Another fix.", "evidence": (Evidence("/a"),)},
        {"id": "other", "rule": "path-renamed"},
        {"broke_in": None},
    ],
)
def test_a_rejection_of_another_release_holds_for_the_same_cause(db, repo, differences):
    repo.alerts()
    [alert] = open_alerts(db, project_of(repo.root).id, config.load())
    old = replace(alert, **differences)
    proposal = Proposal(id=old.id, project_id=old.project_id, action="supersede", alert=old)
    decisions.intend(
        db, Decision(id="d", project_id=old.project_id, kind="reject", at=1, proposals=(proposal,))
    )
    decisions.conclude(db, "d", "done")
    assert repo.alerts() == []

    repo.commit({"src/cart.py": ""})
    repo.commit({"src/cart.py": None})
    assert len(repo.alerts()) == (old.broke_in is not None)


@pytest.mark.parametrize(("pattern", "level"), [(r"cart\.py|RATE", "suspect"), ("RATE", "stale")])
def test_holds_lowers_stale_only_with_a_probe_of_the_very_thing(db, repo, model, pattern, level):
    model.respond = Judge(probe("grep", pattern))
    Sweeper(db, repo).sweep()

    [alert] = repo.alerts()
    assert (alert["level"], "disagrees" in alert["remarks"][0]) == (level, True)
