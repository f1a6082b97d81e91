import shutil

import pytest

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def claude(world):
    """Two projects with a stale memory each, one that is gone, and a user-level note. None is known yet."""
    for name in ("shop", "my.blog"):
        repo = world.repo({"src/cart.py": "A = 1\n", "src/tax.py": "B = 2\n"}, name)
        repo.remember({"MEMORY.md": "- Totals are in `src/cart.py`.\n"})
        repo.commit({"src/cart.py": None})
    gone = world.repo({"a.py": ""}, "gone")
    gone.remember({"MEMORY.md": "- [Setup](setup.md) — how to start\n"})
    shutil.rmtree(gone.root)
    (world.home / ".claude/CLAUDE.md").write_text("- My snippets are in `~/snippets/shell`.\n")
    return world.home / ".claude"


def found(report):
    return sorted((alert["rule"], alert["level"]) for alert in report["alerts"])


@pytest.mark.parametrize("named", [True, False])
def test_every_memory_and_the_user_level_notes_are_covered_on_a_fresh_store(world, claude, named):
    for _ in range(2):
        report = world.json("audit", *([claude] if named else []), code=1)
        assert found(report) == [
            ("index-dangling", "hygiene"),
            ("outside-path-missing", "suspect"),
            *[("path-deleted", "stale")] * 2,
        ]
        assert (len(report["notes"]), report["problems"]) == (4, [])


def test_an_excluded_project_stays_out(world, claude):
    world.configure(f'[projects]\nexclude = ["{world.root}/shop", "{world.root}/gone"]\n')
    notes = world.json("audit", claude, code=1)["notes"]
    assert [note for note in notes if "-shop/" in note or "-gone/" in note] == []
    assert len(notes) == 2


def test_a_dead_path_is_withdrawn_when_it_is_back_and_proposes_no_edit(world):
    repo = world.repo({"CLAUDE.md": "- Prefer small commits.\n"})
    (world.home / ".claude").mkdir(exist_ok=True)
    (world.home / ".claude/CLAUDE.md").write_text(
        "- Snippets are in `~/snippets`.\n- We call /api/v1/users.\n"
    )
    [alert] = repo.json("audit")["alerts"]
    assert (alert["subject"], alert["level"], alert["action"]) == ("~/snippets", "suspect", None)
    (world.home / "snippets").mkdir()
    assert repo.json("audit")["alerts"] == []
