"""What lies in the user's own agent folders: user-level notes, and the auto-memory of every project."""

from pathlib import Path

from signals.git.locate import is_utf8, project_of
from signals.homes import claude_home, codex_home, gemini_home
from signals.notes.discover import notes_beside
from signals.notes.namesakes import namesakes
from store.records import Project


def agent_home() -> Path | None:
    """The folder under which the notes that belong to no project are audited."""
    return next(filter(Path.is_dir, (claude_home(), codex_home(), gemini_home())), None)


def roots_with_memory() -> list[Path]:
    """The projects on this disk that have a memory folder, whether or not observerd has met them."""
    roots = []
    for memory in claude_home().glob("projects/-*/memory"):
        # A folder's name spells its project's path with dashes. This path has the same spelling.
        alike = Path("/", memory.parent.name[1:])
        roots += [alike] if alike.is_dir() else []
        roots += [Path(project.root) for project in namesakes(project_of(alike))]
    return sorted(roots)


def memory_of(project: Project) -> list[Path]:
    return [source.path for source in notes_beside(project) if source.scope == "shared"]


def all_memory() -> list[Path]:
    """Also that of projects whose folders are gone. A link may not lead out of the folder."""
    top = (claude_home() / "projects").resolve()
    found = {path.resolve() for path in top.glob("*/memory/**/*.md") if path.is_file()}
    return sorted(path for path in found if path.is_relative_to(top) and is_utf8(path))
