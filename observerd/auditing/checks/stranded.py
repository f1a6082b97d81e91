"""Auto-memory that a move left behind: Claude Code names its folder after the project's path."""

import os
from pathlib import Path

from observerd.auditing.checks.check import Audit, Result
from observerd.base.display import plural, short_path
from signals.git.locate import is_utf8
from signals.notes.index import INDEX
from signals.notes.memory import memory_dir
from store import decisions, moves
from store.ids import short_id
from store.records import Alert, Project

STRANDED = "memory-stranded"
RULES = {STRANDED: "Auto-memory was left behind when the project moved."}


def notes_in(folder: Path) -> list[Path]:
    """The index comes last."""
    found = [file for file in folder.rglob("*.md") if is_utf8(file) and file.is_file()]
    own = [file for file in found if os.path.realpath(file) == str(file)]
    return sorted(own, key=lambda file: (file == folder / INDEX, file))


def run(audit: Audit) -> Result:
    db, project = audit.db, audit.project
    former = [old for move in moves.trail(db, project.id).moves for old in move.memory]
    memory = memory_dir(Path(project.root)) if former else None
    if memory is None:
        return Result([])
    brought = {proposal_id for proposal_id, _ in decisions.settled(db, "approve")}
    found = []
    for folder in dict.fromkeys(Path(os.path.realpath(old)) for old in former):
        # The new folder may be a link to the old one.
        left = notes_in(folder) if str(folder) != os.path.realpath(memory) else []
        alert_id = short_id(project.id, STRANDED, str(folder), str(len(former)))
        if left and alert_id not in brought:
            found.append(_alert(alert_id, project, folder, left))
    return Result(found)


def _alert(alert_id: str, project: Project, folder: Path, left: list[Path]) -> Alert:
    return Alert(
        id=alert_id,
        project_id=project.id,
        origin="stranded",
        rule=STRANDED,
        level="hygiene",
        score=0.9,
        subject=str(folder),
        message=f"The project has moved, and Claude Code no longer loads the {plural(len(left), 'file')} "
        f"of auto-memory in {short_path(folder)}.",
        file=str(left[-1]),
        line_start=1,
        line_end=1,
        action="add",
    )
