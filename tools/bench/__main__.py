"""Measures observerd's speed and size, and exits 1 if a target is missed."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from tools import installed
from tools.bench import changes, commands, latency, long_note, resident
from tools.bench.figure import Figure


def main() -> None:
    parts: dict[str, Callable[[], list[Figure]]] = {
        "audits": lambda: commands.audits(options.clones, options.peers),
        "staged": lambda: changes.staged(options.clones, options.peers),
        "line": long_note.added_line,
        "status": commands.status,
        "latency": latency.latency,
        "idle": resident.idle,
        "soak": resident.soak,
    }
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--clones", type=Path, default=Path("clones"), help="the golden cases' repositories")
    parser.add_argument("--peers", type=Path, default=Path("peers"), help="where the peers are installed")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part named {unknown.pop()}")
    missed = False
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    with installed.errors_reported():
        for name in options.parts or parts:
            for figure in parts[name]():
                print("", *figure[:3], "yes" if figure.met else "no", "", sep=" | ", flush=True)
                missed |= not figure.met
    sys.exit(missed)


if __name__ == "__main__":
    main()
