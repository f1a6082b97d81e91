"""Ingesting transcripts with no model, against a bare `json.loads` loop over the same lines."""

import json
import shutil
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.installed import ToolError, command, throwaway_home
from tools.lessons.conversations import everything, lay_out
from tools.observer_bench.generator import Session, fill
from tools.observer_bench.usage import Usage, measured

MAX_MEGABYTES = 150
FILE_SIZE = 3_000_000

_BARE_LOOP = """
import json, pathlib
for path in pathlib.Path(".claude").rglob("*.jsonl"):
    with path.open("rb") as file:
        for line in file:
            try:
                json.loads(line)
            except ValueError:
                pass
"""


def generated(megabytes: int, rounds: int) -> bool:
    with throwaway_home() as home:
        size, turns = megabytes * 1_000_000, 0
        for seed in range(max(1, size // FILE_SIZE)):
            session = Session(home, home / f"project-{seed % 10}", seed, progress=seed % 2 == 0)
            turns += fill(session, min(size, FILE_SIZE))
        return _compare(home, rounds, turns=turns)


def real(clones: Path, project: str, rounds: int) -> bool:
    """`observe` also audits a project that was never audited. That is timed by itself, beforehand."""
    with throwaway_home() as home:
        # In another process: a child's peak of memory starts from its parent's.
        with ProcessPoolExecutor(1) as other:
            other.submit(lay_out, clones, everything(clones, project), home).result()
        return _compare(home, rounds, audited=home / "project")


def _compare(home: Path, rounds: int, *, turns: int | None = None, audited: Path | None = None) -> bool:
    written = sum(path.stat().st_size for path in (home / ".claude").rglob("*.jsonl"))
    ratios, peak, counted = [], 0.0, 0
    for _ in range(rounds):
        shutil.rmtree(home / "observerd", ignore_errors=True)
        if audited:
            _print("first audit", measured([command(), "audit", audited, "--fail-on", "never"], home))
        bare = measured([sys.executable, "-c", _BARE_LOOP], home)
        ours = measured([command(), "observe", "--format", "json"], home)
        counted = json.loads(ours.output)["new_turns"]
        if turns is not None and counted != turns:
            raise ToolError(f"observerd counted {counted:,} turns of {turns:,}.")
        ratios.append(ours.cpu_seconds / bare.cpu_seconds)
        peak = max(peak, ours.megabytes)
        _print("json.loads", bare)
        _print("observe", ours)
    ratio = statistics.median(ratios)
    print(f"{written / 1e6:,.0f} MB in {counted:,} turns")
    print(f"median ratio {ratio:.2f} (target: at most 1); peak {peak:.0f} MB (target: under {MAX_MEGABYTES})")
    return ratio <= 1 and peak < MAX_MEGABYTES


def _print(name: str, used: Usage) -> None:
    print(
        f"{name}: {used.cpu_seconds:.2f} s CPU ({used.seconds:.2f} s wall), {used.megabytes:.0f} MB",
        flush=True,
    )
