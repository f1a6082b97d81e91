"""The back ends that this user has already. No program is run, and no credential is read."""

import os
import shutil
import sys
from pathlib import Path

from adjudicator.settings import BackendName, ModelSettings
from signals.homes import claude_home, codex_home


def own_backends(settings: ModelSettings) -> dict[BackendName, str]:
    """Each with the reason, the likeliest to work first."""
    claude, codex = shutil.which("claude"), shutil.which("codex")
    candidates: list[tuple[object, BackendName, str]] = [
        (settings.backend != "none", settings.backend, "the one in your settings"),
        (claude and _claude_is_logged_in(), "claude-cli", "your Claude Code login"),
        (codex and (codex_home() / "auth.json").exists(), "codex-cli", "your Codex login"),
        (os.environ.get("ANTHROPIC_API_KEY"), "anthropic", "the key in ANTHROPIC_API_KEY"),
        (claude, "claude-cli", "Claude Code, if it is logged in"),
        (codex, "codex-cli", "Codex, if it is logged in"),
    ]
    found: dict[BackendName, str] = {}
    for is_there, name, reason in candidates:
        if is_there:
            found.setdefault(name, reason)
    return found


def suggested_backend(settings: ModelSettings) -> BackendName:
    """The one that a hint should name."""
    return next(iter(own_backends(settings)), "anthropic")


def _claude_is_logged_in() -> bool:
    if sys.platform == "darwin":  # the login is in the keychain, which only Claude Code should open
        return (Path.home() / ".claude.json").exists()
    return (claude_home() / ".credentials.json").exists()
