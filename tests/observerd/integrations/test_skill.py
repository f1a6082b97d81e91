import json
import re
import subprocess

from tests.support.shop import SHOP

NOTE = "- Never store money as a float, as `src/prices.py` explains.\n"


def test_an_agent_that_follows_the_skill_turns_a_rewrite_into_a_draft(world):
    (world.home / ".claude").mkdir()
    repo = world.repo(SHOP | {"CLAUDE.md": NOTE})
    repo.run("setup", "--yes", "--no-service")
    repo.commit({"src/prices.py": None})
    skill = (world.home / ".claude/skills/observerd/SKILL.md").read_text()
    audit, listing, draft = re.findall(r"^ +(\S*observerd .*)", skill, re.MULTILINE)

    def shell(line):
        return subprocess.run(
            line, shell=True, cwd=repo.root, env=world.env, capture_output=True, check=True
        ).stdout

    shell(audit)
    [item] = json.loads(shell(listing))["items"]
    assert item["action"] == "rewrite"
    shell(draft.replace("ID", item["id"]).replace("TEXT", "Never store money as a float."))

    assert [one["fix"] for one in json.loads(shell(listing))["items"]] == ["Never store money as a float."]
    assert (repo.root / "CLAUDE.md").read_text() == NOTE
    repo.run("review", "approve", item["id"])
    assert (repo.root / "CLAUDE.md").read_text() == "- Never store money as a float.\n"
