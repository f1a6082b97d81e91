import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from observerd.base import config
from observerd.base.opening import open_store
from observerd.review import actions, journal, queue, recovery
from signals.git import snapshot
from store import decisions
from store.errors import UserError
from tests.support.reviewing import Desk, contents, rotten

MEMORY = {
    "MEMORY.md": "- [Ship](ship.md) — how\n- [Money](money.md) — cents\n",
    "ship.md": "Run `scripts/deploy.sh`.\n",
    "money.md": "Whole cents, as in [[ship]].\n",
}
AFTER = {"MEMORY.md": b"- [Money](money.md) \xe2\x80\x94 cents\n", "money.md": b"Whole cents, as in ship.\n"}


@pytest.fixture
def shop(world):
    repo = rotten(world, memory=MEMORY)
    with open_store() as db:
        return repo, repo.claude_dir / "memory", Desk(db, repo).about("scripts/deploy.sh")


def notes(folder):
    return {name: data for name, data in contents(folder).items() if name.endswith(".md")}


def killed(act, when):
    """Run `act(db)` in a child that is killed at the first sync for which `when(count)` holds."""
    # A thread that is still at work may hold a lock, which the child would wait on for ever.
    snapshot._ahead.shutdown()
    snapshot._ahead = ThreadPoolExecutor()
    if (child := os.fork()) == 0:
        try:
            counts, sync = iter(range(1, 1000)), os.fsync
            os.fsync = lambda fd: os.kill(os.getpid(), signal.SIGKILL) if when(next(counts)) else sync(fd)
            with open_store() as db:
                act(db)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_write_leaves_the_old_notes_or_the_new_and_the_store_agrees(shop, undoing):
    _, memory, proposal = shop
    before, settings, outcomes = notes(memory), config.load(), set()

    def set_state(db, approved):
        if approved:
            actions.approve_one(db, settings, [proposal])
        else:
            actions.undo(db, settings, proposal.id)

    for point in range(1, 100):
        with open_store() as db:
            if bool(decisions.in_force(db)) != undoing:
                set_state(db, undoing)
        if not killed(lambda db: set_state(db, not undoing), point.__eq__):
            break
        assert all(data in (before[name], AFTER.get(name)) for name, data in notes(memory).items())
        with open_store() as db:
            assert recovery.catch_up(db, settings) == []
            approved = bool(decisions.in_force(db))
            assert notes(memory) == (AFTER if approved else before)
            assert (proposal.id in [p.id for p in queue.proposals(db, settings)]) != approved
            outcomes.add(approved)
    assert outcomes == {False, True}
    assert contents(memory) == notes(memory)  # no scratch file is left


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_edit_made_between_a_kill_and_the_restart_is_kept(shop):
    repo, memory, proposal = shop
    before, index = notes(memory), memory / "MEMORY.md"
    assert killed(
        lambda db: actions.approve_one(db, config.load(), [proposal]),
        lambda _: "ship" not in index.read_text(),
    )
    index.write_text(index.read_text() + "- New.\n")
    repo.run("review", "undo", proposal.id)
    assert notes(memory) == before | {"MEMORY.md": before["MEMORY.md"] + b"- New.\n"}


@pytest.mark.parametrize("name", ["", "MEMORY.md"])
@pytest.mark.usefixtures("in_process")
def test_a_read_only_folder_or_note_is_named_and_nothing_changes(shop, name):
    repo, memory, proposal = shop
    before = contents(memory)
    (memory / name).chmod(0o555)
    refused = repo.run("review", "approve", proposal.id, code=2)
    (memory / name).chmod(0o755)
    assert f"{memory / name} is read-only; nothing was written" in refused.stderr
    assert contents(memory) == before
    repo.run("review", "approve", proposal.id)
    assert contents(memory) == AFTER


@pytest.mark.parametrize("full_at", ["superseded.txt", "money.md"])
def test_a_full_disk_changes_no_note_and_the_proposal_stays(shop, db, monkeypatch, full_at):
    repo, memory, proposal = shop
    before, real_open = contents(memory), os.open

    def open_on_full_disk(path, *args, **options):
        if str(path).endswith(f".{full_at}.observerd-tmp"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(path, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", open_on_full_disk)
        with pytest.raises(UserError, match=r"No space left on device\. No note was changed") as refusal:
            actions.approve_one(db, config.load(), [proposal])
    assert "disk space" in refusal.value.hint
    assert contents(memory) == before
    assert decisions.unfinished(db) == decisions.in_force(db) == []
    Desk(db, repo).approve(proposal)
    assert contents(memory) == AFTER


def test_what_an_agent_writes_during_an_approval_is_not_overwritten(shop, db, monkeypatch):
    _, memory, proposal = shop
    before, write = contents(memory), journal.write_atomically

    def agent_is_quicker(path, *args, **options):
        if path.name == "money.md":
            path.write_text("The agent's own words.\n")
        write(path, *args, **options)

    monkeypatch.setattr(journal, "write_atomically", agent_is_quicker)
    with pytest.raises(UserError, match="changed just now"):
        actions.approve_one(db, config.load(), [proposal])
    assert contents(memory) == before | {"money.md": b"The agent's own words.\n"}


def test_a_decision_is_reported_as_made_though_the_audit_after_it_fails(shop, db, monkeypatch):
    _, memory, proposal = shop

    def disk_fills_up_after_the_write(*_):
        if contents(memory) == AFTER:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return []

    with monkeypatch.context() as patch:
        patch.setattr(recovery, "audit_again", disk_fills_up_after_the_write)
        [warning] = actions.approve_one(db, config.load(), [proposal]).warnings
    assert "No space left" in warning
    assert recovery.catch_up(db, config.load()) == []
    assert queue.proposals(db, config.load()) == []
