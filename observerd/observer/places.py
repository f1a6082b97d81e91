"""Which project a turn belongs to, and whether the user wants it read."""

import os
import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from observerd.base import config, identity
from observerd.base.config import ProjectSettings
from observerd.base.opening import open_store
from observerd.observer.transcripts.records import Context
from signals.git.locate import checkout_of
from store import moves, projects, transcripts
from store.db import Store
from store.errors import UserError
from store.records import Project

# The scratch folder in which observerd starts an agent as its model.
_OWN_FOLDER = re.compile(r".*/observerd-\w{8}")
# Where tools put the worktrees of a checkout: beside it or inside it.
_WORKTREE = re.compile(r"(/.*?[^/])(?:[-._]worktrees|/\.worktrees|/\.claude/worktrees)/[^/]++")


class Home(NamedTuple):
    project: Project
    checkout: str  # the top of the worktree; outside git, where the session started


def project_at(folder: Path) -> Project:
    """The project that the user named. Its folder may be gone, since its transcripts outlive it."""
    if os.path.isfile(folder):
        raise UserError(f"{folder} is a file, not a project.", hint="Name the project's folder.")
    with open_store() as db:
        return identity.project_of(db, folder)


def is_own_call(context: Context) -> bool:
    return (
        context.headless
        and bool(_OWN_FOLDER.fullmatch(context.folder))
        and not checkout_of(Path(context.folder))
    )


def is_excluded(folder: str, settings: ProjectSettings) -> bool:
    return not ProjectSettings(exclude=settings.exclude).covers(os.path.realpath(folder))


def _usable(folder: str) -> bool:
    return os.path.isabs(folder) and "\0" not in folder and len(folder) < 1_000


def _removed_worktree(db: Store, folder: str) -> Home | None:
    """Git has forgotten it, so only its name tells that it is not a project of its own."""
    named = _WORKTREE.match(folder)
    if named is None or os.path.isdir(named[0]):
        return None
    main = Path(named[1])
    related = os.path.lexists(main / ".git") or not os.path.isdir(main.parent)
    return Home(identity.project_of(db, main), named[0]) if related else None


class Places:
    """Remembers its answers, so it must not outlive one pass."""

    def __init__(self, db: Store, settings: ProjectSettings, only: Project | None = None) -> None:
        self._db, self._settings, self._only = db, settings, only
        self._home = cache(self._find)
        self._covers = cache(lambda folder: self._settings.covers(os.path.realpath(folder)))
        self._excluded_since_move = cache(self._is_excluded_since_move)
        self._excluded = cache(lambda folder: is_excluded(folder, settings))

    def home(self, context: Context) -> Home | None:
        """None if the transcript names no folder."""
        return self._home(context.folder, context.cwd)

    def wanted(self, context: Context, visited: Iterable[str] = ()) -> bool:
        """Its project is included, and it touched no folder that is excluded."""
        if not (self._settings.include or self._settings.exclude or self._only):
            return True
        home = self.home(context)
        if home and self._only and home.project.id != self._only.id:
            return False
        if home is None or not (self._covers(home.project.root) or self._covers(home.checkout)):
            return False
        if self._excluded_since_move(home.project):
            return False
        touched = (home.project.root, context.folder, context.cwd, *visited)
        return not any(map(self._excluded, filter(_usable, touched)))

    def _is_excluded_since_move(self, project: Project) -> bool:
        """A move adds the new place to the exclusions, perhaps after this pass had read them."""
        has_moved = bool(moves.trail(self._db, project.id).moves)
        return has_moved and is_excluded(project.root, config.load().projects)

    def _find(self, start: str, cwd: str) -> Home | None:
        folders = [folder for folder in (cwd, start) if _usable(folder)]
        for folder in folders:
            if earlier := self._earlier(Path(folder)) or _removed_worktree(self._db, folder):
                return earlier
            if checkout := checkout_of(Path(folder)):
                return Home(identity.project_of(self._db, checkout), str(checkout))
        # Outside git, a `cd` into a sub-folder must not make another project.
        return Home(identity.project_of(self._db, Path(folders[-1])), folders[-1]) if folders else None

    def _earlier(self, folder: Path) -> Home | None:
        """For a folder that is gone, the checkout that held it when earlier turns were read."""
        for gone in takewhile(lambda path: not os.path.isdir(path), (folder, *folder.parents)):
            project_id = transcripts.project_of_folder(self._db, str(gone))
            if project_id and (project := projects.get(self._db, project_id)):
                return Home(project, str(gone))
        return None
