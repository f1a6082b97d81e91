"""Draws a comparison as PNG files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Level = Mapping[str, Any]


def draw(report: Mapping[str, Any], folder: Path) -> None:
    """One file for each measure, with stages on the left and labels on the right."""
    folder.mkdir(parents=True, exist_ok=True)
    plots = {"agreement": _agreement, "distribution": _distribution, "confusion": _confusion, "votes": _votes}
    for name, plot in plots.items():
        figure = Figure(figsize=(13, 5.5), layout="constrained")
        figure.suptitle(f"{report['records']} records, {report['errors']} of them errors")
        for column, level in enumerate(("stage", "label"), 1):
            axes = figure.add_subplot(1, 2, column)
            axes.set_title(f"By {level}: {plot(axes, report[level])}")
        figure.savefig(folder / f"{name}.png", dpi=100)


def _agreement(axes: Axes, level: Level) -> str:
    rows = level["by_class"]
    bars = axes.bar(list(rows), [row["rate"] or 0 for row in rows.values()])
    axes.bar_label(bars, [f"{row['agreed']}/{row['of']}" for row in rows.values()])
    axes.set(ylim=(0, 1.08), ylabel="share that the run agreed with", xlabel="label file")
    return f"{level['agreed']} of {level['of']} agree, kappa {level['kappa']}"


def _distribution(axes: Axes, level: Level) -> str:
    places = range(len(level["classes"]))
    for shift, (source, counts) in zip((-0.2, 0.2), level["distribution"].items(), strict=True):
        axes.bar_label(axes.bar([x + shift for x in places], list(counts.values()), 0.4, label=source))
    axes.set_xticks(places, level["classes"])
    axes.set_ylabel("records")
    axes.legend()
    return "distribution"


def _confusion(axes: Axes, level: Level) -> str:
    rows, places = level["confusion"], range(len(level["classes"]))
    axes.imshow(rows, cmap="Blues", vmin=0)
    darkest = max(map(max, rows))
    for y, row in enumerate(rows):
        for x, count in enumerate(row):
            colour = "white" if 2 * count > darkest else "black"
            axes.text(x, y, str(count or ""), ha="center", va="center", color=colour)
    axes.set_xticks(places, level["classes"])
    axes.set_yticks(places, level["classes"])
    axes.set(xlabel="run", ylabel="label file")
    return "confusion"


def _votes(axes: Axes, level: Level) -> str:
    votes = level["votes"]
    if not votes["records"]:
        axes.set_axis_off()
        return "no record has two votes"
    axes.bar_label(axes.bar(list(votes["splits"]), list(votes["splits"].values())))
    axes.set(xlabel="how the votes split", ylabel="records")
    return f"{votes['unanimous']:.0%} unanimous, {votes['failed_votes']} failed votes"
