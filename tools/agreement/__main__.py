"""Compare a `diagnose` run with a label file, or draw the records for such a run."""

import argparse
import json
import random
from pathlib import Path

from tools.agreement.inputs import read_labels, read_run
from tools.agreement.measures import compare
from tools.installed import ToolError, errors_reported


def _compare(options: argparse.Namespace) -> None:
    report = compare(read_run(options.run), read_labels(options.labels))
    if not report["records"]:
        raise ToolError(f"{options.run} and {options.labels} share no id. Name the labels of these records.")
    print(json.dumps(report, indent=2))
    if options.plots:
        from tools.agreement.plots import draw

        draw(report, options.plots)


def _draw(options: argparse.Namespace) -> None:
    ids = sorted(read_labels(options.labels))
    if options.size < 1 or options.skip < 0 or options.skip + options.size > len(ids):
        raise ToolError(f"{options.labels} has {len(ids)} records. Keep --skip and --size within them.")
    shuffled = random.Random(options.seed).sample(ids, len(ids))
    print(",".join(shuffled[options.skip : options.skip + options.size]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.agreement", description=__doc__)
    commands = parser.add_subparsers(required=True)
    comparing = commands.add_parser("compare", help="print the agreement as JSON")
    comparing.add_argument("run", type=Path, help="a run folder, or the output of --format json")
    comparing.add_argument("labels", type=Path)
    comparing.add_argument("--plots", type=Path, metavar="DIR", help="also draw it there")
    comparing.set_defaults(action=_compare)
    drawing = commands.add_parser("draw", help="print random ids, for `diagnose --only`")
    drawing.add_argument("labels", type=Path)
    drawing.add_argument("--seed", type=int, required=True)
    drawing.add_argument("--size", type=int, required=True)
    drawing.add_argument("--skip", type=int, default=0, help="pass over this many, for a second draw")
    drawing.set_defaults(action=_draw)
    options = parser.parse_args()
    with errors_reported():
        options.action(options)


if __name__ == "__main__":
    main()
