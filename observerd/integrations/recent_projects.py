"""The repositories in which the agents were last used, from the first lines of their newest transcripts."""

import contextlib
import itertools
import os
from pathlib import Path

from observerd.base.config import ProjectSettings
from observerd.observer.transcripts import locations
from observerd.observer.transcripts.reader import events_of
from observerd.observer.transcripts.records import Context
from observerd.observer.transcripts.registry import FORMATS
from observerd.observer.transcripts.source import open_source
from signals.git.locate import project_of
from store.errors import UserError
from store.records import Agent

_MAX_TRANSCRIPTS = 500
_MAX_LINES = 30


def recent_projects(settings: ProjectSettings) -> dict[str, set[Agent]]:
    """The agents that worked in each, by its root; the latest first."""
    transcripts = [(path, agent) for path, agent in locations.scan([]) if os.path.exists(path)]
    transcripts.sort(key=lambda found: os.path.getmtime(found[0]), reverse=True)
    found: dict[str, set[Agent]] = {}
    for path, agent in transcripts[:_MAX_TRANSCRIPTS]:
        with contextlib.suppress(UserError, OSError):  # the observer reports what it cannot read
            folder = _start_folder(path, agent)
            project = project_of(Path(folder)) if os.path.isabs(folder) and os.path.isdir(folder) else None
            if project and project.common_dir and settings.covers(project.root):
                found.setdefault(project.root, set()).add(agent)
    return found


def _start_folder(path: str, agent: Agent) -> str:
    known = FORMATS[agent]
    reader = known.reader(Context(folder=known.folder_of(path)))
    with open_source(path) as source:
        for line in itertools.islice(source.lines(0), _MAX_LINES):
            if isinstance(line, bytes):
                events_of(reader, line)
            if reader.context.folder:
                break
    return reader.context.folder
