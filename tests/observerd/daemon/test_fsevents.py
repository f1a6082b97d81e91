"""Watching on macOS: watchdog's real FSEvents code, with a stand-in for its native part."""

import importlib
import sys
from types import SimpleNamespace

import pytest

from observerd import daemon
from observerd.daemon import watcher
from observerd.daemon.change_detector import ChangeDetector
from observerd.daemon.messages import Job
from observerd.daemon.watched_paths import WatchedPaths
from tests.support.world import wait_for

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="the native part is real here")

AUDIT = Job("audit", "p")


class NativeEvent(SimpleNamespace):
    def __getattr__(self, flag):
        return False


@pytest.fixture
def watched(world, monkeypatch):
    """A repository, its detector, and a function that reports a change of a folder as FSEvents does."""
    native = SimpleNamespace(Stream=lambda *_, **__: SimpleNamespace(stop=lambda: None))
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", native)
    monkeypatch.setattr(watcher, "sys", SimpleNamespace(platform="darwin"))
    fsevents = importlib.import_module("watchdog.observers.fsevents")

    emitters = []
    monkeypatch.setattr(fsevents.FSEventsEmitter, "start", lambda self: emitters.insert(0, self))
    monkeypatch.setattr(fsevents.FSEventsEmitter, "join", lambda *_: None)
    repo = world.repo({"CLAUDE.md": "- Jobs run in order.\n"})
    detector = ChangeDetector(lambda: None)
    detector.follow("p", WatchedPaths(str(repo.root), str(repo.root / ".git")))
    detector.starting(AUDIT)

    def report(path, **flags):
        for emitter in emitters:
            if str(path).startswith(emitter.watch.path):
                emitter.queue_events(0, [NativeEvent(path=str(path), inode=1, is_directory=True, **flags)])

    yield repo, detector, report
    detector.watcher.stop()
    del sys.modules["watchdog.observers.fsevents"], sys.modules["observerd.daemon.fsevents"], daemon.fsevents


@pytest.mark.parametrize(("folder", "flag"), [("worktrees", "is_created"), ("rebase-merge", "is_removed")])
def test_a_first_worktree_and_the_end_of_a_rebase_are_seen(watched, folder, flag):
    repo, detector, report = watched
    report(repo.root / ".git" / folder, **{flag: True})
    assert AUDIT in wait_for(detector.events)


def test_lost_events_cause_a_rescan(watched):
    repo, detector, report = watched
    repo.commit({"a.py": ""})
    report(repo.root, must_scan_subdirs=True)
    assert AUDIT in wait_for(detector.events)
