import sqlite3

import pytest

from observerd.base.config import Config
from observerd.observer.ingest import ingest
from store import findings
from tests.support.transcripts import Claude

pytestmark = pytest.mark.usefixtures("in_process")


def test_a_search_shows_where_each_finding_came_from(world):
    chat = Claude(world, world.root).turn("Always pin \x1b[2Jbase images.").turn("Never cache builds.")
    world.run("observe")

    shown = world.run("findings", "image").stdout

    assert "From the user in Claude Code" in shown
    assert f"{chat.path.name}:1" in shown
    assert "cache" not in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("query", "count"),
    [("CACHING", 1), ("build cach", 1), ("src/cart.py", 1), ("cache cart", 0), ('" OR * NEAR(', 0), ("-", 0)],
)
def test_a_query_is_words_and_never_syntax(world, db, query, count):
    Claude(world, world.root).turn("Never cache builds.").turn("Never edit src/cart.py by hand.")
    ingest(db, Config())
    assert len(findings.search(db, query)) == count


def test_a_correction_and_its_undo_delete_nothing(world, db):
    chat = Claude(world, world.root).turn("Never edit old.py by hand.")
    ingest(db, Config())
    [old] = findings.latest(db, None)

    findings.supersede(db, old.id, "renamed", "Never edit new.py by hand.")
    chat.turn("Never edit old.py by hand.")  # a repeat does not overturn the user's decision
    ingest(db, Config())
    assert [claim.text for claim in findings.as_claims(db, old.project_id)] == ["Never edit new.py by hand."]

    findings.restore(db, old.id)
    assert [finding.id for finding in findings.live(db, old.project_id)] == [old.id]
    assert findings.count(db, superseded=True) == 2
    for table in ("findings", "finding_events", "sightings"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            db.execute(f"DELETE FROM {table}")
