"""Which skills, subagents and commands each agent is told of. The real agents must agree."""

import json
import re

import pytest

from signals.loading.trace import trace
from tests.support import agent_rig

HOMES = {
    ".claude": "rootclaude",
    ".agents": "rootagents",
    ".codex": "rootcodex",
    ".gemini": "rootgemini",
    "x/.claude": "startclaude",
    "x/.agents": "startagents",
    "x/.gemini": "startgemini",
    "x/y/.claude": "belowclaude",
    "../.claude": "aboveclaude",
    "../.agents": "aboveagents",
    "~/.claude": "userclaude",
    "~/.agents": "useragents",
    "~/.codex": "usercodex",
    "~/.gemini": "usergemini",
}
OWN_FOLDER = {"claude": "x/.claude/skills", "codex": "x/.agents/skills", "gemini": "x/.gemini/skills"}
LISTED = {
    "claude": "bom broken colon command helper nodescription noname plain rootclaude startclaude userclaude",
    "codex": "colon deep manual noname rootagents rootcodex scoped startagents useragents usercodex",
    "gemini": "bom broken colon manual scoped startagents startgemini useragents usergemini",
}


def skill(name, more=""):
    return f"---\nname: zq{name}\ndescription: Does zq{name}\n{more}---\nFirst line.\n\nTHE_BODY\n"


def build(world, agent):
    odd = {
        "colon": skill("colon").replace("Does", "Use when:"),
        "broken": skill("broken", "  a: b\n- c\n"),
        "bom": "\ufeff" + skill("bom"),
        "plain": "# A title\n\nTHE_BODY\n",
        "noname": "---\ndescription: Nameless\n---\nTHE_BODY\n",
        "nodescription": "---\nname: zqnodescription\n---\nFirst line.\n",
        "manual": skill("manual", "disable-model-invocation: true\n"),
        "scoped": skill("scoped", "paths: ['*.py']\n"),
    }
    own = OWN_FOLDER[agent]
    files = {f"{home}/skills/zq{name}/SKILL.md": skill(name) for home, name in HOMES.items()}
    files |= {f"{own}/zq{name}/SKILL.md": text for name, text in odd.items()}
    files |= {
        f"{own}/group/zqdeep/SKILL.md": skill("deep"),
        f"{own}/zqlower/skill.md": skill("lower"),
        ".codex/skills/zqnamed/SKILL.md": skill("named"),
        ".codex/skills/zqnamed/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
        ".claude/commands/zqcommand.md": skill("command"),
        ".claude/agents/helper.md": skill("helper"),
        ".claude/agents/examples.md": skill("examples", "<example>\nContext: a task\n</example>\n"),
    }
    repo = world.repo(name="work/shop")
    repo.write({name.replace("~", str(world.home)): text for name, text in files.items()})
    return repo.root / "x"


def names(text):
    return " ".join(sorted(set(re.findall(r"\bzq([a-z]+)", text))))


@pytest.mark.parametrize("agent", LISTED)
def test_the_model_lists_what_is_expected(world, agent):
    found = trace(build(world, agent), agent)
    assert names(" ".join(entry.name for entry in found.listed)) == LISTED[agent]


@pytest.mark.optin
@pytest.mark.parametrize("agent", LISTED)
def test_the_real_agent_is_sent_the_list_and_no_body(world, agent):
    folder = build(world, agent)
    listed = trace(folder, agent).listed
    sent = json.dumps(agent_rig.ask(world, agent, folder).requests[-1].body)
    assert names(sent) == LISTED[agent]
    assert all(entry.description in sent for entry in listed)
    assert ("Does zq" in sent) == any(entry.description for entry in listed)
    assert "THE_BODY" not in sent.replace("zqnoname: THE_BODY", "")


def test_trace_says_what_is_listed_and_why_a_subagent_is_not(world):
    repo = world.repo(
        {
            ".claude/skills/deck/SKILL.md": skill("deck"),
            ".claude/agents/bad.md": skill("bad", "<example>\nContext: a task\n</example>\n"),
        }
    )
    repo.write({str(world.home / ".claude/skills/deck/SKILL.md"): skill("mine")})
    found = repo.json("trace")
    [listed] = found["listed"]
    assert listed["file"] == str(world.home / ".claude/skills/deck/SKILL.md")
    assert found["tokens"] == listed["tokens"] > 0
    replaced, dropped = (each["reason"] for each in found["not_loaded"])
    assert "has the same name" in replaced
    assert "not valid YAML" in dropped
    assert "the body loads when it is used" in repo.run("trace").stdout
