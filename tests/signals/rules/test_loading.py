import random
from itertools import pairwise

import pytest

from signals.notes.split import split_claims
from tests.support.assessing import alarms, verdicts
from tests.support.reviewing import Desk

ORDERS = "def list_orders():\n    return []\n"
RULE = ".claude/rules/api.md"
CONFLICT = f"{'<' * 7} HEAD\n- Deploy from main.\n{'=' * 7}\n- Deploy from release.\n{'>' * 7} origin/main"


def rule(field):
    return f"---\n{field}\n---\n\n- Validate every request body.\n"


@pytest.mark.parametrize(
    ("name", "field"),
    [
        (RULE, 'paths:\n  - "lib/*.py"\n  - "src/api/**/*.{py,pyi}"  # the handlers'),
        (RULE, "paths: ['src/api/**']"),
        (".cursor/rules/api.mdc", "globs: *.md,src/api/*.py\nalwaysApply: false"),
        (".github/instructions/api.instructions.md", 'applyTo: "src/api/orders.py"'),
        (".kiro/steering/api.md", "inclusion: fileMatch\nfileMatchPattern: 'src/api/*'"),
    ],
)
@pytest.mark.parametrize("new", ["src/http", "server/src/api"])
def test_a_pattern_follows_its_folder(world, db, name, field, new):
    repo = world.repo({name: rule(field), "src/api/orders.py": ORDERS})
    assert verdicts(repo.root, db) == []
    commit = repo.rename("src/api", new)

    desk = Desk(db, repo)
    [proposal] = desk.queue()
    assert (proposal.alert.rule, proposal.alert.level, proposal.alert.broke_in) == (
        "pattern-dead",
        "stale",
        commit,
    )
    desk.approve(proposal)
    assert desk.read(name) == rule(field.replace("src/api", new))


@pytest.mark.parametrize(
    ("field", "level"),
    [
        ("paths: ['src/api/*.py']", "stale"),
        ("paths: ['**/*.py']", "suspect"),
        ("paths: ['**/*.py', '**/*.ts']", None),
        ("paths: ['never/was/*.py']", None),
        ("globs: src/api/*.py\nalwaysApply: true", None),
    ],
)
def test_a_pattern_whose_files_were_deleted_is_never_removed(world, db, field, level):
    """Without its pattern a rule would load in every session."""
    repo = world.repo({RULE: rule(field), "src/api/orders.py": ORDERS, "a.ts": ""})
    repo.commit({"src/api/orders.py": None})
    found = alarms(repo.root, db)
    assert [signal.level for signal in found] == ([level] if level else [])
    assert all(signal.action != "supersede" and not signal.fix for signal in found)


def test_review_refuses_to_remove_a_pattern(world, in_process):
    repo = world.repo({RULE: rule("paths: ['src/api/*.py']"), "src/api/orders.py": ORDERS})
    repo.commit({"src/api/orders.py": None})
    refusal = repo.run("review", "approve", repo.alerts()[0]["id"], "--remove", code=2)
    assert "could load in every session" in refusal.stderr
    assert repo.git("status", "--short") == ""


def test_a_nested_rule_matches_from_its_own_folder_and_an_uncommitted_file_counts(world, db):
    repo = world.repo({f"web/{RULE}": rule("paths: ['src/*.py']"), "web/src/a.py": ORDERS})
    assert verdicts(repo.root, db) == []
    repo.commit({"web/src/a.py": None})
    assert verdicts(repo.root, db) == [("pattern-dead", "stale", "src/*.py")]
    repo.write({"web/src/b.py": ""})
    assert verdicts(repo.root, db) == []


@pytest.mark.parametrize(
    ("note", "text", "fix"),
    [
        (".claude/CLAUDE.md", "@guides/testing.md", "@../guides/testing.md"),
        ("CLAUDE.md", "For example, see @guides/Testing.md.", "For example, see @guides/testing.md."),
        ("CLAUDE.md", "@guides/Testing.md", "@guides/testing.md"),
        ("CLAUDE.md", "详见 @guides/testing.md。", "详见 @guides/testing.md 。"),
        ("GEMINI.md", "@./guides/style.md", None),
    ],
)
def test_an_import_that_loads_nothing_is_reported_once(world, db, note, text, fix):
    repo = world.repo({note: text + "\n", "guides/testing.md": "Run the slow tests first.\n"})
    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level, signal.fix) == ("import-dead", "stale" if fix else "suspect", fix)


def test_an_imported_note_imports_from_its_own_folder(world, db):
    repo = world.repo({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@docs/b.md\n", "docs/b.md": "Be brief.\n"})
    assert [signal.fix for signal in alarms(repo.root, db)] == ["@b.md"]


def test_what_only_looks_like_a_dead_import_is_left_alone(world, db):
    text = "Ask @maria. We use @vue/runtime.js and @/lib/db.ts.\n\n@local.md @~/mine.md `@old.md`\n"
    repo = world.repo({"CLAUDE.md": text, ".gitignore": "local.md\n", "src/lib/db.ts": ""})
    repo.commit({".cursor/rules/a.mdc": "@src/lib/db.ts\n", ".cursor/rules/agents.mdc": "@CLAUDE.md\n"})
    assert [found for found in verdicts(repo.root, db) if found[0] == "import-dead"] == []


def test_a_link_to_a_file_that_is_elsewhere_is_mended_unless_it_works_from_the_top(world, db):
    text = "Follow [the steps](setup.md#linux).\n\nSee [them](docs/ops/setup.md).\n"
    repo = world.repo({RULE: text, "docs/ops/setup.md": "# Linux\n"})
    desk = Desk(db, repo)
    proposal = desk.about("setup.md")
    assert (proposal.alert.rule, proposal.alert.level) == ("link-misplaced", "stale")
    desk.approve(proposal)
    assert desk.read(RULE) == text.replace("(setup.md", "(../../docs/ops/setup.md")
    assert verdicts(repo.root, db) == []


def test_a_merge_conflict_is_one_claim_that_a_fix_replaces_whole(world, db, in_process):
    example = f"```\n{CONFLICT}\n```\n"
    repo = world.repo({"CLAUDE.md": f"- Test first.\n{CONFLICT}\n- Tag it.\n\n{example}"})
    [alert] = repo.alerts()
    assert (alert["rule"], alert["line_start"], alert["line_end"]) == ("merge-conflict", 2, 6)
    repo.run("review", "approve", alert["id"], "--fix", "- Deploy from main.")
    assert (
        repo.root / "CLAUDE.md"
    ).read_text() == f"- Test first.\n- Deploy from main.\n- Tag it.\n\n{example}"


def test_all_three_are_caught_at_the_commit(world, in_process):
    repo = world.repo({RULE: rule("paths: ['src/api/*.py']"), "src/api/orders.py": ORDERS})
    repo.run("audit")
    repo.git("mv", "src/api", "src/http")
    repo.write({"CLAUDE.md": f"@guide.md\n\n{CONFLICT}\n"})
    repo.git("add", "-A")
    found = repo.json("audit", "--staged", code=1)["alerts"]
    assert {alert["rule"] for alert in found} == {"pattern-dead", "import-dead", "merge-conflict"}


@pytest.mark.parametrize("file", ["a.md", "a.toml"])
def test_claims_of_any_mix_of_syntax_are_exact_and_never_overlap(file):
    lines = [
        *CONFLICT.split("\n"),
        "---",
        "paths: [a/*, '{b,c}/**']",
        "globs:",
        "  - x/*.py",
        "description: a/b",
    ]
    lines += ["```", "<!--", "-->", 'prompt = """', '"""', "", "Some words.", "| a | b |", "|---|---|"]
    chance = random.Random(7)
    for _ in range(400):
        text = chance.choice(["\n", "\r\n"]).join(
            ["---", *chance.choices(lines, k=25)][chance.randrange(2) :]
        )
        claims = split_claims(text, file)
        assert all(claim.text == text[claim.start : claim.end] for claim in claims)
        assert all(one.end <= other.start for one, other in pairwise(claims)), text


def test_a_link_from_the_top_is_left_alone_in_a_note_that_may_be_installed_there(world, db):
    repo = world.repo(
        {"defaults/CLAUDE.md": "Follow [the steps](docs/setup.md).\n", "docs/setup.md": "# A\n"}
    )
    assert verdicts(repo.root, db) == []
