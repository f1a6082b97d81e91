"""A project with stale claims, and the checks that every fault ends with."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tools import scratch

CLAIMS = 6
NOTE = "# Shop\n\n" + "".join(
    f"- Part {n} is in `src/old{n}.py`.\n- Rule {n} stays.\n" for n in range(CLAIMS)
)


class Failed(Exception):
    """observerd did not survive a fault."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise Failed(what)


def open_shop(home: Path) -> scratch.Repository:
    shop = scratch.Repository(home, "shop")
    shop.commit(
        {"CLAUDE.md": NOTE, **{f"src/old{n}.py": f"PART_{n} = {n}\n" for n in range(CLAIMS)}}, "Start"
    )
    return shop


def break_claim(shop: scratch.Repository, number: int) -> None:
    shop.git("mv", f"src/old{number}.py", f"src/new{number}.py")
    shop.commit({}, f"Move part {number}")


def queued(home: Path) -> list[str]:
    return [
        item["id"] for item in scratch.ask(home, "review", "list")["items"] if item["action"] == "correct"
    ]


def open_store(home: Path) -> sqlite3.Connection:
    return sqlite3.connect(home / "observerd" / "store.db", timeout=30, isolation_level=None)


def require_sound_store(home: Path) -> None:
    with closing(open_store(home)) as db:
        require(db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "the integrity check failed")
