"""Which project a folder belongs to, read from the disk without running git."""

import os
import re
from pathlib import Path

from signals.text.files import read_or_empty, well_formed
from store.errors import UserError
from store.ids import digest
from store.records import Project

_BARE = re.compile(rb"^[ \t]*bare[ \t]*=[ \t]*true", re.IGNORECASE | re.MULTILINE)
_MAX_CONFIG = 4 * 1024 * 1024


def checkout_of(folder: Path) -> Path | None:
    """The top of the git checkout that holds `folder`."""
    folder = Path(os.path.realpath(folder))
    return next((top for top in (folder, *folder.parents) if git_dir(top)), None)


def git_dir(checkout: Path) -> Path | None:
    """The checkout's own git directory: `.git`, or the folder which that file points to."""
    found = checkout / ".git"
    if (pointer := _first_line(found)).startswith("gitdir:"):
        found = Path(os.path.realpath(checkout / pointer.removeprefix("gitdir:").strip()))
    return found if os.path.isfile(found / "HEAD") else None


def is_shallow(root: Path) -> bool:
    """Of a checkout, or of a bare repository."""
    own = git_dir(root) or root
    return (own / _first_line(own / "commondir") / "shallow").exists()


def current_checkout() -> Path | None:
    try:
        return checkout_of(Path.cwd())
    except FileNotFoundError:  # the current folder was deleted
        return None


def project_of(folder: Path) -> Project:
    """The project of `folder`. Outside git, the folder is a project by itself."""
    checkout = checkout_of(folder)
    if not is_utf8(top := checkout or os.path.realpath(folder)):
        raise UserError(f"The name of the folder {str(top)!a} is not UTF-8.", hint="Rename it.")
    own = git_dir(checkout) if checkout else None
    if checkout is None or own is None:
        root = os.path.realpath(folder)
        return Project(digest(root), root, root if _is_bare(Path(root)) else None)
    common = Path(os.path.realpath(own / _first_line(own / "commondir")))
    if common.name == ".git":  # the id is the folder's, so it stays when a folder becomes a repository
        return Project(digest(str(common.parent)), str(common.parent), str(common))
    # A bare repository has no main checkout, and its worktrees come and go.
    is_main = own == common and not _is_bare(common)
    return Project(digest(str(common)), str(checkout if is_main else common), str(common))


def checkouts(project: Project) -> list[Path]:
    """The checkouts that exist now, the main one first."""
    root = Path(project.root)
    if project.common_dir is None:
        return [root] if os.path.isdir(root) else []
    common = Path(project.common_dir)
    found = [root] if root != common and os.path.isdir(root) and not _is_bare(common) else []
    for pointer in sorted(common.glob("worktrees/*/gitdir")):
        linked = Path(os.path.realpath(pointer.parent / _first_line(pointer))).parent
        # Another repository may stand where a removed worktree was.
        if git_dir(linked) == pointer.parent and is_utf8(linked):
            found.append(linked)
    return found


def is_utf8(path: Path | str) -> bool:
    """Only such a name can be stored."""
    return well_formed(str(path)) == str(path)


def _is_bare(common: Path) -> bool:
    return bool(_BARE.search(read_or_empty(common / "config", _MAX_CONFIG)))


def _first_line(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return os.fsdecode(file.readline(4096)).strip().replace("\0", "")
    except OSError:
        return ""
