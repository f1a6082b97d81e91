"""Skills, subagents, commands and linked documents, through the real command."""

import json

import pytest

from signals.notes.locations import IN_A_PROJECT

pytestmark = pytest.mark.usefixtures("in_process")

SKILL = ".claude/skills/deck/SKILL.md"
HEAD = "---\nname: deck\ndescription: Edit the deck\n---\n\n"
DECK = {"slides/index.html": "<h1>Deck</h1>\n"}
SAYS = "The deck is `slides/index.html`.\n"


def files_of(repo, alerts):
    return {alert["file"].removeprefix(f"{repo.root}/") for alert in alerts}


def test_a_dead_path_is_found_in_every_place_of_the_table(world):
    places = {place for location in IN_A_PROJECT for place in location.places.split()} - {".clinerules"}
    files = {place.replace("*", "code") + "deck/a.md" * place.endswith("/") for place in places}
    repo = world.repo(DECK | dict.fromkeys(files, HEAD + SAYS))
    repo.rename("slides", "talks")
    assert {SKILL.replace("SKILL", "a"), "SKILL.md"} <= files
    assert files_of(repo, repo.alerts(level="stale")) == files


@pytest.mark.parametrize(
    ("said", "stale_in"),
    [
        ("Run `python tools/deck.py`.", {SKILL}),
        ("See [the builder](/tools/deck.py).", {SKILL, "docs/deck.md"}),
        ("The builder is `tools/deck.py`.", set()),
        ("The builder is in `tools/`.", set()),
    ],
)
def test_what_is_read_on_request_is_stale_only_in_what_the_agent_will_follow(world, said, stale_in):
    notes = {SKILL: f"{HEAD}{said}\n", "docs/deck.md": f"{said}\n"}
    repo = world.repo(notes | {"tools/deck.py": "1", "CLAUDE.md": "Read [this](docs/deck.md).\n"})
    repo.git("rm", "tools/deck.py")
    repo.commit({})
    assert files_of(repo, repo.alerts(level="stale")) == stale_in
    assert files_of(repo, repo.alerts(level="suspect")) == notes.keys() - stale_in


def test_a_steering_file_is_stale_only_by_a_commit(world):
    text = "Run `npm run deploy`.\n"
    repo = world.repo(
        {"package.json": '{"scripts": {"test": "x"}}', ".kiro/steering/a.md": text, "QWEN.md": text}
    )
    assert files_of(repo, repo.alerts(level="suspect")) == {".kiro/steering/a.md"}
    assert files_of(repo, repo.alerts(level="stale")) == {"QWEN.md"}


def test_the_prompt_of_a_toml_command_is_corrected_and_its_syntax_is_not_touched(world):
    name, text = ".gemini/commands/deck.toml", f'description = "Edit it"\nprompt = """\n{SAYS}"""\n'
    repo = world.repo(DECK | {name: text})
    repo.rename("slides", "talks")
    repo.run("review", "approve", repo.alerts()[0]["id"])
    assert (repo.root / name).read_text() == text.replace("slides", "talks")


@pytest.mark.parametrize("how", [("--remove",), ("--fix", "The deck is gone.")])
def test_an_edit_of_a_skill_keeps_the_text_that_no_rule_reads_and_can_be_undone(world, how):
    text = f"{HEAD}Be brief. {SAYS.strip()} Use large type.\n\n```js\nshow()\n```\n"
    repo = world.repo(DECK | {SKILL: text})
    repo.commit({"slides/index.html": None})
    [alert] = repo.alerts()
    repo.run("review", "approve", alert["id"], *how)
    expected = text.replace(SAYS.strip() + " ", "".join(f"{fix} " for fix in how[1:]))
    assert ((repo.root / SKILL).read_text(), repo.alerts()) == (expected, [])
    repo.run("review", "undo", alert["id"])
    assert (repo.root / SKILL).read_text() == text


def test_a_skill_is_followed_through_a_link_with_what_it_ships_and_points_to(world):
    skill = HEAD + "See [the guide](../../docs/deck.md) and `references/a.md`.\n"
    files = {"shared/deck/SKILL.md": skill, "shared/deck/references/a.md": SAYS, "docs/deck.md": SAYS}
    repo = world.repo(DECK | files)
    (repo.root / ".claude/skills").mkdir(parents=True)
    (repo.root / ".claude/skills/deck").symlink_to("../../shared/deck")
    (repo.root / ".claude/skills/out").symlink_to(world.home)
    (world.home / "private.md").write_text(SAYS)
    repo.commit({"slides/index.html": None})
    assert files_of(repo, repo.alerts()) == {"shared/deck/references/a.md", "docs/deck.md"}


@pytest.mark.parametrize("name", [SKILL, "templates/app/CLAUDE.md", "docs/guide.md"])
def test_borrowed_text_is_judged_only_by_what_a_commit_broke(world, name):
    text = HEAD + "Run `npm run deploy`, and edit `src/deploy.ts`.\n\n```\nleft open\n"
    files = {
        "package.json": '{"scripts": {"test": "x"}}',
        "src/a.ts": "",
        "AGENTS.md": "Read `docs/guide.md`.\n",
    }
    repo = world.repo(files | {"docs/guide.md": "", name: text})
    report = repo.json("audit")
    assert str(repo.root / name) in report["notes"]
    assert report["alerts"] == []


def test_a_document_is_one_hop_away_tracked_and_meant_to_be_read(world):
    note = "Read `docs/a.md` and [this](docs/private.md).\n\nAppend to `docs/log.md`.\n"
    docs = {"docs/a.md": SAYS + "\nSee [more](b.md).\n", "docs/b.md": SAYS, "docs/log.md": SAYS}
    repo = world.repo(
        DECK | docs | {"CLAUDE.md": note, "docs/private.md": SAYS, ".gitignore": "private.md\n"}
    )
    repo.run("audit")
    repo.git("rm", "-q", "slides/index.html")
    assert files_of(repo, repo.alerts("--staged", level="suspect")) == {"docs/a.md"}
    repo.commit()
    assert files_of(repo, repo.alerts()) == {"docs/a.md"}
    repo.commit({"CLAUDE.md": "Be brief.\n"})
    assert repo.alerts() == []


def test_a_named_folder_is_checked_in_full(world):
    text = "Run `npm run deploy`.\n"
    repo = world.repo({"package.json": '{"scripts": {"test": "x"}}', SKILL: HEAD + text, "ops/a/b.md": text})
    assert repo.alerts() == []
    assert files_of(repo, repo.alerts("--note", ".claude/skills", "--note", "ops")) == {SKILL, "ops/a/b.md"}
    (repo.root / "empty").mkdir()
    assert "holds no notes" in repo.run("audit", "--note", "empty", code=2).stderr


def test_the_summary_says_what_was_audited_and_what_was_left_out(world):
    names = ["CLAUDE.md", SKILL, "vendor/x/CLAUDE.md", "old/AGENTS.md", str(world.home / ".qwen/QWEN.md")]
    repo = world.repo(DECK | dict.fromkeys(names, HEAD + SAYS) | {".observerd.toml": 'exclude = ["old/"]'})
    summary = repo.run("audit").stdout
    assert "Audited: 1 instruction file, 1 skill file." in summary
    assert (
        "Left out: 1 note in vendored or fixture folders, 1 note excluded by .observerd.toml, 1 note"
        in summary
    )
    assert set(repo.json("audit")["left_out"]) == {str(repo.root / name) for name in names[2:]}


@pytest.mark.parametrize(
    ("name", "front", "said"),
    [
        (".claude/agents/a.md", "name: a\ndescription: Uses:\n<example>\nUser: hi", "drops this subagent"),
        (".claude/agents/a.md", "name: a\ndescription: Use when: it is late", None),
        (".claude/commands/a.md", "argument-hint: [a] [b]", None),
        (SKILL, 'description: "Open\nx: 1', "ignores this skill's description"),
        (
            ".agents/skills/a/SKILL.md",
            "name: a",
            "Codex drops this skill: its front matter gives no description",
        ),
        (".claude/rules/a.md", "paths:\n  - **/*.html", "always loads this rule"),
        (".cursor/rules/a.mdc", "globs: *.html", None),
    ],
)
def test_front_matter_is_judged_as_its_agent_reads_it(world, name, front, said):
    repo = world.repo(DECK | {name: f"---\n{front}\n---\nBe brief.\n"})
    assert [said in alert["message"] for alert in repo.alerts()] == ([True] if said else [])


def test_a_pattern_that_breaks_the_front_matter_is_quoted(world):
    repo = world.repo(DECK | {".claude/rules/a.md": "---\npaths:\n  - **/*.html\n---\nBe brief.\n"})
    repo.run("review", "approve", repo.alerts()[0]["id"])
    assert repo.alerts() == []
    assert repo.json("trace")["on_demand"]


@pytest.mark.parametrize("pointer", ["AGENTS.md", "`AGENTS.md`", "[the notes](./AGENTS.md)"])
def test_a_stub_that_hides_agents_md_is_made_to_import_it(world, pointer):
    repo = world.repo(DECK | {"AGENTS.md": SAYS, "CLAUDE.md": f"# Notes\n\nSee {pointer}.\n"})
    [alert] = repo.alerts()
    assert alert["rule"] == "agents-md-shadowed"
    repo.run("review", "approve", alert["id"])
    assert (repo.root / "CLAUDE.md").read_text() == "# Notes\n\nSee @AGENTS.md.\n"
    assert len(repo.json("trace")["loaded"]) == 2
    assert repo.alerts() == []


def test_a_stub_is_no_fault_where_both_files_load(world):
    both = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    repo = world.repo(DECK | {"AGENTS.md": SAYS, "CLAUDE.local.md": "Call me Sam.\n"})
    assert [alert["rule"] for alert in repo.alerts()] == ["agents-md-shadowed"]
    repo.write({str(world.home / ".claude/settings.json"): json.dumps({"pluginConfigs": both})})
    repo.write({"CLAUDE.local.md": "Call me Sammy.\n"})
    assert repo.alerts() == []


@pytest.mark.parametrize("is_on", [True, False])
def test_codex_memory_is_held_against_the_notes_only_if_it_is_sent(world, is_on):
    repo = world.repo({"AGENTS.md": "- `MAX_RETRIES` is 3.\n", SKILL: HEAD + "- `MAX_RETRIES` is 9.\n"})
    repo.write({str(world.home / ".codex/memories/memory_summary.md"): "- `MAX_RETRIES` is 5.\n"})
    repo.write({str(world.home / ".codex/config.toml"): f"[features]\nmemories = {str(is_on).lower()}\n"})
    assert [(a["rule"], a["level"]) for a in repo.alerts()] == [("memory-disagrees", "suspect")] * is_on


def test_qwen_memory_is_checked_against_the_project(world):
    repo = world.repo(DECK)
    memory = world.home / ".qwen/projects" / repo.claude_dir.name / "memory/deck.md"
    repo.write({str(memory): SAYS})
    assert repo.json("audit")["kinds"] == {str(memory): "memory"}
