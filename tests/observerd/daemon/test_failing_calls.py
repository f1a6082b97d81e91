"""`status` says when the daemon's model calls keep failing."""

import pytest

from adjudicator import budget
from tests.support.judge import Judge, probe
from tests.support.model_server import Failure

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def repo(world, monkeypatch):
    monkeypatch.setattr(budget, "FIRST_PAUSE", 0)
    repo = world.repo({"CLAUDE.md": "- A failed job is retried three times.\n", "jobs.py": "RETRIES = 3\n"})
    world.configure(f'[model]\nbackend = "anthropic"\n[projects]\nallowed = ["{repo.root}"]')
    return repo


def failures_after_a_pass(repo):
    repo.run("run", "--once")
    return repo.json("status")["model_failures"]


@pytest.mark.parametrize(("reply", "cause"), [(Failure(401), "HTTP 401"), ("Sure!", "no JSON")])
def test_a_second_failure_in_a_row_is_told_until_a_call_succeeds(repo, model, reply, cause):
    model.reply(reply, reply)
    model.respond = Judge(probe("grep", "RETRIES"))
    failures_after_a_pass(repo)

    failures = failures_after_a_pass(repo)

    assert (failures["count"], cause in failures["message"]) == (2, True)
    assert "failing: 2 tries in a row" in repo.run("status").stdout
    repo.commit({"CLAUDE.md": "- Retries are limited.\n"})
    assert failures_after_a_pass(repo) is None


def test_a_missing_key_is_told_until_the_project_is_no_longer_allowed(repo):
    failures_after_a_pass(repo)
    assert "no API key" in failures_after_a_pass(repo)["message"]
    repo.run("config", "revoke")
    assert failures_after_a_pass(repo) is None


def test_one_failure_and_a_reached_cap_are_not_told_as_failing(world, repo, model):
    world.run("config", "set", "model.daily_calls", "1")
    model.reply(Failure(401))
    for _ in range(3):
        assert failures_after_a_pass(repo) is None
