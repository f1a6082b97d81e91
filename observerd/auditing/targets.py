"""Works out which projects and notes the arguments of `audit` mean."""

import os
from collections.abc import Sequence
from pathlib import Path

from observerd.auditing import user_folder
from observerd.auditing.project import Focus
from observerd.base import identity
from observerd.base.config import Config
from observerd.base.files import existing_folder
from signals.git.locate import checkout_of, checkouts, current_checkout, is_utf8, project_of
from signals.homes import claude_home
from signals.notes.discover import user_notes
from signals.notes.memory import memory_dir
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
    if path and not (notes or repo) and _real(path) == claude_home() and path.is_dir():
        return _everything(db, config, memory_only=True)
    named = [_real(path / note if path and not note.exists() else note) for note in notes]
    named = [file for note in named for file in (_notes_in(note) if note.is_dir() else [note])]
    if path and path.is_file():
        named.append(_real(path))
    elif path:
        given = existing_folder(path)
        if folder is None:
            folder = given
        elif not named and project_of(given) != project_of(folder):
            named = _notes_in(given)

    if folder is None and named:
        homes: dict[Path, list[Path]] = {}
        for note in named:
            homes.setdefault(_home_of(db, note), []).append(note)
        return [_target(db, home, own) for home, own in homes.items()]
    if folder := folder or current_checkout():
        return [_target(db, folder, named)]
    return _everything(db, config, memory_only=False)


def _everything(db: Store, config: Config, *, memory_only: bool) -> list[Target]:
    """Every project that is known or has memory, then the notes that belong to none."""
    found = [
        *projects.known(db),
        *(identity.project_of(db, root) for root in user_folder.roots_with_memory()),
    ]
    folder = user_folder.agent_home()
    home = identity.project_of(db, folder) if folder else None
    memories = {
        project: user_folder.memory_of(project) for project in found if project != home or project.common_dir
    }
    chosen = [
        (project, Focus(memory if memory_only else ()))
        for project, memory in memories.items()
        if config.projects.covers(project.root) and (memory or not memory_only)
    ]
    personal = user_notes()
    # The settings name projects by their paths, so they cannot be applied to one whose path is not known.
    if not (config.projects.include or config.projects.exclude):
        placed = {note for memory in memories.values() for note in memory}
        personal += [note for note in user_folder.all_memory() if note not in placed]
    if home and personal:
        chosen.append((home, Focus(personal, personal=True)))
    if not chosen:
        raise UserError(
            "The current folder is not in a git repository, and observerd knows no project yet.",
            hint="Run `observerd audit PATH`, or `observerd run --once` to find projects from transcripts.",
        )
    return chosen


def _target(db: Store, folder: Path, notes: Sequence[Path]) -> Target:
    project, checkout = identity.project_of(db, folder), checkout_of(folder)
    return project, Focus(notes, checkout if checkout in checkouts(project) else None)


def _real(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    if not is_utf8(real):
        raise UserError(f"The name {str(real)!a} is not UTF-8.", hint="Rename the note.")
    return real


def _home_of(db: Store, note: Path) -> Path:
    """The code that a note is about: judged against another project's, a true claim would look stale."""
    here = current_checkout()
    for root in [*([here] if here else []), *(Path(project.root) for project in projects.known(db))]:
        if (memory := memory_dir(root)) and note.is_relative_to(memory):
            return root
    is_memory = note.is_relative_to(claude_home() / "projects")
    if not is_memory and (home := checkout_of(note.parent) or here):
        return home
    cause = "It is not known which repository {} is about." if note.exists() else "{} does not exist."
    raise UserError(
        cause.format(note), hint="Name the note's repository with --repo DIR, and check the path."
    )


def _notes_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.suffix.lower() in NOTE_SUFFIXES and file.is_file())
    found = sorted(_real(file) for file in files if "node_modules" not in file.relative_to(folder).parts)
    if not found:
        raise UserError(
            f"{folder} holds no notes to check.",
            hint="Name a folder of Markdown notes or a memory export, or a repository without --repo.",
        )
    return found
