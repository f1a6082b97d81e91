"""A store in which release 0.1.0 kept secrets loses them, and nothing else."""

import fcntl
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest

from store import schema
from tests.store.released.make_leaky import NOTE, PACKED, ROOT, SECRETS, history
from tests.support.in_process import runner
from tests.support.judge import Judge, probe
from tests.support.world import OBSERVERD, World

LEAKED = SECRETS[:6]


@pytest.fixture
def old(monkeypatch):
    """The repository, in the world that the release left, with an older backup and a log."""
    if ROOT.resolve() != ROOT:
        pytest.skip(f"{ROOT.parent} is a link, so the stored paths would not match")
    with ROOT.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(ROOT, ignore_errors=True)
        ROOT.mkdir()
        world = World(ROOT)
        repo = history(world)
        with tarfile.open(PACKED) as packed:
            for member in packed:
                if content := packed.extractfile(member):
                    (ROOT / member.name).parent.mkdir(parents=True, exist_ok=True)
                    (ROOT / member.name).write_bytes(content.read())
        shutil.copy(world.state / "store.db", world.state / "store.db.format-3.bak")
        (world.state / "store.db.format-2.bak").write_text(f"damaged {SECRETS[0]}" * 100)
        (world.state / "logs").mkdir()
        (world.state / "logs/observerd.log.1").write_text(f'{{"message": "Uid=sa;Pwd={SECRETS[2]};"}}\n')
        monkeypatch.setattr(world, "run", runner(world))
        yield repo
        shutil.rmtree(ROOT)


def traces(world):
    """The secrets in any file but the archive. The search index keeps words in lower case."""
    files = [path for path in world.state.rglob("*") if path.is_file() and "archive" not in path.parts]
    held = b"".join(path.read_bytes() for path in files).lower()
    return [secret for secret in SECRETS if secret[-8:].lower().encode() in held]


def kept(world):
    tables = ("claims", "findings", "verdicts", "decisions", "calls")
    rows = {table: world.sql(f"SELECT rowid FROM {table} ORDER BY 1") for table in tables}
    return rows, world.sql("SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY name")


def test_no_trace_is_left_and_all_history_is(old):
    world = old.world
    before = kept(world)
    assert traces(world) == LEAKED

    [finding] = world.json("findings", "--all")["findings"]

    assert traces(world) == []
    rows, triggers = kept(world)
    assert rows == before[0]
    assert set(triggers) >= set(before[1])
    assert "redis-cli -a [redacted:password]" in finding["text"]
    assert world.sql("SELECT count(*) FROM findings_text WHERE findings_text MATCH 'redis'") == [(1,)]
    assert world.sql("PRAGMA integrity_check") == [("ok",)]
    with closing(sqlite3.connect(world.state / "store.db.format-4.bak")) as backup:
        assert backup.execute("PRAGMA user_version").fetchone() == (4,)
        assert backup.execute("SELECT rowid FROM decisions ORDER BY 1").fetchall() == rows["decisions"]


def test_free_pages_and_the_write_ahead_log_are_cleared_while_a_daemon_holds_the_store(old):
    with closing(sqlite3.connect(old.world.state / "store.db", isolation_level=None)) as daemon:
        daemon.execute("PRAGMA secure_delete = OFF")
        daemon.execute("INSERT INTO cache VALUES ('words', 'gone', ?)", (SECRETS[0] * 20_000,))
        daemon.execute("DELETE FROM cache WHERE key = 'gone'")

        subprocess.run([OBSERVERD, "status"], env=old.world.env, check=True, capture_output=True)

        assert traces(old.world) == []


def test_rejected_alerts_stay_away_and_open_ones_can_be_approved(old):
    world = old.world
    rejected = {id for (id,) in world.sql("SELECT proposal_id FROM decision_proposals")}
    assert len(rejected) > 5

    alerts = old.alerts()

    assert not rejected & {alert["id"] for alert in alerts}
    [waiting] = [alert for alert in alerts if alert["level"] == "stale"]
    assert waiting["subject"] == "src/tax.py"
    world.run("review", "approve", waiting["id"])
    assert f"`lib/tax.py` uses Server=db;Uid=sa;Pwd={SECRETS[2]};" in (old.root / "CLAUDE.md").read_text()
    assert traces(world) == []


def test_undo_restores_the_exact_bytes(old):
    [(approval,)] = old.world.sql("SELECT id FROM decisions WHERE kind = 'approve'")
    assert (old.root / "CLAUDE.md").read_text() != NOTE

    old.run("review", "undo", approval)

    assert (old.root / "CLAUDE.md").read_bytes() == NOTE.encode()
    assert traces(old.world) == []


def test_a_verdict_on_a_line_that_leaked_is_not_bought_again(old, model):
    old.world.env |= model.env
    model.respond = Judge(probe("read", path="src/retry.py"))
    about_payments = """SELECT seq FROM verdicts JOIN claims ON id = claim_id WHERE text LIKE '%Payments%'"""
    before = old.world.sql(about_payments)

    old.run("audit", "--backend", "anthropic", code=1)

    assert len(before) == 1
    assert old.world.sql(about_payments) == before


KILLED = """
import os, signal, sys
from observerd.base.opening import open_store
from store.migrations import m005_secrets, traces
setattr(globals()[sys.argv[1]], sys.argv[2], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
with open_store():
    pass
"""


@pytest.mark.parametrize("point", ["m005_secrets _keep_verdicts", "traces _redact_backup", "traces _compact"])
def test_after_a_kill_half_way_the_next_start_finishes(old, point):
    world = old.world
    rows, triggers = kept(world)

    killed = subprocess.run([sys.executable, "-c", KILLED, *point.split()], env=world.env)

    assert killed.returncode == -signal.SIGKILL
    assert set(kept(world)[1]) >= set(triggers)
    assert traces(world)
    world.run("status")
    assert traces(world) == []
    assert kept(world)[0] == rows
    assert world.sql("PRAGMA user_version") == [(schema.FORMAT,)]
