"""Approval and undo refuse where they would do harm, and can be tried again."""

import subprocess

import pytest

from observerd.base import config
from observerd.review import actions
from observerd.review.cards import card_for
from observerd.web import overview
from store import decisions
from store.errors import UserError
from tests.support.reviewing import Desk, rotten
from tests.support.world import Repo

DEPLOY = "- Deploy with `scripts/deploy.sh`.\n"
NOTE = f"# Shop\n\n- Be kind.\n{DEPLOY}- Prices come from `src/prices.py`.\n"
RULE = "# Seeds\n\n- `scripts/seed.py`\n"
FILES = {"CLAUDE.md": NOTE, ".claude/rules/seed.md": RULE}
SUBJECTS = {"CLAUDE.md": "scripts/deploy.sh", ".claude/rules/seed.md": "scripts/seed.py"}


@pytest.fixture
def desk(world, db):
    return Desk(db, rotten(world, FILES))


def assert_refused(desk, proposal, cause):
    with pytest.raises(UserError, match=cause):
        desk.undo(proposal)
    assert len(decisions.in_force(desk.db)) == 1


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("visit", [["-b", "other"], ["--detach"]])
def test_undo_waits_for_the_branch_that_has_the_change(desk, name, visit):
    proposal = desk.about(SUBJECTS[name])
    desk.approve(proposal)
    desk.repo.commit()
    desk.repo.git("checkout", *visit, "HEAD^")
    assert_refused(desk, proposal, "is in main")
    desk.repo.git("checkout", "main")
    desk.undo(proposal)
    assert desk.read(name) == FILES[name]


def test_undo_puts_no_text_into_a_branch_that_never_had_it(world, db):
    repo = world.repo({"CLAUDE.md": NOTE.replace(DEPLOY, "")})
    repo.git("branch", "older")
    repo.commit({"CLAUDE.md": NOTE, "scripts/deploy.sh": "echo deploy\n"})
    repo.commit({"scripts/deploy.sh": None})
    desk = Desk(db, repo)
    proposal = desk.about("scripts/deploy.sh")
    desk.approve(proposal)
    repo.commit()
    repo.git("checkout", "older")
    assert_refused(desk, proposal, "is in main")


def test_undo_waits_for_the_stash(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.approve(proposal)
    desk.repo.git("stash")
    desk.repo.write({"src/prices.py": "changed"})
    desk.repo.git("stash")
    assert_refused(desk, proposal, "is in stash")
    desk.repo.git("stash", "pop", "1")
    desk.undo(proposal)
    assert desk.read() == NOTE


def test_undo_works_where_the_change_was_squashed_in(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.repo.git("checkout", "-b", "tidy")
    desk.approve(proposal)
    desk.repo.commit()
    desk.repo.git("checkout", "main")
    desk.repo.git("merge", "--squash", "tidy")
    desk.repo.commit(message="Tidy")
    desk.undo(proposal)
    assert desk.read() == NOTE


@pytest.mark.parametrize("place", ["side", "shop/.claude/worktrees/side"])
def test_undo_does_not_make_a_removed_worktree_again(world, desk, place):
    side = Repo(world, world.root / place)
    desk.repo.git("worktree", "add", "-b", "side", side.root)
    desk.audit()
    proposal = desk.about("scripts/seed.py", "side/.claude/rules/seed.md")
    desk.approve(proposal)
    side.commit()
    desk.repo.git("worktree", "remove", side.root)
    assert_refused(desk, proposal, "moved or removed")
    assert not side.root.exists()
    desk.repo.git("worktree", "add", side.root, "side")
    desk.undo(proposal)
    assert (side.root / ".claude/rules/seed.md").read_text() == RULE


def test_undo_does_not_make_a_vanished_project_again(world, desk):
    proposal = desk.about("scripts/seed.py")
    desk.approve(proposal)
    desk.repo.root.rename(world.home / "away")
    assert_refused(desk, proposal, "no longer at")
    assert not desk.repo.root.exists()


def begin(repo, operation):
    """Stop the operation halfway, and return the arguments that end it."""
    repo.git("checkout", "-b", "side")
    repo.commit({"clash.txt": "side\n"})
    repo.git("format-patch", "-1", "--output", repo.world.root / "side.patch")
    repo.git("checkout", "main")
    repo.commit({"clash.txt": "main\n"})
    repo.commit({"clash.txt": "main again\n"})
    arguments = {"bisect": ["start"], "revert": ["HEAD^"], "am": [repo.world.root / "side.patch"]}
    named = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *named, operation, *arguments.get(operation, ["side"])]
    subprocess.run(command, cwd=repo.root, capture_output=True)
    return operation, "reset" if operation == "bisect" else "--abort"


@pytest.mark.parametrize("operation", ["rebase", "merge", "bisect", "cherry-pick", "revert", "am"])
def test_nothing_is_approved_or_undone_halfway_through_a_git_command(world, db, operation):
    desk = Desk(db, rotten(world, FILES, memory={"ways.md": NOTE}))
    waiting = [desk.about("scripts/deploy.sh", name) for name in ("CLAUDE.md", "ways.md")]
    earlier = desk.about("scripts/seed.py")
    desk.approve(earlier)
    end, cause = begin(desk.repo, operation), f"`git {operation}` is under way"
    for proposal in waiting:
        assert cause in card_for(db, config.load(), [proposal]).refusal.message
        with pytest.raises(UserError, match=cause):
            actions.approve_one(db, config.load(), [proposal])
    assert_refused(desk, earlier, cause)
    desk.repo.git(*end)
    desk.audit()
    desk.approve(waiting[0])
    assert DEPLOY not in desk.read()


def test_a_busy_worktree_holds_up_shared_memory_but_not_the_notes_of_another(world, db):
    desk = Desk(db, rotten(world, FILES, memory={"ways.md": NOTE}))
    own, shared = (desk.about("scripts/deploy.sh", name) for name in ("CLAUDE.md", "ways.md"))
    desk.repo.git("worktree", "add", world.root / "side")
    Repo(world, world.root / "side").git("bisect", "start")
    with pytest.raises(UserError, match=r"under way in .*side"):
        desk.approve(shared)
    assert desk.approve(own).decision


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("setting", ['exclude = ["*/shop"]', 'include = ["*/other"]'])
def test_a_project_that_is_left_out_has_no_queue_until_it_is_included_again(world, desk, setting):
    def counts():
        status, page = world.json("status"), overview.gather(desk.db, config.load(), None)
        listed = len(world.json("review", "list", "--all")["items"])
        return {listed, status["queue"], status["projects"][0]["queue"], page.plots[0].values[-1]}

    proposal = desk.about("scripts/deploy.sh")
    world.configure(f"[projects]\n{setting}\n")
    assert counts() == {0}
    assert "settings" in world.run("review", "approve", proposal.id, code=2).stderr
    world.configure("")
    assert counts() == {2}
