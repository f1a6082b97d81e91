"""The projects that observerd knows."""

from store.db import Store
from store.records import Project

# The values of the column `missing`. A displaced project has left, and something else stands at its path.
_PRESENT, _GONE, _DISPLACED = 0, 1, 2


def remember(db: Store, project: Project) -> None:
    """Add a project, or note that its folder is back. Only `put` gives it another place."""
    row = db.execute("SELECT root, missing FROM projects WHERE id = ?", (project.id,)).fetchone()
    if row is None or row == (project.root, _GONE):
        put(db, project)


def put(db: Store, project: Project) -> None:
    row = (project.id, project.root, project.common_dir)
    db.execute("INSERT OR REPLACE INTO projects (id, root, common_dir) VALUES (?, ?, ?)", row)


def mark_missing(db: Store, project_id: str) -> None:
    """The folder is gone. Its history stays, and `remember` brings the project back."""
    db.execute("UPDATE projects SET missing = ? WHERE id = ? AND missing = ?", (_GONE, project_id, _PRESENT))


def displace(db: Store, project_id: str) -> None:
    db.execute("UPDATE projects SET missing = ? WHERE id = ?", (_DISPLACED, project_id))


def known(db: Store, *, missing: bool = False) -> list[Project]:
    query = "SELECT id, root, common_dir FROM projects WHERE (missing != ?) = ? ORDER BY root"
    return [Project(*row) for row in db.execute(query, (_PRESENT, missing))]


def placed(db: Store) -> list[Project]:
    """Those whose path is still theirs, whether or not the folder is there."""
    query = "SELECT id, root, common_dir FROM projects WHERE missing != ? ORDER BY root"
    return [Project(*row) for row in db.execute(query, (_DISPLACED,))]


def at(db: Store, place: Project) -> Project | None:
    """The one whose path or git directory that is."""
    query = "SELECT id, root, common_dir FROM projects WHERE missing != ? AND (root = ? OR common_dir = ?)"
    row = db.execute(query, (_DISPLACED, place.root, place.common_dir)).fetchone()
    return Project(*row) if row else None


def get(db: Store, project_id: str) -> Project | None:
    row = db.execute("SELECT id, root, common_dir FROM projects WHERE id = ?", (project_id,)).fetchone()
    return Project(*row) if row else None
