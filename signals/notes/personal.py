"""The user's own notes, which serve many projects even where a repository of dotfiles holds them."""

import os
from collections.abc import Iterable
from pathlib import Path

from signals.homes import claude_home, codex_home, gemini_home


def holds_home(folder: Path) -> bool:
    """Such a repository takes in every folder that has none of its own, so it is the code of no note."""
    return Path(os.path.realpath(Path.home())).is_relative_to(folder)


def personal_folders(checkout: Path, user_notes: Iterable[Path]) -> list[Path]:
    """The folders of a checkout in which no note is about that checkout."""
    if holds_home(checkout):
        return [checkout]
    projects = claude_home() / "projects"
    homes = [claude_home(), codex_home(), gemini_home(), Path(os.path.realpath(projects))]
    if not any(path.is_relative_to(checkout) for path in (*homes, *user_notes)):
        return []
    memories = [Path(os.path.realpath(folder)) for folder in projects.glob("*/memory")]
    return [folder for folder in (*homes, *memories) if folder.is_relative_to(checkout)]
