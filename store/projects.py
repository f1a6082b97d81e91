"""The projects that observerd knows."""

from store.db import Store
from store.records import Project


def remember(db: Store, project: Project) -> None:
    query = "SELECT 1 FROM projects WHERE id = ? AND common_dir IS ? AND NOT missing"
    if not db.execute(query, (project.id, project.common_dir)).fetchone():
        row = (project.id, project.root, project.common_dir)
        db.execute("INSERT OR REPLACE INTO projects (id, root, common_dir) VALUES (?, ?, ?)", row)


def mark_missing(db: Store, project_id: str) -> None:
    """The folder is gone. Its history stays, and `remember` brings the project back."""
    db.execute("UPDATE projects SET missing = 1 WHERE id = ? AND NOT missing", (project_id,))


def known(db: Store, *, missing: bool = False) -> list[Project]:
    query = "SELECT id, root, common_dir FROM projects WHERE missing = ? ORDER BY root"
    return [Project(*row) for row in db.execute(query, (missing,))]


def get(db: Store, project_id: str) -> Project | None:
    row = db.execute("SELECT id, root, common_dir FROM projects WHERE id = ?", (project_id,)).fetchone()
    return Project(*row) if row else None
