"""SIGKILL at random moments: for the daemon, its workers, and approvals and undos under way."""

import contextlib
import os
import random
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from tools import installed, scratch
from tools.faults.shop import CLAIMS, NOTE, break_claim, open_shop, queued, require, require_sound_store
from tools.observer_bench.generator import Session


class _Run:
    def __init__(self, home: Path, seed: int) -> None:
        self.home, self.chance, self.shop = home, random.Random(seed), open_shop(home)
        self.sessions = [Session(home, self.shop.root, seed=seed * 10 + number) for number in range(3)]
        self.unwritten = dict.fromkeys(self.sessions, b"")
        self.turns = 0
        for number in range(CLAIMS):
            break_claim(self.shop, number)
        scratch.ask(home, "audit", self.shop.root, "--fail-on=never")
        self.proposals = queued(home)
        began = time.monotonic()
        require(self._review("approve", self.proposals[0]).wait() == 0, "an approval failed")
        self.review_seconds = time.monotonic() - began
        self.daemon = scratch.start(home, "run")

    def load(self, seconds: float) -> None:
        """Commit, and write turns in pieces that end anywhere in a line."""
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            session = self.chance.choice(self.sessions)
            data = self.unwritten[session] + session.turn(calls=1) + session.turn(calls=0)
            cut = self.chance.randrange(len(data))
            with session.path.open("ab") as file:
                file.write(data[:cut])
            self.unwritten[session] = data[cut:]
            self.turns += 2
            if self.chance.random() < 0.2:
                self.shop.commit({"src/busy.py": f"COUNT = {self.turns}\n"}, "Work")
            time.sleep(0.01)

    def kill_daemon(self, *, workers: bool, supervisor: bool) -> bool:
        self.load(self.chance.uniform(0.05, 3 * self.review_seconds))
        require(
            self.daemon.poll() is None,
            f"the daemon exited by itself: {(self.home / 'output.log').read_text()[-800:]}",
        )
        victims = scratch.children(self.daemon.pid) if workers else []
        if supervisor:
            self.daemon.kill()
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if supervisor:
            self.daemon.wait()
            self.daemon = scratch.start(self.home, "run")
        return supervisor or bool(victims)

    def kill_review(self) -> bool:
        """Half of these aim at the moment when the note's replacement is being written."""
        number = self.chance.randrange(CLAIMS)
        verb = "approve" if f"old{number}" in self.note() else "undo"
        command = self._review(verb, self.proposals[number])
        deadline = time.monotonic() + self.review_seconds * self.chance.uniform(0.4, 1.2)
        aimed, folder_changed = self.chance.random() < 0.5, self.shop.root.stat().st_mtime_ns
        while command.poll() is None:
            if self.shop.root.stat().st_mtime_ns != folder_changed if aimed else time.monotonic() > deadline:
                time.sleep(self.chance.uniform(0, 0.003))
                command.kill()
            time.sleep(0.0002)
        require(
            command.returncode in (0, -signal.SIGKILL),
            f"{verb} failed: {(self.home / 'output.log').read_text()[-800:]}",
        )
        require(self.note().replace("src/new", "src/old") == NOTE, f"a half-written note:\n{self.note()}")
        return command.returncode != 0

    def _review(self, verb: str, proposal: str) -> subprocess.Popen[bytes]:
        if verb == "approve":  # an undo that was killed may not have lived to put it back in the queue
            scratch.ask(self.home, "audit", self.shop.root, "--fail-on=never")
        return scratch.start(self.home, "review", verb, proposal)

    def note(self) -> str:
        return (self.shop.root / "CLAUDE.md").read_text()

    def check_the_end(self) -> None:
        for session, rest in self.unwritten.items():
            with session.path.open("ab") as file:
                file.write(rest)
        require(installed.run(["run", "--once"], self.home).returncode == 0, "the last catch-up failed")
        observed = scratch.ask(self.home, "status")["turns"]
        require(observed == self.turns, f"{observed} turns were observed, of {self.turns} written")
        standing = [proposal for n, proposal in enumerate(self.proposals) if f"old{n}" in self.note()]
        require(sorted(queued(self.home)) == sorted(standing), "the queue does not agree with the note")
        for proposal in set(self.proposals) - set(standing):
            require(self._review("undo", proposal).wait() == 0, "the store does not agree with the note")
        require(self.note() == NOTE, "undo did not restore the note")
        require_sound_store(self.home)


def kills(home: Path, count: int, seed: int) -> str:
    run, done = _Run(home, seed), Counter[str]()
    strikes = {
        "daemon": lambda: run.kill_daemon(workers=False, supervisor=True),
        "workers": lambda: run.kill_daemon(workers=True, supervisor=False),
        "both": lambda: run.kill_daemon(workers=True, supervisor=True),
        "review": run.kill_review,
    }
    try:
        while done.total() < count:
            target = run.chance.choice([*strikes, "review"])
            done[target] += strikes[target]()
    finally:
        run.daemon.kill()
        run.daemon.wait()
    run.check_the_end()
    return (
        f"{count} kills ({', '.join(f'{name} {n}' for name, n in sorted(done.items()))}), {run.turns:,} turns"
    )
