"""The real daemon process, on real repositories."""

import json
import os
import shutil
import signal
import socket
import time

from observerd.daemon import heartbeat
from store import alerts, projects, turns
from store.db import connect
from tests.support.daemon import settle, start
from tests.support.shop import CODE, NOTE, SHOP
from tests.support.transcripts import Claude
from tests.support.world import Repo, wait_for


def stored(world, query):
    db = connect(world.state / "store.db")
    try:
        return query(db)
    finally:
        db.close()


def stale(world):
    found = stored(world, lambda db: [a for p in projects.known(db) for a in alerts.raised(db, p.id)])
    return sorted(alert.subject for alert in found if alert.level == "stale")


def expect(world, *subjects):
    wait_for(lambda: stale(world) == list(subjects), f"the stale claims to be {subjects}")


def test_commits_amends_packed_refs_and_note_edits_are_all_followed(world):
    repo = world.repo(SHOP)
    daemon = start(world, repo)
    repo.commit({"src/cart.py": None})
    expect(world, "src/cart.py")

    repo.git("pack-refs", "--all")
    repo.write({"src/cart.py": CODE["src/cart.py"], "src/prices.py": None})
    repo.git("add", "-A")
    repo.git("commit", "--amend", "-m", "Remove the other one")
    expect(world, "src/prices.py")

    repo.write({"CLAUDE.md": "Nothing to see.\n"})
    expect(world)
    daemon.send_signal(signal.SIGTERM)
    assert daemon.wait(30) == 0
    assert world.json("status")["daemon"] == {
        "running": False,
        "pid": None,
        "state": "stopped",
        "heartbeat_age": None,
        "jobs": [],
    }
    events = [
        json.loads(line)["event"]
        for line in (world.state / "logs" / "observerd.log").read_text().splitlines()
    ]
    assert (events[0], events[-1]) == ("started", "stopped")


def test_a_new_worktree_and_new_auto_memory_are_picked_up(world):
    repo = world.repo(CODE)
    start(world, repo)
    repo.remember({"MEMORY.md": NOTE})
    repo.commit({"src/prices.py": None})
    expect(world, "src/prices.py")

    repo.git("worktree", "add", "-b", "side", str(world.root / "side"))
    side = Repo(world, world.root / "side")
    side.commit({"AGENTS.md": "Start at `src/cart.py`.\n"})
    side.commit({"src/cart.py": None})
    expect(world, "src/cart.py", "src/prices.py")


def test_an_old_commit_or_a_bisect_leaves_the_queue_alone(world):
    repo = world.repo(SHOP)
    first = repo.git("rev-parse", "HEAD")
    broken = repo.commit({"src/cart.py": None})
    repo.commit({"CLAUDE.md": "Prices come from `src/prices.py`.\n"})
    start(world, repo)

    repo.git("checkout", broken)
    settle()
    repo.git("bisect", "start", "main", first)
    settle()
    repo.git("bisect", "reset", "main")
    repo.commit({"src/prices.py": None})
    expect(world, "src/prices.py")
    assert world.sql("SELECT count(*) FROM alert_events WHERE level = 'stale'") == [(1,)]


def test_with_nothing_to_watch_it_waits_and_learns_projects_from_transcripts_and_audits(world):
    daemon = start(world)
    assert str(world.home / ".claude" / "projects") in daemon.log.read_text()
    repo, other = world.repo(SHOP), world.repo(SHOP, "other")
    repo.commit({"src/cart.py": None})
    Claude(world, repo.root).turn()
    expect(world, "src/cart.py")

    shutil.rmtree(world.home / ".claude")
    Claude(world, repo.root).turn()
    wait_for(lambda: stored(world, turns.count) == 2, "the turn in the folder that was made again")

    other.run("audit")
    other.commit({"src/prices.py": None})
    expect(world, "src/cart.py", "src/prices.py")


def test_a_repository_that_vanishes_leaves_the_queue_and_returns_with_it(world):
    world.configure("[daemon]\nrescan_seconds = 1\n")
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    start(world, repo)

    repo.root.rename(world.home / "away")
    expect(world)
    wait_for(lambda: world.json("status")["projects"][0]["missing"], "the project to be missed")
    (world.home / "away").rename(repo.root)
    repo.commit({"src/prices.py": None})
    expect(world, "src/cart.py", "src/prices.py")


def test_the_daemon_follows_a_repository_that_is_renamed(world):
    world.configure("[daemon]\nrescan_seconds = 1\n")
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    start(world, repo)

    repo.root = repo.root.rename(world.root / "store")
    wait_for(lambda: world.sql("SELECT root FROM projects") == [(str(repo.root),)])
    repo.commit({"src/prices.py": None})
    expect(world, "src/cart.py", "src/prices.py")


def test_a_silent_daemon_is_stalled(world):
    with heartbeat.sole_daemon():
        assert world.json("status")["daemon"]["state"] == "running"
        old = {"pid": os.getpid(), "at": time.monotonic() - 600}
        (world.state / "daemon.lock").write_text(json.dumps(old))
        assert "stalled" in world.run("status").stdout


def test_the_service_manager_hears_ready_watchdog_and_stopping(world):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(world.root / "notify"))
        manager.settimeout(60)
        daemon = world.start("run", env={"NOTIFY_SOCKET": str(world.root / "notify")})
        assert [manager.recv(100), manager.recv(100)] == [b"READY=1", b"WATCHDOG=1"]
        daemon.terminate()
        wait_for(lambda: manager.recv(100) == b"STOPPING=1")
    assert daemon.wait(30) == 0


def test_settings_are_picked_up_and_a_burst_gives_one_notification(world):
    shown, program = world.root / "shown", world.root / "bin" / "notify-send"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {shown}\n')
    program.chmod(0o755)
    program.with_name("osascript").symlink_to(program)
    repo = world.repo(SHOP)
    daemon = start(world, repo, env={"PATH": f"{program.parent}:{world.env['PATH']}"})

    world.configure("[review\n")
    wait_for(lambda: "config.toml is not valid" in daemon.log.read_text())
    world.configure("[review]\nnotify = true\n")
    wait_for(lambda: "settings_reloaded" in daemon.log.read_text())
    repo.commit({"src/cart.py": None})
    repo.commit({"src/prices.py": None})
    [line] = wait_for(lambda: shown.exists() and shown.read_text()).splitlines()
    assert "2 new stale claims" in line


def test_once_catches_up_and_exits_zero_whatever_it_finds(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    Claude(world, repo.root).turn().write(b"{torn\n").turn()

    for _ in range(2):  # the second checks the integrity of a store with something in it
        world.run("run", "--once")
    status = world.json("status")
    assert (status["turns"], status["queue"], status["integrity"]) == (2, 1, "ok")
