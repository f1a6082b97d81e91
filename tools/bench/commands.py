"""Whole processes against their yardsticks. The runs alternate, so that a busy machine slows both."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from tools import installed, scratch
from tools.bench.figure import Figure, seconds
from tools.golden.cases import GOLDEN_SET, Case, load_cases
from tools.golden.peers import Peer

RUNS = 3


def audits(clones: Path, peers: Path) -> list[Figure]:
    cases = [_case(case, clones.absolute() / case.name, peers) for case in load_cases(GOLDEN_SET / "cases")]
    first, again, ctxlint, agentslint = map(median, zip(*cases, strict=True))
    return [
        ratio("First audit of a golden case", first, agentslint, "agentslint", 3),
        ratio("The same, against ctxlint", first, ctxlint, "ctxlint", 1),
        ratio("Audit again, nothing changed", again, agentslint, "agentslint", 1),
    ]


def _case(case: Case, repo: Path, peers: Path) -> tuple[float, ...]:
    """Every checker is given the case's labelled notes."""
    audit = ["audit", str(repo), *(f"--note={repo / name}" for name in case.files), "--fail-on=never"]
    runs = []
    for _ in range(RUNS):
        with installed.throwaway_home() as home:
            ours = [seconds(partial(scratch.ask, home, *audit)) for _ in ("first", "again")]
        runs.append(
            [*ours, *(seconds(partial(Peer(name, peers), case, repo)) for name in ("ctxlint", "agentslint"))]
        )
    return tuple(map(median, zip(*runs, strict=True)))


def status() -> list[Figure]:
    with installed.throwaway_home() as home:
        shop = scratch.Repository(home, "shop")
        files = {f"src/part{number}.py": f"PART = {number}\n" for number in range(20)}
        shop.commit({"CLAUDE.md": "".join(f"- See `{name}`.\n" for name in files), **files}, "Start")
        shop.git("mv", "src", "lib")
        shop.commit({}, "Move")
        scratch.ask(home, "audit", shop.root, "--fail-on=never")
        bare = partial(subprocess.run, [sys.executable, "-c", "import typer"], cwd=home, check=True)
        runs = [(seconds(partial(installed.run, ["status"], home)), seconds(bare)) for _ in range(31)]
    ours, theirs = map(median, zip(*runs, strict=True))
    return [ratio("`status`, 20 in the queue", ours, theirs, "`import typer`", 2)]


def ratio(work: str, ours: float, theirs: float, name: str, limit: float) -> Figure:
    measured = f"{ours:.3f} s against {theirs:.3f} s ({ours / theirs:.2f} x)"
    return Figure(work, measured, f"{limit} x {name}", ours <= limit * theirs)
