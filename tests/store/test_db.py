import sqlite3
import stat
import sys
import types

import pytest

from store import schema
from store.db import connect, transaction

HISTORY = ["notes", "claims", "claim_events", "anchors", "alert_events"]


@pytest.fixture
def audited(world):
    repo = world.repo({"CLAUDE.md": "See `src/cart.py`.\n", "src/cart.py": "items = []\n"})
    repo.rename("src/cart.py", "src/basket.py")
    repo.run("audit", code=1)
    return repo


def test_the_store_is_private_and_in_wal_mode(world, audited):
    assert stat.S_IMODE(world.state.stat().st_mode) == 0o700
    assert stat.S_IMODE((world.state / "store.db").stat().st_mode) == 0o600
    assert world.sql("PRAGMA journal_mode") == [("wal",)]


def test_history_cannot_be_updated_deleted_or_replaced(world, audited):
    for table in HISTORY:
        before = world.sql(f"SELECT * FROM {table}")
        assert before, table
        for attack in (
            "DELETE FROM {0}",
            "UPDATE {0} SET rowid = rowid + 100",
            "REPLACE INTO {0} SELECT * FROM {0}",
        ):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                world.sql(attack.format(table))
        assert world.sql(f"SELECT * FROM {table}") == before


def test_findings_verdicts_and_decisions_are_guarded_too(db):
    for table in ("findings", "verdicts", "decisions"):
        triggers = db.execute(
            "SELECT count(*) FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?", (table,)
        )
        assert triggers.fetchone() == (3,)


def test_a_newer_format_is_refused_and_left_untouched(world):
    world.state.mkdir()
    world.sql(f"PRAGMA user_version = {schema.FORMAT + 1}")
    before = (world.state / "store.db").read_bytes()

    assert "newer than this observerd" in world.run("status", code=2).stderr
    assert (world.state / "store.db").read_bytes() == before


@pytest.mark.parametrize("command", [["status"], ["run"], ["run", "--once"]])
def test_a_corrupt_store_is_named_and_never_overwritten(world, command):
    world.state.mkdir()
    damaged = b"not a database at all" * 500
    (world.state / "store.db").write_bytes(damaged)

    assert "store.db is corrupt" in world.run(*command, code=2).stderr
    assert (world.state / "store.db").read_bytes() == damaged


def add_migration(monkeypatch, *statements):
    monkeypatch.setitem(sys.modules, "store.migrations.next", types.SimpleNamespace(STATEMENTS=statements))
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "next"))
    monkeypatch.setattr(schema, "FORMAT", schema.FORMAT + 1)


def test_a_migration_keeps_a_private_backup(world, audited, monkeypatch):
    old = schema.FORMAT
    add_migration(monkeypatch, "CREATE TABLE later (x)")
    connect(world.state / "store.db").close()

    backup = world.state / f"store.db.format-{old}.bak"
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert sqlite3.connect(backup).execute("SELECT text FROM claims").fetchall() == [("See `src/cart.py`.",)]
    assert world.sql("PRAGMA user_version") == [(old + 1,)]


def test_a_failed_migration_changes_nothing(world, audited, monkeypatch):
    old = schema.FORMAT
    add_migration(monkeypatch, "CREATE TABLE later (x)", "CREATE TABLE claims (x)")
    with pytest.raises(sqlite3.OperationalError):
        connect(world.state / "store.db")

    assert world.sql("PRAGMA user_version") == [(old,)]
    assert world.sql("SELECT name FROM sqlite_master WHERE name = 'later'") == []


def test_a_failure_undoes_the_whole_outer_transaction(db):
    def write_then_fail():
        with transaction(db):
            with transaction(db):
                db.execute("INSERT INTO cursors VALUES ('k', x'00')")
            raise KeyError

    with pytest.raises(KeyError):
        write_then_fail()
    assert db.execute("SELECT count(*) FROM cursors").fetchone() == (0,)
