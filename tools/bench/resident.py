"""What the daemon holds while idle, and over a long run. It reads /proc, so it needs Linux."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from tools import installed, scratch
from tools.bench.figure import Figure
from tools.observer_bench.generator import Session

IDLE_SECONDS = 605  # so that one rescan falls inside
NOTE = {"CLAUDE.md": "- The cart lives in `src/cart.py`.\n- `LIMIT` is 0.\n", "src/cart.py": "LIMIT = 0\n"}


class Held(NamedTuple):
    megabytes: float
    threads: int
    descriptors: int


def _held(pid: int) -> Held:
    """By the daemon and its workers together."""
    pages = threads = descriptors = 0
    for process in (Path(f"/proc/{member}") for member in (pid, *scratch.children(pid))):
        with suppress(FileNotFoundError, ProcessLookupError):
            pages += int((process / "statm").read_text().split()[1])
            threads += len(os.listdir(process / "task"))
            descriptors += len(os.listdir(process / "fd"))
    return Held(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, threads, descriptors)


def _cpu_seconds(pid: int) -> float:
    """Its own, and that of the children which it has waited for."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


class _Overloaded(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_error(529)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _model() -> Iterator[dict[str, str]]:
    """A model that takes calls and answers none: the SDK is loaded and used all the same."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Overloaded) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield installed.model_environment(f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def idle() -> list[Figure]:
    with installed.throwaway_home() as home, _model() as model:
        for number in range(100):
            repo = scratch.Repository(home, f"project{number}")
            repo.commit(NOTE, "Start")
            for session in (Session(home, repo.root, seed=number * 100 + n) for n in range(100)):
                session.path.write_bytes(session.turn(calls=0))
        installed.run(["config", "set", "model.backend", "anthropic"], home)
        installed.run(["config", "allow", repo.root, "--yes"], home)
        with scratch.daemon(home, extra_env=model) as daemon:
            scratch.wait_for(
                lambda: scratch.ask(home, "status")["spend"]["today"]["calls"], "a call", seconds=900, every=2
            )
            installed.run(["config", "revoke", repo.root], home)  # or it would try again, which is not idling
            time.sleep(120)
            scratch.wait_until_idle(home, seconds=900)
            scratch.wait_for(lambda: not scratch.children(daemon.pid), "the workers to go", every=2)
            before = _cpu_seconds(daemon.pid)
            time.sleep(IDLE_SECONDS)
            share, held = (_cpu_seconds(daemon.pid) - before) / IDLE_SECONDS, _held(daemon.pid)
            status = scratch.ask(home, "status")
    work = f"Idle after model calls, {len(status['projects'])} projects and {status['turns']:,} transcripts"
    measured = f"{share:.3%} of a core, {held.megabytes:.0f} MB"
    return [Figure(work, measured, "0.1% and 60 MB", share < 0.001 and held.megabytes < 60)]


def soak(commits: int = 10_000) -> list[Figure]:
    samples = []
    with installed.throwaway_home() as home:
        repo = scratch.Repository(home, "shop")
        repo.commit(NOTE, "Start")
        with scratch.daemon(home, "--project", repo.root) as daemon:
            for number in range(commits):
                if number % 100 == 0:
                    session = Session(home, repo.root, seed=number, progress=False)
                with session.path.open("ab") as file:
                    file.writelines(session.turn(calls=0) for _ in range(10))
                repo.commit({"src/cart.py": f"LIMIT = {number % 50}\n"}, f"Change {number}")
                if number % 20 == 0:
                    samples.append(_held(daemon.pid))
            scratch.wait_for(
                lambda: scratch.ask(home, "status")["turns"] == commits * 10, "every turn", every=1
            )
    quarter = len(samples) // 4
    early, late = (
        Held(*map(max, zip(*part, strict=True)))
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    measured = (
        f"peaks of the second and last quarter: {early.megabytes:.0f} and {late.megabytes:.0f} MB, "
        f"{early.threads} and {late.threads} threads, {early.descriptors} and {late.descriptors} descriptors"
    )
    flat = all(after <= before * 1.1 + 2 for before, after in zip(early, late, strict=True))
    return [
        Figure(f"Soak of {commits:,} commits and {commits * 10:,} turns", measured, "flat, within 10%", flat)
    ]
