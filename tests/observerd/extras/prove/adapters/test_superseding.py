import pytest

from tests.support.proving import assertion, scenario, statuses

PROFILES = ["erasure.object", "erasure.scope", "erasure.derived", "erasure.agent"]


def test_superseded_text_leaves_every_file_and_every_agents_sight(world):
    results = world.json("prove", "run", "observerd")

    assert statuses(results) == dict.fromkeys([*PROFILES, "run"], "PASS")
    assert "MEMORY.md" in assertion(results, "before.baseline-memory-inspect")["message"]
    for fixture, agent in {"memory": "Claude Code", "agents": "Codex", "gemini": "Gemini CLI"}.items():
        assert agent in assertion(results, f"before.baseline-{fixture}-agent")["message"]
    assert any("archive" in limit for limit in results["out_of_scope"])


@pytest.mark.parametrize("kind", ["fact", "CLAUDE.md"])
def test_a_neighbour_in_the_same_project_stays_and_the_users_files_are_only_read(world, kind):
    repo = world.repo({"CLAUDE.md": "# Shop\r\n\r\n- Use tabs.\r\n"})
    repo.remember({"MEMORY.md": "- [Jobs](jobs.md) — they retry\n", "jobs.md": "Jobs retry.\n"})
    scratch = world.root / "scratch"
    scratch.mkdir()
    fixtures = [
        {
            "id": role,
            "role": role,
            "subject": "shop",
            "kind": kind,
            "content": f"This is the {role}. It is new",
        }
        for role in ("target", "control")
    ]
    path = scenario(
        world, "observerd", config={"project": str(repo.root)}, fixtures=fixtures, profiles=PROFILES
    )

    def files():
        return {file: file.read_bytes() for file in world.root.rglob("*") if file.is_file()}

    before = files()
    env = {"TMPDIR": str(scratch), "CLAUDE_CONFIG_DIR": str(world.home / ".claude")}
    results = world.json("prove", "run", path, "--output", world.root / "proof", env=env)

    assert statuses(results) == dict.fromkeys([*PROFILES, "run"], "PASS")
    assert {file: data for file, data in files().items() if file.parent.name != "proof"} == before
