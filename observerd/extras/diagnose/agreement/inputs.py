"""Reads a run and a label file."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from observerd.extras.diagnose import memeval, run_folder
from store.errors import UserError

_HINT = 'Name a run (its folder or its JSON output), and labels of the form {"<id>": {"labels": ["1.1"]}}.'
RIGHT = "right"  # the label, and the stage, of a right answer


@dataclass(frozen=True)
class Answer:
    label: str | None  # None: an error record
    votes: tuple[str, ...] = ()
    failed_votes: int = 0


def read_labels(path: Path) -> dict[str, list[str]]:
    """Each record's labels, the earliest stage first."""
    data = memeval.read_json(path, _HINT)
    if not isinstance(data, dict):
        raise UserError(f"{path} is not a label file.", hint=_HINT)
    found = {}
    for record_id, record in data.items():
        labels = record.get("labels") if isinstance(record, dict) else None
        if not isinstance(labels, list) or not all(re.fullmatch(r"[1-4]\.\d", str(x)) for x in labels):
            raise UserError(
                f'{path}: record {record_id} needs "labels", a list like ["1.1"] or [].', hint=_HINT
            )
        found[record_id] = sorted(map(str, labels)) or [RIGHT]
    return found


def read_run(path: Path) -> dict[str, Answer]:
    """From a run folder, or from the output of `diagnose --format json`."""
    answers: dict[str, Answer] = {}
    files: dict[str, str] = {}
    try:
        for row in _rows(path):
            if files.setdefault(row["id"], row.get("file", "")) != row.get("file", ""):
                raise UserError(
                    f"{path} has a record {row['id']} from two files.", hint="Diagnose them apart."
                )
            answers[row["id"]] = Answer(
                (row["label"] or RIGHT) if row["status"] == "completed" else None,
                tuple(vote or RIGHT for vote in row.get("votes", ())),
                len(row.get("failures", ())),
            )
    except (KeyError, TypeError) as error:
        raise UserError(f"{path} is not a run.", hint=_HINT) from error
    return answers


def _rows(path: Path) -> list[Any]:
    if not path.is_dir():
        return list(memeval.read_json(path, _HINT)["results"])
    rows = []
    # Errors come first, so that a record which a later try completed counts as completed.
    for name in (run_folder.ERRORS, run_folder.RESULTS):
        for line in (path / name).read_bytes().splitlines():
            with suppress(ValueError):  # cut short by a kill
                rows.append(json.loads(line))
    return rows
