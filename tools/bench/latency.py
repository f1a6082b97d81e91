"""From the end of `git commit` to the alert in the queue, on a large made-up repository."""

import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from tools import installed, scratch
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


def _path(number: int) -> str:
    return f"src/area{number // 1000}/unit{number // 50}/module{number}.py"


def _source(number: int, *, limit: int = 30, verb: str = "load") -> str:
    return (
        f"LIMIT_{number} = {limit}\n\n\ndef {verb}_item_{number}(rows):\n    return rows[:LIMIT_{number}]\n"
    )


def _claim(number: int) -> str:
    return (
        f"- Imports go through `{_path(number)}`.\n",
        f"- Exports are written by `{_path(number)}`.\n",
        f"- `LIMIT_{number}` is 30.\n",
        f"- Call `load_item_{number}()` to read a batch.\n",
    )[number % 4]


def build(home: Path, files: int, claims: int) -> scratch.Repository:
    """Claim N is about file N: a quarter each name a path, another path, a value and a function."""
    repo = scratch.Repository(home, "large")
    notes = {
        f".claude/rules/part{first}.md": "".join(map(_claim, range(first, first + CLAIMS_PER_NOTE)))
        for first in range(0, claims, CLAIMS_PER_NOTE)
    }
    tree = {_path(number): _source(number) for number in range(files)} | notes
    head = (
        f"commit refs/heads/main\ncommitter B <b@example.invalid> {int(time.time())} +0000\ndata 5\nStart\n"
    )
    entries = (f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in tree.items())
    repo.git("fast-import", "--quiet", stdin=head + "".join(entries))
    repo.git("reset", "--quiet", "--hard")
    return repo


def break_claim(repo: scratch.Repository, number: int) -> None:
    path = _path(number)
    if number % 4 == 0:
        repo.git("mv", path, path.replace("module", "moved"))
    elif number % 4 == 1:
        repo.git("rm", "--quiet", path)
    changes = {2: {path: _source(number, limit=90)}, 3: {path: _source(number, verb="read")}}
    repo.commit(changes.get(number % 4, {}), f"Change {number}")


def _delays(files: int, claims: int) -> list[float]:
    delays = []
    with installed.throwaway_home() as home:
        repo = build(home, files, claims)
        # The usual case, and the slower: the last commit is so long ago that the worker has gone.
        installed.run(["config", "set", "daemon.worker_idle_seconds", "0"], home)
        with scratch.daemon(home, "--project", repo.root) as daemon:
            scratch.wait_until_idle(home, seconds=900)
            for count in range(1, COMMITS + 1):
                scratch.wait_for(lambda: not scratch.children(daemon.pid), "the worker to go")
                break_claim(repo, count * 11)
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
