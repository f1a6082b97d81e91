"""Ingesting transcripts with no model, against a bare `json.loads` loop over the same lines."""

import json
import shutil
import statistics
import sys

from tools.installed import ToolError, command, throwaway_home
from tools.observer_bench.generator import Session, fill
from tools.observer_bench.usage import measured

MAX_MEGABYTES = 150
FILE_SIZE = 3_000_000

_BARE_LOOP = """
import json, pathlib
for path in pathlib.Path(".claude").rglob("*.jsonl"):
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
"""


def run(megabytes: int, rounds: int) -> bool:
    with throwaway_home() as home:
        size, turns = megabytes * 1_000_000, 0
        for seed in range(max(1, size // FILE_SIZE)):
            session = Session(home, home / f"project-{seed % 10}", seed, progress=seed % 2 == 0)
            turns += fill(session, min(size, FILE_SIZE))
        written = sum(path.stat().st_size for path in home.rglob("*.jsonl"))
        print(f"{written / 1e6:,.0f} MB in {turns:,} turns")
        ratios, peak = [], 0.0
        for _ in range(rounds):
            shutil.rmtree(home / "observerd", ignore_errors=True)
            bare = measured([sys.executable, "-c", _BARE_LOOP], home)
            ours = measured([command(), "observe", "--format", "json"], home)
            if (counted := json.loads(ours.output)["turns"]) != turns:
                raise ToolError(f"observerd counted {counted:,} turns of {turns:,}.")
            ratios.append(ours.cpu_seconds / bare.cpu_seconds)
            peak = max(peak, ours.megabytes)
            print(
                f"json.loads {bare.cpu_seconds:.2f} s CPU ({bare.seconds:.2f} s wall); "
                f"observe {ours.cpu_seconds:.2f} s CPU ({ours.seconds:.2f} s wall), {ours.megabytes:.0f} MB"
            )
    ratio = statistics.median(ratios)
    print(f"median ratio {ratio:.2f} (target: at most 1); peak {peak:.0f} MB (target: under {MAX_MEGABYTES})")
    return ratio <= 1 and peak < MAX_MEGABYTES
