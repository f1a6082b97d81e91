"""A project is its repository, wherever its folder goes."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from observerd.base import config, identity
from observerd.daemon import jobs
from observerd.daemon.messages import Flags, Job, Order
from tests.support.reviewing import contents, rotten
from tests.support.transcripts import Claude
from tests.support.world import Repo

pytestmark = pytest.mark.usefixtures("in_process")

CART = "- The cart lives in `src/cart.py`.\n"
DEPLOY = "- Deploy with `scripts/deploy.sh`.\n"
NOTE = f"# Shop\n\n{CART}{DEPLOY}- Prices come from `src/prices.py`.\n"
RULE = "# Seeds\n\n- `scripts/seed.py`\n"
INDEX = "- [Ways](ways.md) — how we work\n"


def id_of(repo, subject):
    return next(alert["id"] for alert in repo.alerts() if subject in alert["subject"])


def stale(repo):
    return {alert["subject"] for alert in repo.alerts(level="stale")}


def places(world):
    return {one["root"]: one["allowed"] for one in world.json("status")["projects"]}


def moved(repo, to):
    to.parent.mkdir(exist_ok=True)
    subprocess.run(["mv", repo.root, to], check=True)
    return Repo(repo.world, to)


def forget_marks(world):
    """Leaves the store as the first release wrote it."""
    world.sql("DELETE FROM cursors WHERE key LIKE 'trail:%'")


@pytest.fixture
def shop(world):
    """Allowed, with a finding, a rejection, and an approval that archived a note."""
    repo = rotten(world, {"CLAUDE.md": NOTE, ".claude/rules/seed.md": RULE})
    Claude(world, repo.root).turn("Never use tabs.")
    world.run("observe")
    repo.run("config", "allow", "--yes")
    repo.approved = id_of(repo, "seed.py")
    repo.run("review", "approve", repo.approved)
    repo.run("review", "reject", id_of(repo, "cart.py"))
    return repo


def assert_whole(world, shop, now, allowed=True):
    assert stale(now) == {"scripts/deploy.sh"}
    assert places(world)[str(now.root)] == allowed
    assert [one["project"] for one in world.json("findings", "--project", now.root)["findings"]] == [
        str(now.root)
    ]
    assert len(world.json("review", "history", "--project", now.root)["decisions"]) == 2
    world.run("review", "undo", shop.approved)
    assert (now.root / ".claude/rules/seed.md").read_text() == RULE


def assert_new(world, other):
    other.alerts()
    assert not places(world)[str(other.root)]
    assert world.json("review", "history", "--project", other.root)["decisions"] == []
    assert world.json("findings", "--project", other.root)["findings"] == []


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("to", ["store", "work/store"])
def test_a_moved_project_keeps_all_that_it_had(world, shop, to, marked):
    if not marked:
        forget_marks(world)
    now = moved(shop, world.root / to)
    assert_whole(world, shop, now)
    assert list(places(world)) == [str(now.root)]
    assert not shop.root.exists()


def test_a_project_moves_on_and_back(world, shop):
    now = shop
    for to in ("a/one", "b/two", "shop"):
        now = moved(now, world.root / to)
        assert stale(now) == {"scripts/deploy.sh"}
    assert_whole(world, shop, now)
    assert config.load().projects.allowed == (str(shop.root),)


def test_a_move_across_file_systems(world, shop):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == shop.root.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        assert_new(world, Repo(world, shutil.copytree(shop.root, Path(other, "copy"))))
        assert_whole(world, shop, moved(shop, Path(other, "shop")))


@pytest.mark.parametrize("first", [("observe",), ("run", "--once")])
def test_a_transcript_meets_the_new_place_first(world, shop, first):
    Claude(world, shop.root / "src").turn("Never use tabs.")
    now = moved(shop, world.root / "work/store")
    Claude(world, now.root).turn("Never use tabs.")
    world.run(*first)
    assert places(world) == {str(now.root): True}
    assert_whole(world, shop, now)


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("stranger_first", [True, False])
def test_another_repository_at_the_old_path_is_another_project(world, shop, stranger_first, marked):
    if not marked:
        forget_marks(world)
    now = moved(shop, world.root / "work/store")
    if not stranger_first:
        now.alerts()
    stranger = world.repo({"CLAUDE.md": "- Be kind.\n"})
    if stranger_first:
        assert "no longer at" in world.run("review", "undo", shop.approved, code=2).stderr
    assert_new(world, stranger)
    assert_whole(world, shop, now)
    assert places(world) == {str(now.root): True, str(stranger.root): False}
    assert not (stranger.root / ".claude").exists()


@pytest.mark.parametrize("command", [["revoke"], ["unset", "projects.allowed"]])
def test_consent_can_be_withdrawn_from_a_project_whose_place_is_not_known(world, shop, command):
    now = moved(shop, world.root / "work/store")
    stranger = world.repo({})
    stranger.alerts()
    stranger.run("config", *command)
    assert_whole(world, shop, now, allowed=False)


def test_consent_that_was_read_before_the_stranger_was_met_does_not_cover_it(world, shop, db):
    settings, flags = config.load(), Flags(backend="anthropic", allowed=(str(shop.root),))
    shutil.rmtree(shop.root)
    stranger = identity.project_of(db, world.repo({}).root)
    order = Order(Job("consult", stranger.id), settings, flags)
    assert flags.consents(stranger.root, settings)
    assert not jobs._flags_now(db, order).consents(stranger.root, settings)


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("original", ["stays", "is deleted"])
@pytest.mark.parametrize("how", [["git", "clone", "-q"], ["cp", "-a"], ["cp", "-r"]], ids=" ".join)
def test_a_clone_or_a_copy_is_no_move(world, shop, how, original, marked):
    if not marked:
        forget_marks(world)
    subprocess.run([*how, shop.root, world.root / "second"], check=True)
    if original == "is deleted":
        shutil.rmtree(shop.root)
    assert_new(world, Repo(world, world.root / "second"))


def test_two_projects_swap_places(world, shop):
    other = world.repo({"CLAUDE.md": "- Be kind.\n"}, name="other")
    other.alerts()
    aside = moved(shop, world.root / "aside")
    other, now = moved(other, shop.root), moved(aside, other.root)
    assert_whole(world, shop, now)
    assert_new(world, other)


def test_a_project_that_is_restored_in_place_is_the_same(world, shop):
    shutil.copytree(shop.root, world.home / "backup")
    shutil.rmtree(shop.root)
    shutil.copytree(world.home / "backup", shop.root)
    assert_whole(world, shop, shop)


def test_following_a_move_writes_nothing_into_the_repository(world, shop):
    before = contents(shop.root)
    now = moved(shop, world.root / "store")
    now.alerts()
    assert contents(now.root) == before


@pytest.mark.parametrize("first", ["observe", "review"])
def test_an_excluded_project_stays_excluded_at_its_new_place(world, shop, first):
    world.run("config", "set", "projects.exclude", shop.root)
    now = moved(shop, world.root / "store")
    Claude(world, now.root).turn("Never push to main.")
    assert "deploy.sh" not in world.run(first).stdout
    assert world.json("status")["turns"] == 1
    assert config.load().projects.excludes(str(now.root))


def test_a_rejected_hygiene_alert_stays_rejected(world):
    repo = world.repo({"CLAUDE.md": "- Deploy with DB_PASSWORD=Hw7dKq2mZp91 set.\n"})
    [alert] = repo.alerts(level="hygiene")
    repo.run("review", "reject", alert["id"])
    assert moved(repo, world.root / "store").alerts() == []


def stranded(repo):
    return [alert["id"] for alert in repo.alerts() if alert["rule"] == "memory-stranded"]


def test_stranded_memory_is_brought_along_and_taken_back(world):
    repo = rotten(
        world, memory={"MEMORY.md": INDEX, "ways.md": b"Caf\xc3\xa9 at ten.\r\n\r\nNo end", "empty.md": ""}
    )
    old = repo.claude_dir / "memory"
    before = contents(old)
    repo.alerts()
    now = moved(repo, world.root / "store")
    [alert] = stranded(now)
    [done] = world.json("review", "approve", alert)["decisions"]
    assert [check["result"] for check in done["checks"]] == ["PASS"]
    assert (contents(old), contents(now.claude_dir / "memory"), stranded(now)) == ({}, before, [])
    world.run("review", "undo", alert)
    assert (contents(old), contents(now.claude_dir / "memory"), stranded(now)) == (before, {}, [alert])


def test_bringing_memory_along_overwrites_nothing(world):
    repo = rotten(world, memory={"MEMORY.md": INDEX, "ways.md": "Old ways.\n", "same.md": "Same.\n"})
    repo.alerts()
    now = moved(repo, world.root / "store")
    new = now.remember({"MEMORY.md": INDEX, "ways.md": "New ways.\n", "same.md": "Same.\n"})
    before = contents(repo.claude_dir), contents(new)
    [alert] = stranded(now)
    world.run("review", "approve", alert)
    index = INDEX + INDEX.replace("ways.md", "ways-2.md")
    assert contents(new) == before[1] | {"MEMORY.md": index.encode(), "ways-2.md": b"Old ways.\n"}
    world.run("review", "undo", alert)
    assert (contents(repo.claude_dir), contents(new)) == before


def test_memory_that_another_project_now_uses_is_only_copied(world):
    repo = rotten(world, memory={"MEMORY.md": INDEX, "ways.md": "Old ways.\n"})
    before = contents(repo.claude_dir)
    repo.alerts()
    now = moved(repo, world.root / "store")
    world.repo({}).alerts()
    world.run("review", "approve", *stranded(now))
    assert contents(repo.claude_dir) == contents(now.claude_dir) == before
    assert stranded(now) == []


def test_decisions_on_memory_follow_it(world):
    repo = rotten(world, memory={"MEMORY.md": INDEX, "ways.md": NOTE})
    approved = id_of(repo, "deploy.sh")
    repo.run("review", "approve", approved)
    repo.run("review", "reject", id_of(repo, "cart.py"))
    now = moved(repo, world.root / "store")
    world.run("review", "approve", *stranded(now))
    assert "src/cart.py" not in {alert["subject"] for alert in now.alerts()}
    world.run("review", "undo", approved)
    assert (now.claude_dir / "memory/ways.md").read_text() == NOTE
    assert contents(repo.claude_dir) == {}
