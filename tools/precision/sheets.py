"""Worksheets for a labeller. They show neither the level nor the rule of an alert."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from tools.precision.labels import Labels
from tools.precision.runs import LEVELS, Alert, Run

CONTEXT_LINES = 2
LONGEST_CONTEXT_LINE = 160
LONGEST_LINE = 1000
QUESTIONS = {"false": "FALSE?", "worth-attention": "WORTH ATTENTION?"}


def unlabelled(run: Run, labels: Labels) -> list[Alert]:
    """In the order of the notes, so that levels are mixed."""
    alerts = {alert.id: alert for level in LEVELS for alert in run.sample(level) if not labels.find(alert)}
    return sorted(alerts.values(), key=lambda each: (each.repo, each.file, each.line_start or 0, each.id))


def sheet(alerts: Sequence[Alert], clones: Path) -> Iterator[str]:
    for (repo, file), group in groupby(alerts, key=lambda alert: (alert.repo, alert.file or "")):
        clone = clones / repo.replace("/", "+")
        yield f"\n=== {clone} {file}"
        yield from _note(clone / file, list(group))


def _note(note: Path, alerts: Sequence[Alert]) -> Iterator[str]:
    lines = note.read_text(encoding="utf-8", errors="replace").split("\n") if note.is_file() else []
    asked = {alert.line_start or 0 for alert in alerts}
    shown = {number for line in asked for number in _context(lines, line)}
    for number in sorted(shown | asked):
        text = lines[number - 1].rstrip() if 0 < number <= len(lines) else ""
        if text:
            yield f"{number}| {text[: LONGEST_LINE if number in asked else LONGEST_CONTEXT_LINE]}"
        for alert in alerts:
            if (alert.line_start or 0) == number:
                yield f"  >> {alert.id} {QUESTIONS[alert.question]} [{alert.token}] {alert.message}"


def _context(lines: Sequence[str], line: int) -> list[int]:
    """The note's first line, the nearest heading above, and the neighbours."""
    headings = [number for number, text in enumerate(lines[:line], 1) if text.startswith("##")]
    return [1, *headings[-1:], *range(line - CONTEXT_LINES, line + CONTEXT_LINES + 1)]
