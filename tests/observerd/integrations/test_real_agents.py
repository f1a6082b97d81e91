"""The real agents run the hook and offer the skill, and send their model nothing of either unasked."""

import json

import pytest

from tests.support import agent_rig
from tests.support.shop import SHOP

pytestmark = pytest.mark.optin

FOLDERS = {"claude": ".claude", "codex": ".codex", "gemini": ".gemini"}
# Stands for the user, who trusts a hook in Codex's own dialogue.
TRUST = {"claude": [], "codex": ["--dangerously-bypass-hook-trust"], "gemini": []}


@pytest.fixture
def repo(world, agent):
    (world.home / FOLDERS[agent]).mkdir()
    repo = world.repo(SHOP)
    repo.rename("src/cart.py", "src/basket.py")
    repo.run("setup", "--yes", "--no-service")
    return repo


def sent(ran):
    return json.dumps([request.body for request in ran.requests])


@pytest.mark.parametrize("agent", FOLDERS)
def test_the_hook_runs_and_the_model_hears_nothing(world, repo, agent):
    file = world.home / FOLDERS[agent] / ("hooks.json" if agent == "codex" else "settings.json")
    printed = world.root / "printed"
    file.write_text(file.read_text().replace('observerd hook"', f'observerd hook | tee -a {printed}"'))

    ran = agent_rig.ask(world, agent, repo.root, args=TRUST[agent])

    assert "1 stale claim" in json.loads(printed.read_text())["systemMessage"]
    assert ("stale claim" in sent(ran), "stale agent notes" in sent(ran)) == (False, False)


@pytest.mark.parametrize("agent", FOLDERS)
def test_the_user_can_invoke_the_skill(world, repo, agent):
    ran = agent_rig.ask(world, agent, repo.root, prompt="$observerd" if agent == "codex" else "/observerd")
    assert "review draft ID" in sent(ran)


@pytest.mark.parametrize("agent", FOLDERS)
def test_the_end_of_turn_check_reaches_the_agent_once(world, repo, agent):
    repo.run("config", "set", "agents.end_of_turn_check", "true")

    def delete_a_file(request):
        (repo.root / "src/prices.py").unlink(missing_ok=True)
        return "Done."

    ran = agent_rig.ask(world, agent, repo.root, args=TRUST[agent], respond=delete_a_file)
    told = ["makes these lines of the agent notes false" in json.dumps(one.body) for one in ran.requests]
    assert told[-2:] == [False, True]
