"""Which code counts."""

from tests.support.shop import CODE, NOTE, SHOP, stale_subjects
from tests.support.world import Repo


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
