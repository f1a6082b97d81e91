"""Instruction files that stood still while the work that they describe moved on."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from signals.git.command import GitError, git
from signals.git.snapshot import Snapshot
from signals.hygiene.shelf import Fault, Shelf, is_memory
from signals.notes.note import Note

IDLE_DAYS = 90
ACTIVE_DAYS = 30
MIN_COMMITS = 3
_DAY = 86_400
_MAX_PATHS = 200


def neglected_instructions(shelf: Shelf) -> Iterator[Fault]:
    """Age alone never counts: memory must be in use, and the paths that the file names must keep changing."""
    recent = shelf.now - ACTIVE_DAYS * _DAY
    if not any(note.scope == "shared" and note.mtime > recent for note in shelf.notes.values()):
        return
    for scene in shelf.scenes:
        for file in dict.fromkeys(claim.file for claim in scene.claims):
            note = shelf.notes.get(file or "")
            if scene.repo and note and note.scope == "checkout" and not is_memory(note):
                with suppress(GitError):  # the audit itself reports a broken repository
                    yield from _neglected(shelf, note, scene.repo)


def _neglected(shelf: Shelf, note: Note, repo: Snapshot) -> Iterator[Fault]:
    if not note.path.is_relative_to(repo.root):
        return
    name = note.path.relative_to(repo.root).as_posix()
    # A checkout resets modification times, so a tracked file is dated by its last commit.
    tracked = name in repo.files
    edited = (
        float(git(repo.root, "log", "-1", "--format=%ct", repo.commit, "--", name)) if tracked else note.mtime
    )
    days = int((shelf.now - edited) / _DAY)
    if days < IDLE_DAYS or (tracked and name in repo.uncommitted) or not (paths := _named(shelf, note, repo)):
        return
    since = f"--since=@{int(edited) + 1} +0000"
    commits = int(git(repo.root, "rev-list", "--count", since, repo.commit, "--", *paths))
    if commits >= MIN_COMMITS:
        yield Fault(
            file=str(note.path),
            subject=note.path.name,
            message=f"{name} was last edited {days} days ago. Since then memory has changed, and {commits} "
            "commits touched paths that it names. It may all still hold; it is worth a reading.",
            strength=0.1,
        )


def _named(shelf: Shelf, note: Note, repo: Snapshot) -> list[str]:
    from signals.anchors.extract import anchors_of

    folder = note.path.parent.relative_to(repo.root)
    anchors = (anchor for claim in shelf.claims[str(note.path)] for anchor in anchors_of(claim))
    names = {anchor.value for anchor in anchors if anchor.kind == "path"}
    paths = {(base / name).as_posix() for name in names for base in (Path(), folder)}
    return sorted(path for path in paths if path in repo.files or path in repo.folders)[:_MAX_PATHS]
