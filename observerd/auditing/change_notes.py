"""A checkout's notes and claims as one commit has them. Nothing is stored."""

import os
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from observerd.auditing import ignores
from observerd.auditing.intake import split_notes
from observerd.auditing.survey import Survey
from signals.git.snapshot import Snapshot
from signals.notes.locations import Kind
from signals.notes.note import NoteSource, note_from, read_note
from store import claims, notes
from store.db import Store
from store.errors import UserError
from store.ids import digest
from store.records import Claim, Problem


class NotesAt(Struct):
    survey: Survey
    claims: list[Claim] = []
    ignored: ignores.Ignores = {}


def notes_at(
    db: Store, project_id: str, repo: Snapshot, files: Mapping[Path, Kind], untracked: Collection[Path]
) -> NotesAt:
    """`files` come from the commit, as far as it has them, but the `untracked` ones from the disk."""
    survey = _read(repo, files, untracked)
    stored, ignored = notes.digests(db, project_id), ignores.load(db, project_id)
    edited = {file: note for file, note in survey.notes.items() if stored.get(file) != note.digest}
    split, _ = split_notes(edited, survey)
    found = NotesAt(survey)
    for file, note in survey.notes.items():
        known = claims.live(db, project_id, file)
        if file in split:
            first_seen = {claim.key: claim.first_seen for claim in known}
            known = [
                replace(
                    claim,
                    id=digest(repo.commit, file, claim.key),
                    first_seen=first_seen.get(claim.key, time.time()),
                )
                for claim in split[file]
            ]
            ignored[file] = ignores.find(note.text, known)
        found.claims += [claim for claim in known if not ignores.covers(ignored, file, claim.line_start)]
    found.ignored = ignored
    return found


def _read(repo: Snapshot, files: Mapping[Path, Kind], untracked: Collection[Path]) -> Survey:
    survey = Survey(heads={repo.root: repo})
    names = {file: os.path.relpath(file, repo.root) for file in files}
    contents = repo.read_many(name for name in names.values() if name not in repo.symlinks)
    for file in sorted(files):
        source = NoteSource(file, "checkout", files[file])
        try:
            if file in untracked:
                survey.notes[str(file)] = read_note(source)
            elif names[file] in contents:
                survey.notes[str(file)] = note_from(source, contents[names[file]], time.time())
            elif names[file] in repo.files and names[file] not in repo.symlinks:
                raise UserError(
                    f"{file} is over 2 MB, or git cannot read it.", hint="Split it, or run `git fsck`."
                )
        except FileNotFoundError:
            continue
        except UserError as error:
            survey.problems.append(Problem(str(file), error.message, error.hint))
        survey.checkout_of[str(file)] = repo.root
    return survey
