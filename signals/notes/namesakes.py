"""Other projects whose paths fold to the same slug, and which therefore use the same auto-memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from signals.git.locate import is_utf8, project_of
from signals.notes.memory import memory_dir, slug
from store.records import Project


def namesakes(project: Project) -> list[Project]:
    """They are sought on the disk, since observerd may not have met them yet."""
    root = Path(project.root)
    folders = [path for path in _folding_to(slug(root), Path(root.anchor)) if path != root and is_utf8(path)]
    return [
        other
        for folder in sorted(folders)
        if (other := project_of(folder)).root == str(folder)
        and other.id != project.id
        and memory_dir(folder) == memory_dir(root)
    ]


def _folding_to(rest: str, parent: Path) -> Iterator[Path]:
    """The folders below `parent` whose path from there has the slug `rest`."""
    try:
        with os.scandir(parent) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return
    for name in names:
        step = slug(f"/{name}")
        if rest == step:
            yield parent / name
        elif rest.startswith(f"{step}-"):
            yield from _folding_to(rest.removeprefix(step), parent / name)
