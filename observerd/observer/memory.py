"""What a project's notes already say, so that an echo of them is not taken for news."""

import os
from contextlib import suppress
from pathlib import Path

from observerd.observer.wording import Statements, paragraphs
from signals.notes.discover import notes_beside, notes_in_checkout
from signals.notes.note import read_note
from store.errors import UserError
from store.records import Project


def statements_of(project: Project) -> Statements:
    """Read from the disk: a project's first turns come before its first audit."""
    sources, texts = [], []
    with suppress(OSError, UserError):
        sources += notes_beside(project)
        if os.path.isdir(project.root):
            sources += notes_in_checkout(Path(project.root))
    for source in sources:
        with suppress(OSError, UserError):  # an audit reports the notes that cannot be read
            texts += paragraphs(read_note(source).text)
    return Statements(texts)
