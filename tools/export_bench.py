"""How the audit of an export grows with its size: `python -m tools.export_bench`."""

import argparse
import json
import random
import resource
import sys
from collections.abc import Callable

from tools.installed import ToolError, errors_reported, run, throwaway_home

MAX_RATIO = 15

_chance = random.Random(1)
_WORDS = ["".join(_chance.choices("abcdefghiklmnoprstu", k=7)) for _ in range(20_000)]
# All but the first are the hard cases for a search of duplicates: every text resembles many others.
SHAPES: dict[str, Callable[[int], str]] = {
    "varied": lambda _: " ".join(_chance.sample(_WORDS, 12)),
    "500 words": lambda _: " ".join(_chance.sample(_WORDS[:500], 12)),
    "100 words": lambda _: " ".join(_chance.sample(_WORDS[:100], 12)),
    "one template": lambda n: (
        f"The service of team {n % 300} keeps its own logs in shard {n // 300} for a month"
    ),
    "all the same": lambda _: "The user prefers short answers with no emoji",
}


def cpu_seconds(shape: str, size: int) -> float:
    """Of the whole command, which is steadier than the clock on a busy machine."""
    with throwaway_home() as home:
        memories = [{"id": str(n), "memory": SHAPES[shape](n), "user_id": "ann"} for n in range(size)]
        (home / "export.json").write_text(json.dumps({"results": memories}))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = run(["audit", "export.json", "--format", "json"], home, timeout=None)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode or len(json.loads(done.stdout)["entries"]) != size:
        raise ToolError(f"The audit failed: {done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="the smaller of the two sizes")
    size = parser.parse_args().size
    worst = 0.0
    for shape in SHAPES:
        small, large = cpu_seconds(shape, size), cpu_seconds(shape, size * 10)
        worst = max(worst, large / small)
        print(f"{shape:<14}{small:6.1f} s{large:7.1f} s{large / small:6.1f} times", flush=True)
    return int(worst > MAX_RATIO)


if __name__ == "__main__":
    with errors_reported():
        sys.exit(main())
