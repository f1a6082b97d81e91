"""Where the coding agents keep their files."""

import os
from pathlib import Path


def claude_home() -> Path:
    return _home("CLAUDE_CONFIG_DIR", ".claude")


def codex_home() -> Path:
    return _home("CODEX_HOME", ".codex")


def gemini_home() -> Path:
    """Unlike the other two variables, this one names the folder above."""
    return Path(os.path.realpath(Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")))


def agent_homes() -> dict[str, Path]:
    """By the agents' names in `signals.notes.locations`."""
    home = Path.home()
    return {
        "Claude Code": claude_home(),
        "Codex": codex_home(),
        "Gemini CLI": gemini_home(),
        "Copilot": home / ".copilot",
        "Kiro": home / ".kiro",
        "Roo": home / ".roo",
        "Qwen": home / ".qwen",
        "OpenCode": Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "opencode"),
    }


def _home(variable: str, default: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(os.environ.get(variable) or f"~/{default}")))
