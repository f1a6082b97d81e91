"""Every attempt to call a model, and what it cost."""

import time
from pathlib import Path

from msgspec import Struct

from store.db import Store


class Spend(Struct, frozen=True):
    calls: int = 0
    input_tokens: int = 0  # new input: what was not read from the provider's cache
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__))


_SUMS = """count(*), coalesce(sum(input_tokens), 0), coalesce(sum(cached_tokens), 0),
    coalesce(sum(output_tokens), 0), total(coalesce(usd, reserved_usd))
    FROM calls LEFT JOIN bills ON bills.call = calls.seq"""


def file_of(db: Store) -> Path:
    """Where the store is, for a thread that needs a connection of its own."""
    return Path(db.execute("PRAGMA database_list").fetchone()[2])


def _day() -> str:
    return time.strftime("%Y-%m-%d")


def reserve(db: Store, *, project_id: str, purpose: str, model: str, usd: float) -> int:
    """Count a call that is about to be made, and return its number."""
    query = "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    return db.execute(query, (time.time(), _day(), project_id, purpose, model, usd)).lastrowid or 0


def settle(db: Store, call: int, bill: Spend) -> None:
    row = (call, bill.input_tokens, bill.cached_tokens, bill.output_tokens, bill.usd)
    db.execute("INSERT INTO bills VALUES (?, ?, ?, ?, ?)", row)


def count(db: Store) -> int:
    """How many calls were ever made."""
    return int(db.execute("SELECT count(*) FROM calls").fetchone()[0])


def today(db: Store) -> Spend:
    """Since local midnight, by the daemon and by one-off commands."""
    return Spend(*db.execute(f"SELECT {_SUMS} WHERE day = ?", (_day(),)).fetchone())


def by_project(db: Store) -> dict[str, Spend]:
    """All time, by project id; the empty id holds calls about no project."""
    return {key: Spend(*sums) for key, *sums in db.execute(f"SELECT project_id, {_SUMS} GROUP BY 1")}


def by_day(db: Store) -> dict[str, Spend]:
    """By local date (YYYY-MM-DD), oldest first."""
    return {key: Spend(*sums) for key, *sums in db.execute(f"SELECT day, {_SUMS} GROUP BY 1 ORDER BY 1")}
