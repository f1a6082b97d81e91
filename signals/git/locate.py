"""Which project a folder belongs to, read from the disk without running git."""

import os
from pathlib import Path

from store.ids import digest
from store.records import Project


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


def project_of(folder: Path) -> Project:
    """The project of `folder`. Outside git, the folder is a project by itself."""
    checkout = checkout_of(folder)
    own = git_dir(checkout) if checkout else None
    if checkout is None or own is None:
        root = os.path.realpath(folder)
        return Project(digest(root), root, None)
    common = Path(os.path.realpath(own / _first_line(own / "commondir")))
    main = common.parent if common.name == ".git" else checkout
    # Where `.git` is in its usual place, a folder keeps its id when it becomes a repository.
    return Project(digest(str(main if common.name == ".git" else common)), str(main), str(common))


def checkouts(project: Project) -> list[Path]:
    """The checkouts that exist now, the main one first."""
    found = [Path(project.root)]
    if project.common_dir:
        pointers = sorted(Path(project.common_dir).glob("worktrees/*/gitdir"))
        linked = (
            Path(os.path.realpath(p.parent / _first_line(p))).parent for p in pointers if _first_line(p)
        )
        found += [checkout for checkout in linked if checkout not in found and git_dir(checkout)]
    return [checkout for checkout in found if os.path.isdir(checkout)]


def _first_line(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return os.fsdecode(file.readline(4096)).strip().replace("\0", "")
    except OSError:
        return ""
