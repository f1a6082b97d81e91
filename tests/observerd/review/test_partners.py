import pytest

from observerd.base import config
from observerd.review import partners
from tests.support.reviewing import Desk, rotten

pytestmark = pytest.mark.usefixtures("in_process")

STEPS = "# Totals\n\n```sh\npython src/cart.py\ngit add src/cart.py\n```\n"
NOTE = f"{STEPS}\n- See `scripts/seed.py`.\n- Be kind.\n\n# Tax\n\nTax is added in `src/cart.py`.\n"


def at_line(desk, line):
    return next(one.id for one in desk.queue(everything=True) if one.alert.line_start == line)


def test_an_approval_mends_the_same_thing_in_its_section_and_no_more(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    first = at_line(desk, 4)
    [shown] = world.json("review", "show", first)["items"]
    assert "+git add src/basket.py" in shown["diff"]
    world.run("review", "approve", first)
    assert desk.read() == NOTE.replace(STEPS, STEPS.replace("cart", "basket"))
    world.run("review", "undo", first)
    assert desk.read() == NOTE


def test_named_proposals_stay_decisions_of_their_own(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    ids = [at_line(desk, 4), at_line(desk, 5)]
    made = world.json("review", "approve", *ids)["decisions"]
    assert [decision["proposals"] for decision in made] == [[ids[0]], [ids[1]]]


def test_a_card_has_the_other_edits_of_its_claims_unless_they_are_set_apart(world, db):
    note = "- Core: `src/cart.py`, `scripts/seed.py`, `src/prices.py`\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    first, second = waiting = desk.queue()
    assert partners.by_cause(db, config.load(), waiting, ()) == [[first, second]]
    assert partners.by_cause(db, config.load(), waiting, [second.id]) == [[first], [second]]
    assert partners.by_cause(db, config.load(), [first], (), passed=[second.id]) == [[first]]


def test_a_snoozed_edit_is_not_taken_along(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    world.run("review", "snooze", at_line(desk, 5))
    world.run("review", "approve", at_line(desk, 4))
    assert desk.read() == NOTE.replace("python src/cart", "python src/basket")


def test_the_list_shows_the_suspect_that_an_approval_takes_along(world, db):
    note = "# Totals\n\nTax is added in `src/cart.py`.\n\n```sh\n# create src/cart.py\n```\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    stale, suspect = world.json("review", "list")["items"]
    assert (stale["level"], suspect["level"], suspect["group"]) == ("stale", "suspect", stale["id"])
    world.run("review", "approve", stale["id"])
    assert desk.read() == note.replace("cart", "basket")
