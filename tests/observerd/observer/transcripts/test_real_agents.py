import json

import pytest

from tests.support import agent_rig
from tests.support.model_server import ToolUse

pytestmark = pytest.mark.optin


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_what_a_real_agent_writes_is_read_with_no_unknown_record(world, agent):
    repo = world.repo({"README.md": "Shop\n"})
    agent_rig.ask(world, agent, repo.root, "From now on, write prices in cents.")

    observed = world.json("observe")

    assert (observed["turns"], observed["unknown_records"], observed["problems"]) == (1, {}, [])
    [finding] = world.json("findings")["findings"]
    assert (finding["text"], finding["agent"], finding["project"]) == (
        "Write prices in cents.",
        agent,
        str(repo.root),
    )


def test_a_note_that_misleads_the_real_claude_code_is_reported(world):
    repo = world.repo({"CLAUDE.md": "- Check your work with `./check.sh`.\n"})

    def respond(request):
        tried = "tool_result" in json.dumps(request.body["messages"])
        return "It is gone." if tried else ToolUse("Bash", {"command": "./check.sh"})

    agent_rig.ask(world, "claude", repo.root, "Check.", args=("--allowedTools", "Bash"), respond=respond)
    repo.run("observe")

    assert "misled an agent" in str(repo.alerts("--all"))
