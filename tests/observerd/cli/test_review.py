import subprocess

import pytest

from tests.support.reviewing import Desk, rotten
from tests.support.world import OBSERVERD

CART = "- The cart lives in `src/cart.py`.\n"
DEPLOY = "- Deploy with `scripts/deploy.sh`.\n"
NOTE = f"# Shop\n\n{CART}{DEPLOY}- Be kind."


@pytest.mark.usefixtures("in_process")
def test_list_show_approve_and_undo_by_id(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    items = {item["action"]: item for item in world.json("review", "list")["items"]}
    correct, supersede = items["correct"], items["supersede"]
    assert (supersede["file"], supersede["line_start"]) == (str(desk.repo.root / "CLAUDE.md"), 4)

    card = world.run("review", "show", supersede["id"][:6], env={"COLUMNS": "200"}).stdout
    for fact in (f"- {DEPLOY.strip()}", supersede["broke_in"][:7], "Drop the scripts", "rules", "(on main)"):
        assert fact in card
    assert desk.read() == NOTE

    done = world.json("review", "approve", correct["id"], supersede["id"])
    assert [check["result"] for one in done["decisions"] for check in one["checks"]] == ["PASS"] * 5
    assert desk.read() == "# Shop\n\n- The cart lives in `src/basket.py`.\n- Be kind."
    assert "already decided" in world.run("review", "approve", correct["id"], code=2).stderr
    assert DEPLOY[2:] in world.run("review", "history").stdout

    world.run("review", "undo", correct["id"])
    assert desk.read() == NOTE.replace(DEPLOY, "")


@pytest.mark.usefixtures("in_process")
def test_one_unknown_id_decides_nothing_and_one_refusal_stops_no_other(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    ids = [desk.about("src/cart.py").id, desk.about("scripts/deploy.sh").id]
    assert "No proposal has the id zzz" in world.run("review", "approve", *ids, "zzz", code=2).stderr
    assert desk.read() == NOTE

    edited = NOTE.replace("The cart", "Our cart")
    desk.repo.write({"CLAUDE.md": edited})
    done = world.run("review", "approve", *ids, code=2)
    assert f"proposal {ids[0]} has changed" in done.stderr
    assert "already running keep the old text" in done.stdout
    assert desk.read() == edited.replace(DEPLOY, "")


def test_the_patch_makes_the_same_change_as_approval(world, db):
    files = {"my dir é/CLAUDE.md": f"Be kind.\r\n\r\n{CART.strip()}", ".claude/rules/ship.md": DEPLOY}
    desk = Desk(db, rotten(world, files))
    waiting = desk.queue()
    patch = world.root / "fix.patch"
    with patch.open("wb") as file:  # not `world.run`, which would translate the line ends
        command = [OBSERVERD, "review", "show", "--patch", *(proposal.id for proposal in waiting)]
        subprocess.run(command, stdout=file, check=True)
    for proposal in waiting:
        desk.approve(proposal)
    assert len(desk.repo.git("status", "--porcelain").splitlines()) == 2
    desk.repo.git("apply", "--reverse", patch)
    assert desk.repo.git("status", "--porcelain") == ""


def test_with_no_terminal_the_queue_is_listed_and_nothing_is_decided(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    done = world.run("review", stdin="a\na\n")
    assert "2 proposals" in done.stdout
    assert "observerd review approve ID" in done.stderr
    assert desk.read() == NOTE
