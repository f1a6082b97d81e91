"""Events are hints: what happens when they fail."""

import errno

import pytest
from watchdog.events import EventsLostEvent
from watchdog.observers.api import BaseObserver

from observerd.daemon.change_detector import ChangeDetector
from observerd.daemon.messages import Job
from observerd.daemon.watched_paths import WatchedPaths
from observerd.daemon.watcher import Watcher
from tests.support.shop import SHOP
from tests.support.transcripts import Claude
from tests.support.world import wait_for

AUDIT, INGEST = Job("audit", "p"), Job("ingest")


@pytest.fixture
def watch():
    lookouts = []

    def caught_up(repo):
        detector = ChangeDetector(lambda: None)
        lookouts.append(detector)
        notes = frozenset({str(repo.root / "CLAUDE.md")})
        detector.follow("p", WatchedPaths(str(repo.root), str(repo.root / ".git"), files=notes))
        detector.starting(AUDIT)
        detector.starting(INGEST)
        return detector

    yield caught_up
    for detector in lookouts:
        detector.watcher.stop()


def test_at_the_watch_limit_polling_finds_commits_and_turns(world, watch, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "schedule", refuse)
    repo = world.repo(SHOP)
    session = Claude(world, repo.root).turn()
    detector = watch(repo)
    assert "watch limit" in detector.watcher.refused[str(repo.root)]
    assert detector.rescan(only_unwatched=True) == []

    repo.commit({"src/cart.py": None})
    session.turn()
    assert detector.rescan(only_unwatched=True) == [AUDIT, INGEST]


def test_lost_events_cause_a_rescan(world, watch, monkeypatch):
    repo = world.repo(SHOP)
    handle = Watcher.on_any_event
    monkeypatch.setattr(
        Watcher, "on_any_event", lambda self, _: handle(self, EventsLostEvent(str(repo.root)))
    )
    detector = watch(repo)
    repo.commit({"src/cart.py": None})
    assert AUDIT in wait_for(detector.events)


def test_reading_a_repository_calls_for_no_work(world, watch):
    repo = world.repo(SHOP)
    detector = watch(repo)
    repo.git("status")
    repo.git("log", "-p")
    repo.write({"src/cart.py": "edited = True\n"})
    repo.git("add", "-A")
    assert detector.rescan() == []

    Claude(world, repo.root).turn()
    assert AUDIT not in wait_for(detector.events)


@pytest.mark.parametrize(
    ("path", "concerns"),
    [
        ("refs/heads/main", True),
        ("refs/heads/logs", True),
        ("refs/heads/main.lock", False),
        ("reftable/tables.list", True),
        ("worktrees/side/reftable/tables.list", True),
        ("worktrees/side/HEAD", True),
        ("worktrees/side/index", False),
        ("worktrees/side/logs/HEAD", False),
        ("FETCH_HEAD", False),
    ],
)
def test_which_files_of_git_matter(path, concerns):
    assert WatchedPaths("/r", "/r/.git").concerns(f"/r/.git/{path}") == concerns
