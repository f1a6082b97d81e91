import json

import pytest

from tests.support import agent_rig
from tests.support.reviewing import contents
from tests.support.transcripts import Claude, Codex, Gemini

pytestmark = pytest.mark.usefixtures("in_process")

SHARED = "Never use floats for money."
PERSONAL = "Always deploy to 10.0.3.7 with the key `~/.ssh/heron`."
CHATS = {"claude": Claude, "codex": Codex, "gemini": Gemini}


def taught(world, agent, lesson, files=None, others=()):
    repo = world.repo({"a.py": ""} | (files or {}))
    CHATS[agent](world, repo.root).turn(lesson)
    for other in others:
        CHATS[other](world, repo.root).turn("Hello.")
    repo.run("observe")
    [item] = [item for item in repo.json("review", "list")["items"] if item["action"] == "add"]
    return repo, item["id"]


def said(repo, *args):
    return " ".join(repo.run("review", *args).stdout.split())


@pytest.mark.parametrize(
    ("agent", "others", "files", "changed"),
    [
        ("claude", [], {}, []),
        ("gemini", [], {"CLAUDE.md": "Hi.\n"}, ["GEMINI.md"]),
        ("codex", [], {"AGENTS.md": "Hi.\n", "AGENTS.override.md": "Mine.\n"}, ["AGENTS.override.md"]),
        ("claude", ["codex", "gemini"], {"CLAUDE.md": "Hi.\n"}, ["AGENTS.md", "GEMINI.md"]),
        ("gemini", ["codex"], {"GEMINI.md": "@AGENTS.md\n", "AGENTS.md": "Hi.\n"}, ["AGENTS.md"]),
    ],
)
def test_a_lesson_reaches_each_agent_of_the_project_and_undo_takes_it_back(
    world, agent, others, files, changed
):
    repo, lesson = taught(world, agent, SHARED, files, others)
    assert set(repo.json("review", "show", lesson)["items"][0]["loaded_by"]) >= {agent, *others}

    assert "FAIL" not in said(repo, "approve", lesson)
    assert sorted(line.split()[-1] for line in repo.git("status", "--porcelain").splitlines()) == changed
    repo.run("review", "undo", lesson)
    assert not repo.git("status", "--porcelain")


def test_an_agent_that_loads_anothers_file_is_not_told_twice(world):
    repo, lesson = taught(
        world, "claude", SHARED, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Hi.\n"}, ["codex"]
    )
    assert "Loaded by Claude Code, Codex" in said(repo, "show", lesson)
    repo.run("review", "approve", lesson)
    assert not (repo.claude_dir / "memory").exists()


def test_the_check_fails_if_the_agent_that_was_corrected_will_not_see_it(world):
    repo, lesson = taught(world, "gemini", SHARED)
    assert "Gemini CLI, which would not be sent it" in said(repo, "show", lesson, "--to", "memory")
    receipt = said(repo, "approve", lesson, "--to", "memory")
    assert "FAIL" in receipt
    assert "it came up with gemini, but only claude is sent it" in receipt


@pytest.mark.parametrize("has_memory", [True, False])
def test_a_personal_lesson_reaches_all_three_through_no_file_of_the_project(world, has_memory):
    files = dict.fromkeys(["CLAUDE.md", "AGENTS.md", "GEMINI.md"], "")
    files[".claude/settings.json"] = json.dumps({"autoMemoryEnabled": has_memory})
    repo, lesson = taught(world, "codex", PERSONAL, files, ["claude", "gemini"])
    assert "goes to a shared file" in said(repo, "show", lesson, "--to", "agents")
    assert repo.json("review", "show", lesson)["items"][0]["loaded_by"] == ["claude", "codex", "gemini"]

    assert "FAIL" not in said(repo, "approve", lesson)
    assert not repo.git("status", "--porcelain")
    assert f"{repo.root.name}`: {PERSONAL}" in (world.home / ".codex/AGENTS.md").read_text()
    repo.run("review", "undo", lesson)
    assert not any(
        b"heron" in data for name, data in contents(world.home / ".codex").items() if ".md" in str(name)
    )


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_a_personal_lesson_stays_out_of_tracked_dotfiles(world, agent):
    dotfiles = world.repo({"codex.md": "Hi.\n"}, "dotfiles")
    repo, lesson = taught(world, agent, PERSONAL, others=["codex"])
    (world.home / ".codex/AGENTS.md").symlink_to(dotfiles.root / "codex.md")

    [card] = repo.json("review", "show", lesson)["items"]

    assert "git tracks" in (card["refusal"] if agent == "codex" else card["warnings"][0])
    assert card["loaded_by"] == ([] if agent == "codex" else ["claude"])


def test_geminis_older_private_note_is_added_to_and_not_hidden(world):
    repo, lesson = taught(world, "gemini", PERSONAL)
    older = world.home / ".gemini/tmp/work/memory/GEMINI.md"
    older.parent.mkdir()
    older.write_text("- Mine.\n")
    assert "FAIL" not in said(repo, "approve", lesson)
    assert [path.read_text() for path in older.parent.iterdir()] == [f"- Mine.\n- {PERSONAL}\n"]


def test_the_lesson_that_came_up_most_is_first_and_its_card_has_todays_count(world):
    repo, _ = taught(world, "claude", "Never use tabs.")
    for _ in range(2):
        Claude(world, repo.root).turn(SHARED)
        repo.run("observe")
    first = repo.json("review", "list")["items"][0]
    assert "It came up 2 times in 2 conversations, and cost 2 messages from you." in said(
        repo, "show", first["id"]
    )


@pytest.mark.optin
@pytest.mark.parametrize("lesson", [SHARED, PERSONAL])
@pytest.mark.parametrize("agent", CHATS)
def test_the_real_agent_sends_an_approved_lesson_until_it_is_undone(world, agent, lesson):
    agent_rig.program(agent)
    repo, proposal = taught(world, agent, lesson, {"CLAUDE.md": "Be kind.\n"})

    def is_sent():
        return lesson in json.dumps(
            [request.body for request in agent_rig.ask(world, agent, repo.root).requests]
        )

    assert not is_sent()
    assert "FAIL" not in said(repo, "approve", proposal)
    assert is_sent()
    repo.run("review", "undo", proposal)
    assert not is_sent()
