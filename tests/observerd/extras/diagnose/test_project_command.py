"""Histories with a fault planted at one stage, diagnosed by the real command."""

import pytest

from observerd.base import config
from observerd.extras.diagnose import lookup
from observerd.extras.diagnose.history.case import build
from observerd.extras.diagnose.project_command import ask
from tests.support.memeval import always
from tests.support.model_server import Failure
from tests.support.transcripts import Claude, Codex

pytestmark = pytest.mark.usefixtures("in_process")

QUESTION = "Which port does the staging database use?"
ASK = ("diagnose", "--question", QUESTION, "--expected", "5433", "--response", "5432")
FACT = "The staging database listens on port 5433."
BASE = "# Shop\n\n- Run the tests with pytest.\n"
INDEX = "- [Staging](staging.md) — how to reach it\n"
DAY = 86_400


@pytest.fixture
def repo(world):
    repo = world.repo({"CLAUDE.md": BASE})
    Claude(world, repo.root, age=8 * DAY).turn(f"Remember this. {FACT}", answer="Noted.")
    return repo


@pytest.fixture
def look(db, repo):
    """Lookup's label and the failed check's first quote, without starting the command."""

    def look(agent=None):
        case = build(db, config.load(), repo.root, ask(QUESTION, "5433", "5432"), agent)
        failed = lookup.diagnose(case.chain).checks[-1]
        return failed.label, next(iter(failed.quotes), None)

    return look


def never_recorded(repo):
    pass


def recorded_wrongly(repo):
    repo.commit({"CLAUDE.md": f"{BASE}- The staging database is on port 5432, behind the VPN.\n"})


def overwritten(repo):
    repo.commit({"CLAUDE.md": f"{BASE}- {FACT}\n"})
    repo.commit({"CLAUDE.md": f"{BASE}- {FACT.replace('5433', '5432')}\n"})


def note_deleted(repo):
    repo.commit({".claude/rules/db.md": f"{FACT}\n"})
    repo.commit({".claude/rules/db.md": None})


def unindexed(repo):
    repo.remember({"MEMORY.md": "- Prefer small commits.\n", "staging.md": f"{FACT}\n"})


def cut_off(repo):
    repo.remember({"MEMORY.md": "".join(f"- Habit {number}.\n" for number in range(200)) + f"- {FACT}\n"})


def ignored(repo):
    repo.commit({"CLAUDE.md": f"{BASE}- {FACT}\n"})


@pytest.mark.parametrize(
    ("plant", "stage", "label"),
    [
        (never_recorded, "extraction", "1.1"),
        (recorded_wrongly, "extraction", "1.2"),
        (overwritten, "update", "2.1"),
        (note_deleted, "update", "2.2"),
        (unindexed, "retrieval", "3.1"),
        (cut_off, "retrieval", "3.1"),
        (ignored, "reasoning", "4.1"),
    ],
)
def test_a_planted_fault_is_found_and_its_remedy_gets_the_fact_to_the_agent(repo, look, plant, stage, label):
    plant(repo)
    report = repo.json(*ASK)
    [result] = report["results"]
    assert (result["stage"], result["label"]) == (stage, label)
    assert FACT in report["chain"]["said"][0]["text"]
    assert repo.git("status", "--porcelain") == ""

    repo.run("review", "approve", report["remedy"]["proposal"])
    assert look()[0] == "4.1"


def test_the_report_quotes_each_step_and_says_that_no_model_was_used(repo):
    overwritten(repo)
    text = repo.run(*ASK).stdout
    assert text.startswith("Failed at update (2.1)")
    commit = repo.git("rev-parse", "--short=7", "HEAD")
    for part in (".jsonl:1", "CLAUDE.md:4", commit, f"- {FACT}", "port 5432.", "No model was used"):
        assert part in text
    assert "retrieval" not in text


def test_a_proposal_is_made_once_fails_no_audit_and_stays_rejected(repo):
    recorded_wrongly(repo)
    proposal = repo.json(*ASK)["remedy"]["proposal"]
    assert [alert["fix"] for alert in repo.json("audit", "--all")["alerts"] if alert["id"] == proposal] == [
        "The staging database is on port 5433, behind the VPN."
    ]
    repo.run("review", "reject", proposal)
    assert repo.json(*ASK)["remedy"]["proposal"] is None


def test_memory_outside_git_has_the_history_that_the_store_saw(repo, look):
    repo.remember({"MEMORY.md": INDEX, "staging.md": f"{FACT}\n"})
    assert look()[0] == "4.1"
    repo.remember({"staging.md": "The staging database listens on its own unusual port.\n"})
    label, quote = look()
    assert (label, quote.before) == ("2.3", FACT)


def test_a_transcript_keeps_a_version_that_nothing_else_saw(world, repo, look):
    memory = repo.remember({"MEMORY.md": f"- {FACT}\n"})
    Claude(world, repo.root, age=8 * DAY).load(memory / "MEMORY.md").turn()
    repo.remember({"MEMORY.md": "- Prefer small commits.\n"})
    assert look()[0] == "2.2"


def test_a_fact_that_was_reworded_moved_or_put_back_is_not_lost(repo, look):
    overwritten(repo)
    repo.commit({"CLAUDE.md": f"{BASE}- {FACT}\n"})
    assert look()[0] == "4.1"
    repo.commit({"CLAUDE.md": BASE, ".claude/rules/db.md": "## Staging\n\nPostgres is at `db:5433`.\n"})
    assert look()[0] == "4.1"


def test_another_worktree_has_no_say(world, repo, look):
    repo.git("worktree", "add", "-q", "-b", "side", str(world.root / "side"))
    (world.root / "side" / "CLAUDE.md").write_text(f"{FACT}\n")
    assert look()[0] == "1.1"


@pytest.mark.parametrize(
    ("file", "why"),
    [("AGENTS.md", "only where no CLAUDE.md"), ("db/CLAUDE.md", "once a file in db/ is read")],
)
def test_a_note_that_is_not_loaded_says_why(repo, look, file, why):
    repo.commit({file: f"{FACT}\n"})
    label, quote = look()
    assert label == "3.1"
    assert why in quote.remark


def test_the_rules_are_those_of_the_agent_that_was_asked(world, repo, look):
    ignored(repo)
    Codex(world, repo.root).turn(QUESTION, answer="It uses 5432.")
    assert (look()[0], look("claude")[0]) == ("3.1", "4.1")


@pytest.mark.parametrize(("opened", "label"), [(False, "3.1"), (True, "4.1")])
def test_the_session_shows_whether_an_indexed_note_was_opened(world, repo, opened, label):
    memory = repo.remember({"MEMORY.md": INDEX, "staging.md": f"{FACT}\n"})
    session = Claude(world, repo.root).load(memory / "MEMORY.md").prompt(QUESTION)
    if opened:
        session.tool("Read", {"file_path": str(memory / "staging.md")}, f"1\t{FACT}")
    session.answer("It uses 5432.")
    report = repo.json(*ASK)
    assert (report["results"][0]["label"], report["asked_in"]["file"]) == (label, str(session.path))
    repo.run("review", "approve", report["remedy"]["proposal"])
    assert "5433" in (memory / "MEMORY.md").read_text()


def test_a_note_written_after_the_miss_does_not_hide_its_cause(world, repo):
    Claude(world, repo.root, age=8 * DAY).load(repo.root / "CLAUDE.md").turn(QUESTION, answer="5432.")
    ignored(repo)
    report = repo.json(*ASK)
    assert (report["results"][0]["label"], report["remedy"]["proposal"]) == ("1.1", None)
    assert [quote["text"] for quote in report["recorded_since"]] == [FACT]


def test_a_model_sees_the_redacted_chain_and_its_diagnosis_leads_the_remedy(repo, model):
    secret = "ghp_" + "q7Wm2Xe9Rt4Yu1Io8P" + "a3Sd6Fg5Hj0KlZxCvB"
    repo.commit({"CLAUDE.md": f"{BASE}- The staging database wants the token {secret}.\n"})
    overwritten(repo)
    model.respond = always("2.1", ["U2"])
    report = repo.json(*ASK, "--backend", "anthropic")
    assert report["results"][0]["label"] == "2.1"
    assert FACT in model.requests[-1].text
    assert secret not in model.requests[-1].text + str(report)
    assert FACT in repo.run("review", "show", report["remedy"]["proposal"]).stdout


def test_a_configured_model_sees_nothing_of_a_project_that_is_not_allowed(world, repo, model):
    world.configure('[model]\nbackend = "openai"\n')
    assert repo.json(*ASK)["method"]["mode"] == "lookup"
    assert model.requests == []


def test_when_the_model_fails_lookup_still_reports(repo, model):
    model.respond = lambda request: Failure(401)
    done = repo.run(*ASK, "--backend", "openai", code=2)
    assert "Failed at extraction" in done.stdout
    assert "by lookup alone" in done.stderr


@pytest.fixture
def outdated(world):
    """The note names a task and a folder that a later commit took away."""
    tasks = '{"scripts": {"lint": "eslint --cache", "lint:full": "eslint"}}'
    note = "# Shop\n\n- Lint everything with `npm run lint:full`.\n- Commands are in `src/cli/commands/`.\n"
    repo = world.repo({"CLAUDE.md": note, "package.json": tasks, "src/cli/commands/pay.js": "pay()\n"})
    repo.commit({"package.json": '{"scripts": {"lint": "eslint"}}'})
    repo.commit({"src/cli/commands/pay.js": None, "src/cli/pay.js": "pay()\n"})
    (repo.root / "src/cli/commands").rmdir()
    return repo


@pytest.mark.parametrize(
    ("question", "expected", "response", "line"),
    [
        ("How do I lint?", "npm run lint", "npm run lint:full", 3),
        ("Which task checks the style?", "lint", "I ran lint:full, and it failed.", 3),
        ("How do I lint?", "npm run lint", None, 3),
        ("Where are the commands?", "src/cli", "src/cli/commands", 4),
        ("Where is the code of `pay`?", "It is in src/cli/.", "looked in cli/commands/", 4),
    ],
)
def test_a_stale_claim_that_gave_the_wrong_answer_is_the_diagnosis(
    outdated, model, question, expected, response, line
):
    [alert] = [alert for alert in outdated.json("audit", code=1)["alerts"] if alert["line_start"] == line]
    asked = ["--question", question, "--expected", expected, *(["--response", response] if response else [])]

    report = outdated.json("diagnose", *asked, "--backend", "anthropic")

    [result] = report["results"]
    assert (result["label"], result["checks"][0]["quotes"][0]["line"]) == ("2.4", line)
    assert report["remedy"]["proposal"] == alert["id"]
    assert model.requests == []


def test_a_stale_claim_is_not_blamed_for_another_answer_or_for_an_agent_that_lacks_it(outdated):
    lint = ("diagnose", "--question", "How do I lint?", "--expected", "npm run lint", "--response")
    assert outdated.json(*lint, "make check")["results"][0]["label"] != "2.4"
    assert outdated.json(*lint, "npm run lint:full", "--agent", "codex")["results"][0]["label"] != "2.4"
    assert outdated.run(*lint, "Use npm run lint.").stdout.startswith("Nothing failed")


def test_where_words_cannot_tell_it_says_so_and_proposes_nothing(repo):
    repo.commit({"CLAUDE.md": f"{BASE}- Ask the team before you change a published schema.\n"})
    asked = ("diagnose", "--question", "What comes before a schema change?", "--response", "Nothing.")
    asked += ("--expected", "Ask the team about the schema and wait for approval")

    report = repo.json(*asked)

    [result] = report["results"]
    assert (result["status"], result["label"], report["remedy"]) == ("undecided", None, None)
    assert repo.run(*asked).stdout.startswith("Lookup cannot tell.")
