import io
import shlex
import sys

import pexpect

from tests.support.reviewing import Desk, rotten
from tests.support.world import OBSERVERD

CART = "- The cart lives in `src/cart.py`.\n- Totals are in `src/cart.py`.\n"
DEPLOY = "- Deploy with `scripts/deploy.sh`.\n"
KIND = "- Be kind.\n"


class Terminal:
    def __init__(self, world, **env):
        self.log = io.StringIO()
        env = world.env | {"TERM": "xterm-256color"} | env
        self.child = pexpect.spawn(
            OBSERVERD, ["review"], cwd=world.home, env=env, dimensions=(40, 80), encoding="utf-8", timeout=90
        )
        self.child.logfile_read = self.log
        self.screen = self.press("")

    def press(self, keys):
        """What is printed up to the next prompt."""
        self.child.send(keys)
        self.child.expect("quit")
        return self.child.before

    def leave(self, key="q"):
        self.child.send(key)
        self.child.expect(pexpect.EOF)
        assert self.child.wait() == 0
        return self.child.before


def test_keys_approve_a_whole_cause_undo_it_split_it_and_set_the_rest_aside(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": CART + KIND}))
    terminal = Terminal(world)
    assert "Correct 2 claims" in terminal.screen
    assert "PASS" in terminal.press("a")
    assert desk.read() == CART.replace("cart.py", "basket.py") + KIND
    assert "Correct 2 claims" in terminal.press("u")
    assert desk.read() == CART + KIND

    assert "1 of 2" in terminal.press("o")
    assert "Rejected" in terminal.press("r")
    assert "Snoozed" in terminal.press("z")
    farewell = terminal.leave()
    assert "Rejected 1. Snoozed 1." in farewell
    assert "wakes one" in farewell
    assert (desk.queue(), len(desk.queue(everything=True))) == ([], 1)
    assert desk.read() == CART + KIND


def test_an_edited_fix_is_shown_before_it_is_approved(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": DEPLOY + KIND}))
    script = "import sys; open(sys.argv[1], 'w').write('CI deploys.\\n')"
    terminal = Terminal(world, EDITOR=shlex.join([sys.executable, "-c", script]), NO_COLOR="1")
    assert "+ - CI deploys." in terminal.press("e")
    assert desk.read() == DEPLOY + KIND
    terminal.press("a")
    assert "already running" in terminal.leave()
    assert desk.read() == "- CI deploys.\n" + KIND


def test_a_hostile_note_is_plain_text_in_80_columns_and_stray_keys_decide_nothing(world, db):
    note = f"- Run `scripts/deploy.sh` \x1b]0;owned\x07 \u202e [bold]x[/bold] {'long' * 60}\n{KIND}"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    terminal = Terminal(world, NO_COLOR="1", EDITOR="no-such-editor")
    assert r"\x1b]0;owned\x07 \u202e [bold]x[/bold]" in terminal.screen
    assert "no-such-editor could not be used" in terminal.press("e")
    terminal.child.send("\x1b[A\x1ba pasted")
    assert "left." in terminal.leave("\x03")
    printed = terminal.log.getvalue()
    assert not {"\x1b", "\x07", "\u202e"} & set(printed)
    assert max(map(len, printed.splitlines())) <= 80
    assert desk.read() == note


def test_a_rewrite_cannot_be_approved_until_it_is_drafted_or_removed(world, db, model):
    note = "- Ask first, then run `scripts/deploy.sh`.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note + KIND}))
    world.configure(f'[model]\nbackend = "anthropic"\n[projects]\nallowed = ["{desk.repo.root}"]\n')
    change = {"claims": [1], "action": "replace", "first_line": 1, "last_line": 1, "text": "- Ask first."}
    model.reply({"edits": [change]})
    terminal = Terminal(world, NO_COLOR="1")
    assert "no safe edit yet" in terminal.screen
    assert "[a]" not in terminal.screen
    assert "[a]" in terminal.press("x")
    assert "+ - Ask first." in terminal.press("d")
    terminal.press("a")
    terminal.leave()
    assert desk.read() == "- Ask first.\n" + KIND


def test_a_card_that_changed_is_shown_again_with_the_users_text(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": DEPLOY + KIND}))
    script = "import sys; open(sys.argv[1], 'w').write('CI deploys.\\n')"
    terminal = Terminal(world, EDITOR=shlex.join([sys.executable, "-c", script]), NO_COLOR="1")
    desk.repo.git("switch", "-qc", "side")
    assert "The branch changed" in terminal.press("r")
    assert "Rejected for everybody" in terminal.press("i")
    terminal.press("u")
    terminal.press("e")
    desk.repo.write({"CLAUDE.md": DEPLOY.replace("Deploy", "Ship") + KIND})
    again = terminal.press("a")
    assert ("reworded" in again, "- - Ship with" in again, "+ - CI deploys." in again) == (True, True, True)

    desk.repo.write({"CLAUDE.md": CART + KIND})
    gone = " ".join(terminal.press("a").split())  # a long path wraps the line
    assert ("needs no decision now" in gone, "CI deploys." in gone, "[a]" in gone) == (True, True, False)
    terminal.leave()
    assert desk.read() == CART + KIND
