"""A project is its repository: it keeps its id when it moves, and a stranger at its place gets another."""

import itertools
import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from observerd.base import config
from signals.git import locate, marks
from store import cursors, moves, notes, problems, projects
from store.db import Store, transaction
from store.errors import UserError
from store.ids import digest
from store.moves import Mark
from store.records import Project


def project_of(db: Store, folder: Path) -> Project:
    """The project of `folder`, under the id that the store has for it. A move is recorded on the way."""
    return _identify(db, locate.project_of(folder))


def catch_up(db: Store) -> None:
    """Look where the known projects are, and whether the current folder is one of them."""
    # What fails here fails again, with its message, in the command that needs that project.
    for project in projects.known(db):
        with suppress(UserError, OSError):
            current(db, project)
    with suppress(UserError, OSError):
        checkout = locate.current_checkout()
        found = locate.project_of(checkout) if checkout else None
        if found and not projects.at(db, found) and _owner(db, found, marks.mark_of(found.common_dir)):
            _identify(db, found)


def drop_held_consent(db: Store, root: str | None = None) -> None:
    """Projects that have left this path, or any path, are not to be allowed again when they are found."""
    for project_id, trail in moves.trails(db).items():
        if trail.allowed and (root is None or root in trail.left):
            moves.amend(db, project_id, allowed=False)


def current(db: Store, project: Project) -> Project | None:
    """The project where it is now; None if that is not known."""
    stored = projects.get(db, project.id)
    if stored is None or stored.root != project.root:
        found = _identify(db, project)
        return found if os.path.isdir(found.root) else None
    if not _is_untouched(db, stored) and (renamed := _beside_its_place(db, stored)):
        return _identify(db, renamed)
    if not os.path.isdir(stored.root):
        return None
    found = locate.project_of(Path(stored.root))
    if _is_at_place(stored, found):
        now = _identify(db, found)
        return now if now.id == stored.id else None
    if stored.common_dir is None:  # a repository has been made around the folder
        return stored
    with transaction(db):
        _displace(db, stored)
    return None


def _is_at_place(project: Project, found: Project) -> bool:
    if project.common_dir and project.common_dir == found.common_dir:
        return True
    return project.root == found.root


def _is_untouched(db: Store, project: Project) -> bool:
    if project.common_dir is None:
        return True
    return marks.same_folder(moves.trail(db, project.id).mark, marks.mark_of(project.common_dir))


def _beside_its_place(db: Store, project: Project) -> Project | None:
    """Finds a folder that was renamed. One that went elsewhere is recognised when it is met."""
    with suppress(OSError):
        for folder in sorted(Path(project.root).parent.iterdir()):
            if not locate.is_utf8(folder) or not os.path.exists(folder / ".git"):
                continue
            found = locate.project_of(folder)
            if _has_moved_to(db, project, found, marks.mark_of(found.common_dir)):
                return found
    return None


def _identify(db: Store, found: Project) -> Project:
    if not os.path.isdir(found.root):
        return _last_at(db, found)
    mark = marks.mark_of(found.common_dir)
    settled = projects.at(db, found) or _as_new(db, found)
    is_known = projects.get(db, settled.id) is not None
    is_unchanged = replace(found, id=settled.id) == settled and moves.trail(db, settled.id).mark == mark
    if is_unchanged and (is_known or mark is None):
        return settled
    with transaction(db):  # other processes may have met the same folder
        resident, owner = projects.at(db, found), _owner(db, found, mark)
        if resident and resident != owner:
            _displace(db, resident)
        project = _arrive(db, owner, found) if owner else _as_new(db, found)
        moves.amend(db, project.id, mark=mark)
    return project


def _last_at(db: Store, gone: Project) -> Project:
    """For a folder that is gone, which transcripts still name: the project that held it."""
    left = [
        (len(root), at, project_id)
        for project_id, trail in moves.trails(db).items()
        for root, at in trail.left.items()
        if Path(gone.root).is_relative_to(root)
    ]
    earlier = projects.get(db, max(left)[2]) if left else None
    return projects.at(db, gone) or earlier or _as_new(db, gone)


def _as_new(db: Store, found: Project) -> Project:
    """The id that the path gives may belong to a project that was here before."""
    ids = itertools.chain([found.id], (digest(found.id, str(number)) for number in itertools.count()))
    return replace(found, id=next(free for free in ids if projects.get(db, free) is None))


def _owner(db: Store, found: Project, mark: Mark | None) -> Project | None:
    """The known project that this folder is."""
    resident = projects.at(db, found)
    known = [*projects.known(db), *projects.known(db, missing=True)]
    marked = {project_id: trail.mark for project_id, trail in moves.trails(db).items()}
    here = [one for one in known if _is_at_place(one, found)]
    if resident and marks.same_folder(marked.get(resident.id), mark):
        return resident
    moved = [one for one in known if _has_moved_to(db, one, found, mark)]
    renamed = [one for one in moved if marks.same_folder(marked.get(one.id), mark)]
    restored = [one for one in here if marks.same_origin(marked.get(one.id), mark)]
    if renamed or restored:
        return [*renamed, *restored][0]
    if resident and marked.get(resident.id) is None and not _is_replaced(db, resident):
        return resident
    return moved[0] if len(moved) == 1 else None


def _has_moved_to(db: Store, project: Project, found: Project, mark: Mark | None) -> bool:
    if mark is None or project.common_dir is None or _is_at_place(project, found):
        return False
    old = moves.trail(db, project.id).mark
    if old is None:
        return _seems_moved_to(db, project, found)
    if not marks.same_origin(old, mark):
        return False
    at_old_place = marks.mark_of(project.common_dir)
    if marks.same_folder(old, mark):
        return not marks.same_folder(old, at_old_place)  # else one folder is mounted in two places
    return not marks.same_origin(old, at_old_place) and marks.crossed_file_systems(old, project.root, mark)


def _last_visits(db: Store, project: Project, common_dir: str) -> list[str] | None:
    """How that repository came to the commit at which the project was last audited. None if it never was."""
    progress = cursors.load(db, f"audit:{project.id}", dict[str, dict[str, str | list[str]]]) or {}
    commits = progress.get(project.root, {}).get("commits")
    return marks.visits(common_dir, commits[0]) if commits else None


def _is_younger(db: Store, project: Project, common_dir: str) -> bool:
    """Whether that repository was made, or copied, after the project was first seen."""
    return marks.made_at(common_dir) > notes.first_seen(db, project.id)


def _is_replaced(db: Store, project: Project) -> bool:
    """For a project that was stored without a mark: whether another repository has taken its place."""
    if project.common_dir is None or not _is_younger(db, project, project.common_dir):
        return False
    return _last_visits(db, project, project.common_dir) == []


def _seems_moved_to(db: Store, project: Project, found: Project) -> bool:
    """For a project that was stored without a mark, the evidence is git's log of HEAD."""
    if project.common_dir is None or found.common_dir is None:
        return False
    if marks.mark_of(project.common_dir) and not _is_younger(db, project, project.common_dir):
        return False
    if _is_younger(db, project, found.common_dir) or projects.at(db, found):
        return False
    visits = _last_visits(db, project, found.common_dir) or []
    if any(visit.startswith("commit") for visit in visits):
        return True
    return bool(visits) and _was_renamed(db, project, found)


def _was_renamed(db: Store, project: Project, found: Project) -> bool:
    return marks.renamed_since(project.root, found.root, notes.first_seen(db, project.id))


def _displace(db: Store, project: Project) -> None:
    """Something else stands at the project's path, and must not inherit its consent."""
    if project not in projects.placed(db):
        return
    settings = config.load().projects
    if settings.allows(project.root):
        from observerd.base import config_edits

        config_edits.revoke(project.root)
        moves.amend(db, project.id, allowed=True)
    moves.leave(db, project.id, project.root)
    projects.displace(db, project.id)
    problems.replace(db, f"audit:{project.id}", [])


def _arrive(db: Store, owner: Project, found: Project) -> Project:
    from observerd.base import config_edits
    from signals.notes.memory import memory_dir

    trail, is_placed = moves.trail(db, owner.id), owner in projects.placed(db)
    if found.root == found.common_dir == owner.common_dir:  # seen from a worktree, which names no main one
        found = owner
    project, has_moved = replace(found, id=owner.id), found.root != owner.root
    allowed = trail.allowed
    if has_moved and is_placed and config.load().projects.allows(owner.root):
        # Without a mark or the trace of a rename, it could be the clone that the project had pulled from.
        allowed = trail.mark is not None or _was_renamed(db, owner, found)
        config_edits.revoke(owner.root)
    if allowed:
        config_edits.allow(project.root)
        moves.amend(db, owner.id, allowed=False)
    if has_moved:
        config_edits.extend_filters(owner.root, project.root)
        memory = _memory_move(owner.root, memory_dir(Path(project.root)), project.root)
        moves.record(db, owner.id, owner.root, project.root, memory)
    projects.put(db, project)
    return project


def _memory_move(old_root: str, memory: Path | None, new_root: str) -> dict[str, str]:
    """Empty if the auto-memory folder is turned off, or is not named after the path."""
    from signals.notes.memory import slug

    if memory is None or memory.parent.name != slug(new_root) or slug(old_root) == slug(new_root):
        return {}
    return {str(memory.parent.with_name(slug(old_root)) / memory.name): str(memory)}
