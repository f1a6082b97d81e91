"""Where a file or folder went."""

import posixpath
from collections import Counter

from signals import watches
from signals.facts.codebase import Codebase
from signals.git.changes import renames
from signals.git.command import GitError
from signals.git.history import Commit

_MAX_HOPS = 8
_MAX_FILES = 200


def last_removal(code: Codebase, paths: list[str]) -> tuple[str, Commit] | None:
    """Which of these former files and folders went last, and in which commit."""
    removals = [
        (code.history.position[change.commit.sha], path)
        for path in paths
        if path not in code.now
        for file in code.gone.below(path)
        for change in code.history.changes(file)
        if change.status == "D"
    ]
    position, path = max(removals, default=(0, ""))
    return (path, code.history.commits[position]) if removals else None


def successor(code: Codebase, path: str, commit: Commit) -> str | None:
    """The present path of what `commit` removed: through renames, and from a file to a folder of its name."""
    if code.gone.has_file(path):
        return _file_successor(code, path) or _split_into(code, path, commit)
    files = [file for file in code.gone.below(path) if code.history.changes(file)[-1].commit == commit]
    votes = Counter[str]()
    for file in files[:_MAX_FILES]:
        inner = file[len(path) :]
        if (moved := _file_successor(code, file)) and moved.endswith(inner):
            votes[moved.removesuffix(inner)] += 1
    return next((new for new, count in votes.most_common(1) if count * 2 > len(files[:_MAX_FILES])), None)


def _file_successor(code: Codebase, path: str) -> str | None:
    for _ in range(_MAX_HOPS):
        removals = [change.commit for change in code.changes(path) if change.status == "D"]
        if not removals:
            return None
        moved = (code.once(_renames, removals[-1].sha) or {}).get(path) or _namesake(code, path, removals[-1])
        if moved is None or moved in code.now:
            return moved
        path = moved
    return None


def is_comparable(code: Codebase, commit: Commit) -> bool:
    """Whether this clone has the contents by which to tell the commit's renames from its deletions."""
    if code.once(_renames, commit.sha) is not None:
        return True
    code.reads.add(watches.UNCOMMITTED)  # they can arrive without a commit
    return False


def _renames(code: Codebase, commit: str) -> dict[str, str] | None:
    try:
        return renames(code.repo, code.cache, commit)
    except GitError:
        return None


def _namesake(code: Codebase, path: str, commit: Commit) -> str | None:
    """A file that changed too much for git to follow, if the same commit added just one of its name."""
    others = [other for other in code.now.ending(posixpath.basename(path)) if _added_in(code, other, commit)]
    is_common = posixpath.basename(path).startswith(
        ("index.", "__init__.", "mod.", "README", "main.", "page.")
    )
    return others[0] if len(others) == 1 and not is_common else None


def _split_into(code: Codebase, path: str, commit: Commit) -> str | None:
    folder = posixpath.splitext(path)[0]
    return folder if any(_added_in(code, file, commit) for file in code.now.inside(folder)) else None


def _added_in(code: Codebase, path: str, commit: Commit) -> bool:
    return any(change.status == "A" and change.commit == commit for change in code.changes(path))
