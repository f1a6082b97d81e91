"""`python -m tools.observer_bench ingest | real | context`. Exits 1 if a target is missed."""

import argparse
import sys
from pathlib import Path

from tools.installed import errors_reported
from tools.observer_bench import context, speed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.observer_bench", description=__doc__)
    commands = parser.add_subparsers(dest="name", required=True)
    ingest = commands.add_parser("ingest", help=speed.__doc__)
    ingest.add_argument("--megabytes", type=int, default=1_000)
    ingest.add_argument("--rounds", type=int, default=3)
    real = commands.add_parser("real", help="The same, on all conversations of a public project.")
    real.add_argument("clones", type=Path, help="Holds a bare clone OWNER+NAME of the project.")
    real.add_argument("--project", default="entireio/cli")
    real.add_argument("--rounds", type=int, default=5)
    bounded = commands.add_parser("context", help=context.__doc__)
    bounded.add_argument("--tokens", type=int, nargs="+", default=[70_000, 700_000, 7_000_000])
    given = parser.parse_args()
    with errors_reported():
        if given.name == "ingest":
            met = speed.generated(given.megabytes, given.rounds)
        elif given.name == "real":
            met = speed.real(given.clones, given.project, given.rounds)
        else:
            met = context.run(given.tokens)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
