"""Which code counts."""

import shutil
from pathlib import Path

import pytest

from tests.support.shop import CODE, NOTE, SHOP, queue, stale_subjects
from tests.support.world import Repo

pytestmark = pytest.mark.usefixtures("in_process")


def worktree(repo, name):
    repo.git("worktree", "add", "-q", "-b", name, str(repo.world.root / name))
    return Repo(repo.world, repo.world.root / name)


def doubts(repo, *args):
    return [(a["level"], a["subject"]) for a in repo.alerts(*args) if a["level"] != "hygiene"]


def test_a_tracked_note_is_judged_against_its_own_checkout(world):
    repo = world.repo(SHOP)
    side = worktree(repo, "side")
    side.commit({"src/cart.py": None})

    assert repo.alerts() == []
    assert [alert["file"] for alert in side.alerts()] == [str(side.root / "CLAUDE.md")]
    assert len(world.json("status")["projects"]) == 1


def test_shared_memory_is_stale_only_when_no_checkout_bears_it_out(world):
    repo = world.repo(CODE)
    repo.remember({"MEMORY.md": NOTE})
    side = worktree(repo, "side")

    side.commit({"src/cart.py": None})
    assert doubts(repo) == [("suspect", "src/cart.py")]

    repo.commit({"src/prices.py": None})
    assert sorted(doubts(side)) == [("suspect", "src/cart.py"), ("suspect", "src/prices.py")]

    repo.git("merge", "-q", "--no-edit", "side")
    repo.git("worktree", "remove", str(side.root))
    assert sorted(stale_subjects(repo)) == ["src/cart.py", "src/prices.py"]


def test_the_remote_is_seen_only_with_fetch_and_then_counts_where_it_is_ahead(world):
    origin = world.repo(CODE, "origin")
    origin.git("clone", "-q", ".", str(world.root / "clone"))
    clone = Repo(world, world.root / "clone")
    clone.remember({"MEMORY.md": NOTE})
    origin.commit({"src/cart.py": None})

    assert doubts(clone) == []
    result = clone.json("audit", "--fetch")
    assert [revision["ref"] for revision in result["revisions"]] == ["origin/main"]
    assert "still holds on main" in result["alerts"][0]["message"]


def test_an_uncommitted_file_counts_as_present(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    assert stale_subjects(repo) == ["src/cart.py"]
    repo.write({"src/cart.py": "back = True\n"})
    assert stale_subjects(repo) == []
    repo.write({"src/cart.py": None})
    assert stale_subjects(repo) == ["src/cart.py"]


def test_two_projects_never_mix(world):
    one, two = world.repo(SHOP, "one"), world.repo(SHOP, "two")
    one.commit({"src/cart.py": None})
    assert (stale_subjects(one), stale_subjects(two)) == (["src/cart.py"], [])


def test_worktrees_ask_once_about_their_copies_of_a_note_and_share_a_rejection(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    side = worktree(repo, "side")
    repo.run("run", "--once")
    [item] = queue(world)
    assert item["file"] == str(repo.root / "CLAUDE.md")
    assert stale_subjects(side) == ["src/cart.py"]

    world.run("review", "reject", item["id"])
    assert stale_subjects(side) == []


def test_a_stranger_at_a_removed_worktrees_place_is_no_part_of_the_project(world):
    repo = world.repo(SHOP)
    shutil.rmtree(worktree(repo, "side").root)
    world.repo(SHOP, "side").commit({"src/cart.py": None})
    repo.run("run", "--once")
    assert queue(world) == []


@pytest.mark.parametrize("bare", ["p.git", "p/.git"])
def test_the_worktrees_of_a_bare_repository_are_one_project_that_outlives_each(world, bare):
    origin = world.repo(SHOP)
    origin.git("clone", "-q", "--bare", ".", str(world.root / bare))
    store = Repo(world, world.root / bare)
    store.git("worktree", "add", "-q", str(world.root / "a"), "main")
    first, second = Repo(world, world.root / "a"), worktree(store, "b")
    first.run("audit")
    Repo(world, world.root / bare.removesuffix("/.git")).remember({"MEMORY.md": NOTE})
    second.commit({"src/cart.py": None})
    first.git("merge", "-q", "b")
    store.git("worktree", "remove", str(first.root))

    world.run("run", "--once")
    assert sorted(Path(item["file"]).name for item in queue(world)) == ["CLAUDE.md", "MEMORY.md"]


def test_a_worktree_in_a_bisect_still_bears_out_shared_memory(world):
    repo = world.repo(CODE)
    repo.remember({"MEMORY.md": NOTE})
    side = worktree(repo, "side")
    repo.commit({"src/cart.py": None})
    repo.run("run", "--once")
    side.git("bisect", "start")
    repo.run("run", "--once")

    status = world.json("status")
    assert status["queue"] == 0
    assert "bisect" in status["errors"][0]["message"]


def test_a_damaged_worktree_is_named_and_stops_nothing_else(world):
    repo = world.repo(CODE)
    repo.remember({"MEMORY.md": NOTE})
    repo.commit({"src/cart.py": None})
    worktree(repo, "side")
    (repo.root / ".git/worktrees/side/HEAD").write_text("ref: junk\n")
    assert "side" in repo.run("audit", code=1).stderr


def test_a_named_note_is_judged_against_its_own_project(world):
    one, two = world.repo(SHOP, "one"), world.repo(SHOP, "two")
    memory = two.remember({"MEMORY.md": NOTE}) / "MEMORY.md"
    one.commit({"src/cart.py": None})
    assert "--repo" in one.run("audit", "--note", memory, code=2).stderr

    two.run("audit")
    alerts = one.alerts("--note", "CLAUDE.md", "--note", two.root / "CLAUDE.md", "--note", memory)
    assert [alert["file"] for alert in alerts] == [str(one.root / "CLAUDE.md")]


def test_an_excluded_folder_of_a_project_and_a_link_out_of_it_are_not_read(world):
    repo = world.repo({**CODE, "client/CLAUDE.md": NOTE})
    (world.root / "private.md").write_text(NOTE)
    (repo.root / "CLAUDE.md").symlink_to(world.root / "private.md")
    repo.run("config", "set", "projects.exclude", "*/client")

    assert "links to" in repo.run("audit").stderr
    assert world.sql("SELECT count(*) FROM notes") == [(0,)]


def test_an_uncommitted_edit_that_brings_a_name_back_withdraws_its_alert(world):
    source = "def round_price(cents):\n    return cents\n"
    repo = world.repo({"CLAUDE.md": "Call `round_price()` first.\n", "money.py": source})
    repo.commit({"money.py": "VAT = 20\n"})
    assert len(stale_subjects(repo)) == 1
    repo.write({"money.py": source})
    assert stale_subjects(repo) == []
    repo.git("checkout", "money.py")
    assert len(stale_subjects(repo)) == 1
