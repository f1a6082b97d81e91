"""Works out which projects and notes the arguments of `audit` mean."""

import os
from collections.abc import Sequence
from pathlib import Path

from observerd.auditing.project import Focus
from observerd.config import Config
from observerd.files import existing_folder
from signals.git.locate import checkout_of, project_of
from store import projects
from store.db import Store
from store.errors import UserError
from store.records import Project

NOTE_SUFFIXES = (".md", ".mdc", ".markdown", ".txt")

Target = tuple[Project, Focus]


def targets(
    db: Store, config: Config, path: Path | None, notes: Sequence[Path], repo: Path | None
) -> list[Target]:
    folder = existing_folder(repo) if repo else None
    named = [_real(path / note if path and not note.exists() else note) for note in notes]
    if path and path.is_file():
        named.append(_real(path))
    elif path:
        given = existing_folder(path)
        if folder is None:
            folder = given
        elif not named and project_of(given) != project_of(folder):
            named = _notes_in(given)

    folder = folder or (_home_of(named[0]) if named else checkout_of(Path.cwd()))
    if folder:
        return [(project_of(folder), Focus(named, checkout_of(folder)))]
    known = [project for project in projects.known(db) if config.projects.covers(project.root)]
    if not known:
        raise UserError(
            f"{Path.cwd()} is not in a git repository, and observerd knows no project yet.",
            hint="Run `observerd audit PATH`, or `observerd run --once` to find projects from transcripts.",
        )
    return [(project, Focus()) for project in known]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _home_of(note: Path) -> Path:
    return (
        checkout_of(note.parent) or checkout_of(Path.cwd()) or (note.parent if note.exists() else Path.cwd())
    )


def _notes_in(folder: Path) -> list[Path]:
    found = sorted(_real(file) for file in folder.rglob("*") if file.suffix.lower() in NOTE_SUFFIXES)
    if not found:
        raise UserError(
            f"{folder} holds no notes to check against another repository.",
            hint="Name a folder of Markdown notes or a memory export, or leave out --repo.",
        )
    return found
