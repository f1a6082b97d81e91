"""Looks a path or a program up, and neither opens nor runs it. What cannot be told is not missing."""

import os
import re
import shutil
from pathlib import Path

from signals.git.command import GitError
from signals.git.snapshot import Snapshot
from signals.text.spelling import as_on_disk, composed

_OWN_PROGRAMS = ("node_modules/.bin", ".venv/bin", "venv/bin", "bin", "scripts")


def is_gone(path: Path) -> bool:
    try:
        as_on_disk(path).stat()
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def program_is_missing(name: str, repo: Snapshot | None) -> bool:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        return "/" in name and path_is_missing(name, repo, None)
    folders = [os.environ.get("PATH", os.defpath), *(str(repo.root / own) for own in _OWN_PROGRAMS if repo)]
    return not any(shutil.which(spelling, path=os.pathsep.join(folders)) for spelling in (name, name.lower()))


def path_is_missing(name: str, repo: Snapshot | None, note: str | None) -> bool:
    if re.search(r"[*?<>{}$\\:]", name):
        return False
    if name.startswith(("/", "~/")):
        return is_gone(Path(os.path.expanduser(name))) and not (repo and _in_repository(name, repo))
    if repo is None or (note and not is_gone(Path(note).parent / name)):
        return False
    return not _in_repository(name, repo)


def _in_repository(name: str, repo: Snapshot) -> bool:
    """Prose often gives only the end of a path."""
    short = name.removeprefix("./").strip("/")
    try:
        return not is_gone(repo.root / short) or any(
            composed(f"/{path}").endswith(composed(f"/{short}")) for path in (*repo.files, *repo.folders)
        )
    except GitError:
        return True
