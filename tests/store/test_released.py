"""What a release stored opens, whole, in every later one."""

import json
import lzma
from pathlib import Path

import pytest

from store import schema

RELEASED = sorted((Path(__file__).parent / "released").glob("*.db.xz"))

pytestmark = pytest.mark.usefixtures("in_process")


def history(world):
    """The row count of each append-only table."""
    guarded = world.sql("SELECT DISTINCT tbl_name FROM sqlite_master WHERE name LIKE '%no_delete'")
    return {table: world.sql(f"SELECT count(*) FROM {table}")[0][0] for (table,) in guarded}


def within(old, new):
    """Whether `new` says all that `old` did. It may have more keys."""
    if isinstance(old, dict):
        kept = {key: value for key, value in old.items() if key != "archive"}  # it lies in the present home
        return all(key in new and within(value, new[key]) for key, value in kept.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    if isinstance(old, str) and old.startswith("No note says this."):  # worded afresh, around its source
        return new.endswith(old.partition("/.claude/")[2])
    return old == new


def test_a_released_store_is_kept():
    assert RELEASED


@pytest.mark.parametrize("packed", RELEASED, ids=lambda path: path.name)
def test_a_released_store_opens_with_all_that_it_held(world, packed):
    world.state.mkdir()
    (world.state / "store.db").write_bytes(lzma.decompress(packed.read_bytes()))
    before = history(world)
    assert all(before[table] for table in ("notes", "claims", "findings", "verdicts", "decisions", "calls"))

    for command, said in json.loads(packed.with_suffix("").with_suffix(".json").read_text()).items():
        assert within(said, world.json(*command.split())), command
    assert world.json("status")["turns"] == 1
    assert within(before, history(world))
    assert world.sql("PRAGMA user_version") == [(schema.FORMAT,)]


@pytest.mark.parametrize("packed", RELEASED, ids=lambda path: path.name)
def test_migrating_it_gives_the_schema_of_a_new_store(world, packed):
    """This fails if a released migration is edited."""
    schemas = []
    for content in (b"", lzma.decompress(packed.read_bytes())):
        world.state.mkdir(exist_ok=True)
        (world.state / "store.db").write_bytes(content)
        world.run("status")
        schemas.append(world.sql("SELECT name, sql FROM sqlite_master ORDER BY name"))
    assert schemas[0] == schemas[1]
