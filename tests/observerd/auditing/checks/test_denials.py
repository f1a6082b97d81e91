import pytest

pytestmark = pytest.mark.usefixtures("in_process")

SAID, DENIED = "- Use npm, never pnpm.\n", "- Use pnpm, never npm.\n"


def denied(repo):
    alerts = repo.json("audit")["alerts"]
    return sorted((a["file"].rpartition("/")[2], a["level"]) for a in alerts if a["rule"] == "claim-denied")


def test_both_notes_are_suspect_for_as_long_as_both_claims_stand(world):
    repo = world.repo({"CLAUDE.md": "# Shop\n\n- The shop uses Keycloak for auth.\n"})
    assert denied(repo) == []
    repo.remember({"MEMORY.md": "- The shop does not use Keycloak for auth.\n"})
    assert denied(repo) == [("CLAUDE.md", "suspect"), ("MEMORY.md", "suspect")]
    repo.remember({"MEMORY.md": "- Prefer small commits.\n"})
    assert denied(repo) == []


@pytest.mark.parametrize(
    ("notes", "count"),
    [
        ({"CLAUDE.md": SAID, ".claude/rules/tools.md": DENIED}, 2),
        ({"CLAUDE.md": f"# Tools\n\n{SAID}{DENIED}"}, 2),
        ({"web/CLAUDE.md": SAID, "api/CLAUDE.md": DENIED}, 0),
        ({"CLAUDE.md": f"## Web\n\n{SAID}\n## API\n\n{DENIED}"}, 0),
        ({"CLAUDE.md": SAID, ".claude/rules/web.md": f"---\npaths: web/**\n---\n{DENIED}"}, 0),
        ({"CLAUDE.md": "Do not:\n- Edit the lock file\n", "AGENTS.md": "- Never edit the lock file.\n"}, 0),
    ],
)
def test_only_claims_that_cover_the_same_code_are_compared(world, notes, count):
    assert len(denied(world.repo(notes))) == count
