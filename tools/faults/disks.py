"""A full disk and a read-only folder. They mount file systems, so they run in a private namespace."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tools import installed, scratch
from tools.faults.shop import NOTE, break_claim, open_shop, queued, require, require_sound_store
from tools.observer_bench.generator import Session


@contextlib.contextmanager
def _mounted(folder: Path, *how: str | Path) -> Iterator[None]:
    subprocess.run(["mount", *how, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def full_disk(home: Path) -> str:
    shop, state = open_shop(home), home / "observerd"
    session = Session(home, shop.root, seed=1)
    state.mkdir()
    with (
        _mounted(state, "-t", "tmpfs", "-o", "size=8m", "tmpfs"),
        scratch.daemon(home, "--project", shop.root),
    ):
        break_claim(shop, 0)
        [proposal] = scratch.wait_for(lambda: queued(home), "the first alert")
        scratch.wait_until_idle(home)
        with contextlib.suppress(OSError):
            (state / "filler").write_bytes(bytes(9_000_000))
        break_claim(shop, 1)
        session.path.write_bytes(session.turn(calls=1))
        scratch.wait_for(
            lambda: "disk is full" in (home / "output.log").read_text(), "the daemon's complaint"
        )
        refused = installed.run(["review", "approve", proposal], home)
        require(refused.returncode == 2 and "space" in refused.stderr, f"approval said: {refused.stderr}")
        require((shop.root / "CLAUDE.md").read_text() == NOTE, "the note changed with no record of it")

        (state / "filler").unlink()
        scratch.wait_for(lambda: len(queued(home)) == 2, "the alert that was held up", every=0.5)
        scratch.wait_for(
            lambda: scratch.ask(home, "status")["turns"] == 1, "the turn that was held up", every=0.5
        )
        require(installed.run(["review", "approve", proposal], home).returncode == 0, "approval still fails")
        require_sound_store(home)
    return "named, and the held-up work was done once there was room"


def read_only_notes(home: Path) -> str:
    shop = open_shop(home)
    break_claim(shop, 0)
    with _mounted(shop.root, "--bind", "-o", "ro", shop.root):
        [alert] = scratch.ask(home, "audit", shop.root, "--fail-on=never")["alerts"]
        refused = installed.run(["review", "approve", alert["id"]], home)
        require(refused.returncode == 2 and "CLAUDE.md" in refused.stderr, f"approval said: {refused.stderr}")
        require(queued(home) == [alert["id"]], "the proposal left the queue")
    require(installed.run(["review", "approve", alert["id"]], home).returncode == 0, "approval still fails")
    return "named, the proposal stayed, and approval worked afterwards"
