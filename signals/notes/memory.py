"""Where Claude Code keeps a project's auto-memory."""

import json
import os
import re
from pathlib import Path
from typing import Any

from signals.git.locate import checkout_of, project_of
from signals.homes import claude_home
from signals.text.files import read_or_empty, unicode_text

_DISABLE = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_MAX_SLUG = 200
_MAX_SETTINGS = 1024 * 1024


def slug(path: Path | str) -> str:
    """The name of a folder's entry under `projects/`. Like JavaScript, it counts UTF-16 units."""
    data = str(path).encode("utf-16-le", "surrogatepass")
    units = [int.from_bytes(data[at : at + 2], "little") for at in range(0, len(data), 2)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    return name if len(name) <= _MAX_SLUG else f"{name[:_MAX_SLUG]}-{_hash(units)}"


def _hash(units: list[int]) -> str:
    value = 0
    for unit in units:
        value = (value * 31 + unit) % 2**32
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits or "0"


def claude_settings(folder: Path) -> list[dict[str, Any]]:
    """The user, project and local settings that apply in `folder`, weakest first."""
    own = (checkout_of(folder) or folder) / ".claude"
    paths = (claude_home() / "settings.json", own / "settings.json", own / "settings.local.json")
    return [_settings(path) for path in paths]


def _settings(path: Path) -> dict[str, Any]:
    try:
        loaded = json.loads(unicode_text(read_or_empty(path, _MAX_SETTINGS)))
    except (ValueError, RecursionError):
        return {}
    return loaded if isinstance(loaded, dict) else {}


def memory_dir(folder: Path) -> Path | None:
    """The auto-memory folder of a session started in `folder`, existing or not. None if it is turned off."""
    layers = claude_settings(folder)
    settings = {key: value for layer in layers for key, value in layer.items()}
    if settings.get("autoMemoryEnabled") is False or _is_disabled_by_variable(layers):
        return None
    chosen = settings.get("autoMemoryDirectory")
    if isinstance(chosen, str) and "\0" not in chosen and chosen.startswith(("/", "~/")):
        path = Path(os.path.realpath(os.path.expanduser(chosen)))
        # A repository's settings must not make us read the whole home folder as notes.
        if not Path(os.path.realpath(Path.home())).is_relative_to(path):
            return path
    return claude_home() / "projects" / slug(project_of(folder).root) / "memory"


def _is_disabled_by_variable(layers: list[dict[str, Any]]) -> bool:
    """The settings' `env` overrides the shell's."""
    value = os.environ.get(_DISABLE)
    for layer in layers:
        if isinstance(variables := layer.get("env"), dict):
            value = variables.get(_DISABLE, value)
    return str(value).lower() in ("1", "true", "yes", "on")
