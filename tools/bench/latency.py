"""From the end of `git commit` to the alert in the queue, on a large made-up repository."""

import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from tools import installed, scratch
from tools.bench import generated
from tools.bench.figure import Figure

COMMITS = 40
CLAIMS_PER_NOTE = 100


def latency() -> list[Figure]:
    small, large = _delays(5_000, 500), _delays(50_000, 5_000)
    slow, growth = quantiles(large, n=20, method="inclusive")[-1], median(large) / median(small)
    work = "Commit to queue, 50,000 files and 5,000 claims"
    return [
        Figure(work, f"95% within {slow:.2f} s, median {median(large):.2f} s", "1 s", slow <= 1),
        Figure("The same, against a tenth of the size", f"{growth:.2f} x", "2 x", growth <= 2),
    ]


def _delays(files: int, claims: int) -> list[float]:
    delays = []
    with installed.throwaway_home() as home:
        notes = {
            f".claude/rules/part{first}.md": generated.claims(range(first, first + CLAIMS_PER_NOTE))
            for first in range(0, claims, CLAIMS_PER_NOTE)
        }
        repo = generated.build(home, files, notes)
        # The usual case, and the slower: the last commit is so long ago that the worker has gone.
        installed.run(["config", "set", "daemon.worker_idle_seconds", "0"], home)
        with scratch.daemon(home, "--project", repo.root) as daemon:
            scratch.wait_until_idle(home, seconds=900)
            for count in range(1, COMMITS + 1):
                scratch.wait_for(lambda: not scratch.children(daemon.pid), "the worker to go")
                generated.break_claim(repo, count * 11)
                began = time.perf_counter()
                scratch.wait_for(partial(_has_queued, home, count), f"alert {count}", every=0.005)
                delays.append(time.perf_counter() - began)
            if (
                len([i for i in scratch.ask(home, "review", "list")["items"] if i["level"] == "stale"])
                != COMMITS
            ):
                raise installed.ToolError("The queue does not hold one stale claim for each commit.")
    return delays


def _has_queued(home: Path, count: int) -> bool:
    """The daemon logs an audit after its alerts are stored."""
    return (home / "output.log").read_text().count("new_stale=1") >= count
