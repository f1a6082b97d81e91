"""`observerd diagnose RUN --labels FILE`: prints how far a run agrees with the labels."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from observerd.base.display import plural, short_path
from observerd.base.output import notice, say, say_json
from observerd.extras.diagnose.agreement.inputs import read_labels, read_run
from observerd.extras.diagnose.agreement.measures import compare
from store.errors import UserError


def run(finished: Path, labels: Path, plots: Path | None, *, as_json: bool) -> None:
    if plots and importlib.util.find_spec("matplotlib") is None:
        hint = "Install observerd with its `plots` extra, or add that package beside it."
        raise UserError("--plots needs the Python package matplotlib.", hint=hint)
    report = compare(read_run(finished), read_labels(labels))
    if not report["records"]:
        raise UserError(f"{finished} and {labels} share no id.", hint="Name the labels of these records.")
    if as_json:
        say_json(report)
    else:
        _print("stage", report["stage"])
        _print("label", report["label"])
        say(f"Left out: {plural(report['without_a_label'], 'record')} without a label.")
    if plots:
        from observerd.extras.diagnose.agreement.plots import draw

        draw(report, plots)
        notice(f"The plots are in {short_path(plots.absolute())}.")


def _print(name: str, level: Mapping[str, Any]) -> None:
    heading = f"By {name}: {level['agreed']:,} of {level['of']:,} agree"
    if level["of"]:
        low, high = level["interval_95"]
        heading += f" ({level['rate']:.0%}; 95% interval {low:.0%} to {high:.0%})"
    if level["kappa"] is not None:
        heading += f", kappa {level['kappa']:.2f}"
    say((f"{heading}; {plural(level['errors'], 'error')}", "bold"))
    for row, rate in level["by_class"].items():
        say(f"  {row:<13}{rate['agreed']:>5,} of {rate['of']:<5,} ", (plural(rate["errors"], "error"), "dim"))
