import json

import pytest

from observerd.daemon import heartbeat
from observerd.integrations import waiting
from tests.support.shop import NOTE, SHOP
from tests.support.transcripts import Claude
from tests.support.world import OBSERVERD


def hook(repo, event, session="one", **more):
    given = {"hook_event_name": event, "session_id": session, "cwd": str(repo.root), **more}
    done = repo.world.run("hook", stdin=json.dumps(given))
    assert done.stderr == ""
    return json.loads(done.stdout or "null")


def test_the_notice_counts_this_projects_stale_claims_and_lessons(world):
    repo, other = world.repo(SHOP), world.repo(SHOP, name="other")
    assert hook(repo, "SessionStart") is None
    assert not world.state.exists()

    repo.rename("src/cart.py", "src/basket.py")
    Claude(world, repo.root).turn("From now on, never use floats for money.", answer="Understood.")
    repo.run("observe")
    repo.alerts()
    other.alerts()

    line = "observerd: 1 stale claim and 1 new lesson (observerd review)"
    assert hook(repo, "SessionStart", source="startup") == {"systemMessage": line}
    assert repo.run("status", "--short").stdout == world.run("status", "--short").stdout == line + "\n"
    assert hook(other, "SessionStart") is None
    assert other.run("status", "--short").stdout == ""
    assert hook(repo, "SessionStart", source="compact") is None
    assert hook(repo, "UserPromptSubmit") is None


def test_a_stalled_daemon_is_named(world, db, monkeypatch):
    with heartbeat.sole_daemon() as beating:
        beating.beat()
        assert waiting.waiting_line(None) == ""
        monkeypatch.setattr(waiting, "STALLED_AFTER", -1)
        assert "stalled" in waiting.waiting_line(None)


@pytest.mark.parametrize("given", ["", "[", "[]", '{"hook_event_name": "SessionStart", "cwd": 3}'])
def test_it_exits_0_in_silence_whatever_it_is_given(world, given):
    done = world.run("hook", stdin=given)
    assert (done.stdout, done.stderr) == ("", "")


def test_it_exits_0_with_a_damaged_store_and_settings(world):
    repo = world.repo(SHOP)
    world.configure("[model")
    (world.state / "store.db").write_bytes(b"junk" * 9_000)
    assert (hook(repo, "SessionStart"), hook(repo, "Stop")) == (None, None)


@pytest.mark.parametrize("event", ["Stop", "AfterAgent"])
def test_the_end_of_turn_check_tells_of_the_sessions_own_change_once_and_only_if_asked(world, event):
    repo = world.repo(SHOP)
    repo.write({"src/prices.py": None})
    assert hook(repo, event) is None

    world.configure("[agents]\nend_of_turn_check = true\n")
    hook(repo, "SessionStart")
    assert hook(repo, event) is None

    repo.write({"src/cart.py": None})
    assert hook(repo, event, stop_hook_active=True) is None
    reply = hook(repo, event)
    assert reply["decision"] == "block"
    assert ("CLAUDE.md:3" in reply["reason"], "prices" in reply["reason"]) == (True, False)
    assert hook(repo, event) is None
    assert (repo.root / "CLAUDE.md").read_text() == NOTE


def test_the_end_of_turn_check_names_places_and_a_command_that_work_from_the_agents_folder(world):
    repo = world.repo(SHOP)
    world.configure("[agents]\nend_of_turn_check = true\n")
    world.env["PATH"] = "/usr/bin:/bin"
    repo.write({"src/cart.py": None})
    reason = hook(repo, "Stop", cwd=str(repo.root / "src"))["reason"]
    assert "- ../CLAUDE.md:3 " in reason
    assert f"`{OBSERVERD} audit --worktree`" in reason


def test_the_notice_comes_even_if_the_uncommitted_change_cannot_be_read(world):
    repo = world.repo(SHOP)
    repo.rename("src/cart.py", "src/basket.py")
    repo.alerts()
    world.configure("[agents]\nend_of_turn_check = true\n")
    (repo.root / ".git/index").write_bytes(b"junk")
    assert "1 stale claim" in hook(repo, "SessionStart")["systemMessage"]
