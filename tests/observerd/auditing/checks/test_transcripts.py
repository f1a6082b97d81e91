import pytest

from tests.support.transcripts import Claude, Codex, Gemini

pytestmark = pytest.mark.usefixtures("in_process")

NOTE = "# Shop\n\n- Check your work with `scripts/check.sh`.\n"
GONE = ("scripts/check.sh", "bash: scripts/check.sh: No such file or directory", 127)


def raised(repo, rule):
    repo.run("observe")
    return [alert for alert in repo.alerts("--all") if alert["rule"] == rule]


def queue(repo):
    repo.run("observe")
    repo.alerts()
    return repo.json("review", "list")["items"]


@pytest.mark.parametrize("agent", [Claude, Codex, Gemini])
def test_the_card_of_a_stale_claim_says_that_it_misled_an_agent(world, agent):
    name = {Claude: "CLAUDE.md", Codex: "AGENTS.md", Gemini: "GEMINI.md"}[agent]
    repo = world.repo({name: NOTE, "scripts/check.sh": "true\n", "scripts/other.sh": ""})
    repo.commit({"scripts/check.sh": None})
    chat = agent(world, repo.root, age=60)
    if agent is not Gemini:
        chat.load(repo.root / name)
    chat.turn("Check.", GONE)

    [item] = queue(repo)

    assert "misled an agent on 20" in " ".join(repo.run("review", "show", item["id"]).stdout.split())


def test_a_failure_raises_a_claim_that_no_commit_broke_until_the_file_is_there(world):
    repo = world.repo({"CLAUDE.md": NOTE, "other.sh": ""})
    Claude(world, repo.root, headless=True).load(repo.root / "CLAUDE.md").turn("Check.", GONE)

    [alert] = raised(repo, "misled-agent")
    assert (alert["line_start"], alert["subject"]) == (3, "scripts/check.sh")

    repo.commit({"scripts/check.sh": "true\n"})
    assert raised(repo, "misled-agent") == []


def test_a_missing_script_is_evidence_too(world):
    repo = world.repo(
        {"CLAUDE.md": "- Verify with `npm run verify`.\n", "package.json": '{"scripts": {"a": "b"}}'}
    )
    chat = Claude(world, repo.root).load(repo.root / "CLAUDE.md")
    chat.turn("Check.", ("npm run verify", 'npm error Missing script: "verify"', 1))
    repo.run("observe")
    assert "misled an agent" in str(repo.alerts("--all"))


@pytest.mark.parametrize("case", ["wrong folder", "not loaded", "written later", "denied"])
def test_a_note_is_not_blamed_for_what_it_did_not_cause(world, case):
    text = "- `scripts/check.sh` was removed.\n" if case == "denied" else NOTE
    repo = world.repo({"CLAUDE.md": text, "web/CLAUDE.md": "Hi.\n", "web/a.js": ""})
    if case == "wrong folder":
        repo.commit({"scripts/check.sh": "true\n"})
    chat = Claude(world, repo.root / "web" if case == "wrong folder" else repo.root, age=30 * 86_400)
    if case != "written later":
        chat.load(repo.root / ("web/CLAUDE.md" if case == "not loaded" else "CLAUDE.md"))
    chat.turn("Check.", GONE)
    repo.run("observe")
    assert "misled" not in str(repo.alerts("--all"))


def test_a_finding_that_contradicts_a_note_raises_both(world):
    repo = world.repo({"CLAUDE.md": "- Install with `npm install`.\n- Never publish with `npm publish`.\n"})
    Claude(world, repo.root).turn("From now on, use pnpm, not npm.")
    other = world.repo({"CLAUDE.md": "- Install with `npm install`.\n"}, "other")

    alerts = raised(repo, "finding-contradicts")

    assert {(alert["line_start"], bool(alert["finding_id"])) for alert in alerts} == {
        (1, False),
        (None, True),
    }
    assert raised(other, "finding-contradicts") == []


def test_a_model_may_name_the_note_that_a_turn_contradicts(world, model):
    repo = world.repo({"CLAUDE.md": "- Refunds settle within a day.\n"})
    Claude(world, repo.root).turn("Refunds take a week to settle now.")
    found = {
        "kind": "correction",
        "text": "Refunds take a week.",
        "quote": "take a week",
        "contradicts": ["N1", "N7"],
    }
    model.reply({"findings": [found]})
    repo.run("observe", "--backend", "anthropic", env=model.env)
    assert len(raised(repo, "finding-contradicts")) == 2


def test_an_echo_of_the_notes_yields_nothing(world):
    repo = world.repo({"CLAUDE.md": "- Never commit generated\n  files to the repository.\n"})
    Claude(world, repo.root).turn("Remember: never commit generated files.")
    assert (queue(repo), repo.json("findings")["findings"]) == ([], [])


def test_a_finding_is_proposed_until_a_note_says_it(world):
    repo = world.repo({"CLAUDE.md": "- Always use tabs for indentation.\n"})
    Claude(world, repo.root).turn("Never use tabs for indentation.")
    assert [item["action"] for item in queue(repo)] == ["add"]

    repo.remember({"tabs.md": "Do not use tabs for indentation; it breaks the generator.\n"})
    assert "add" not in [item["action"] for item in queue(repo)]


def test_a_finding_is_audited_like_any_claim_and_kept_when_superseded(world):
    repo = world.repo({"CLAUDE.md": "Hi.\n", "tools/test.sh": "true\n", "tools/other.sh": ""})
    chat = Claude(world, repo.root, age=7 * 86_400 - 90)
    for _ in range(2):
        chat.turn("Test.", ("pytest", "pytest: command not found", 127), "tools/test.sh")
    assert [item["action"] for item in queue(repo)] == ["add"]

    repo.commit({"tools/test.sh": None})
    stale = queue(repo)[0]
    repo.run("review", "approve", stale["id"])

    assert (stale["action"], queue(repo)) == ("supersede", [])
    assert [finding["status"] for finding in repo.json("findings", "--all")["findings"]] == ["superseded"]


def test_codex_in_a_sub_folder_was_given_the_notes_above_it(world):
    repo = world.repo({"AGENTS.md": NOTE, "web/a.js": ""})
    chat = Codex(world, repo.root / "web")
    chat.message("user", f"# AGENTS.md instructions for {chat.cwd}\n\n<INSTRUCTIONS>\n{NOTE}</INSTRUCTIONS>")
    chat.turn("Check.", ("ls ../scripts", "ls: cannot access '../scripts': No such file or directory", 2))
    assert [alert["subject"] for alert in raised(repo, "misled-agent")] == ["scripts/check.sh"]


@pytest.mark.parametrize(
    ("agent", "name"), [(Claude, "CLAUDE.md"), (Codex, "AGENTS.md"), (Gemini, "GEMINI.md")]
)
def test_where_no_load_is_recorded_only_that_agents_own_note_is_blamed(world, agent, name):
    repo = world.repo(dict.fromkeys(["CLAUDE.md", "AGENTS.md", "GEMINI.md"], NOTE) | {"other.sh": ""})
    repo.alerts()
    agent(world, repo.root).turn("Check.", GONE)
    assert [alert["file"] for alert in raised(repo, "misled-agent")] == [str(repo.root / name)]


def test_a_wrong_guess_at_a_files_folder_is_not_the_notes_fault(world):
    note = "- `common.go` has the helpers, such as `ListAll()`.\n"
    repo = world.repo({"CLAUDE.md": note, "strategy/common.go": "package s\nfunc ListAll() {}\n"})
    repo.commit({"strategy/common.go": "package s\n", "agent/a.go": ""})
    chat = Claude(world, repo.root).load(repo.root / "CLAUDE.md").prompt("Look.")
    chat.tool("Read", {"file_path": f"{repo.root}/agent/common.go"}, "File does not exist.", True).answer()
    repo.run("observe")
    assert "misled" not in str(repo.alerts("--all"))
