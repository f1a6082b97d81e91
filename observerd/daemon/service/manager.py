"""What a service manager must offer, and what the service needs from this shell."""

import os
import shutil
from pathlib import Path
from typing import Protocol

from store.errors import UserError

MARK = "Written by `observerd service install`"
# No key is among them: the service reads its key from the file that `model.key_file` names.
_FOLDER_VARIABLES = ("OBSERVERD_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
# Without these, the service would send notes to another address than this shell does.
_ADDRESS_VARIABLES = (
    "ANTHROPIC_BASE_URL",
    "OPENAI_BASE_URL",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
)
_PROGRAMS = ("git", "claude", "codex", "node", "notify-send")


class Manager(Protocol):
    def file(self) -> Path: ...

    def render(self, command: list[str], environment: dict[str, str]) -> str: ...

    def start_commands(self) -> list[list[str]]:
        """They start the service now, and at each login."""

    def stop_commands(self) -> list[list[str]]: ...


def environment() -> dict[str, str]:
    """A service inherits none of the shell's variables, so these are written down."""
    found = (shutil.which(program) for program in _PROGRAMS)
    folders = [os.path.dirname(path) for path in found if path and os.path.isabs(path)]
    variables = {"PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/local/bin", "/usr/bin", "/bin"]))}
    for name in _FOLDER_VARIABLES:
        if value := os.environ.get(name):
            variables[name] = os.path.abspath(os.path.expanduser(value))
    for name in _ADDRESS_VARIABLES:
        if value := os.environ.get(name):
            variables[name] = value
        if value and ("@" in value or "?" in value):
            raise UserError(
                f"{name} may hold a password, which does not belong in a service's file.",
                hint=f"Run this again without {name}. For a model's address, set model.base_url instead.",
            )
    for name, value in variables.items():
        if not value.isprintable():
            raise UserError(f"{name} holds a control character.", hint="Set it to a plain path.")
    return variables
