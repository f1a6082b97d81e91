"""Instruction files that stood still while the work that they describe moved on."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from signals.git.command import GitError, git
from signals.git.snapshot import Snapshot
from signals.hygiene.project_notes import Fault, ProjectNotes, is_memory
from signals.notes.note import Note

IDLE_DAYS = 90
ACTIVE_DAYS = 30
MIN_COMMITS = 3
_DAY = 86_400
_MAX_PATHS = 200


def neglected_instructions(project_notes: ProjectNotes) -> Iterator[Fault]:
    """Age alone never counts: memory must be in use, and the paths that the file names must keep changing."""
    recent = project_notes.now - ACTIVE_DAYS * _DAY
    if not any(note.scope == "shared" and note.mtime > recent for note in project_notes.notes.values()):
        return
    for claim_set in project_notes.claim_sets:
        for file in dict.fromkeys(claim.file for claim in claim_set.claims):
            note = project_notes.notes.get(file or "")
            if claim_set.repo and note and note.scope == "checkout" and not is_memory(note):
                with suppress(GitError):  # the audit itself reports a broken repository
                    yield from _neglected(project_notes, note, claim_set.repo)


def _neglected(project_notes: ProjectNotes, note: Note, repo: Snapshot) -> Iterator[Fault]:
    if not note.path.is_relative_to(repo.root):
        return
    name = note.path.relative_to(repo.root).as_posix()
    # A checkout resets modification times, so a tracked file is dated by its last commit.
    tracked = name in repo.files
    edited = (
        float(git(repo.root, "log", "-1", "--format=%ct", repo.commit, "--", name)) if tracked else note.mtime
    )
    days = int((project_notes.now - edited) / _DAY)
    if days < IDLE_DAYS or (tracked and name in repo.uncommitted):
        return
    paths = _named(project_notes, note, repo)
    if not paths:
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


def _named(project_notes: ProjectNotes, note: Note, repo: Snapshot) -> list[str]:
    from signals.anchors.extract import anchors_of

    folder = note.path.parent.relative_to(repo.root)
    anchors = (anchor for claim in project_notes.claims[str(note.path)] for anchor in anchors_of(claim))
    names = {anchor.value for anchor in anchors if anchor.kind == "path"}
    paths = {(base / name).as_posix() for name in names for base in (Path(), folder)}
    return sorted(path for path in paths if path in repo.files or path in repo.folders)[:_MAX_PATHS]
