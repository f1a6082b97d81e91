"""Reads JSON, TOML and YAML manifests."""

import json
import tomllib
from typing import Any


def load(path: str, text: str) -> dict[str, Any]:
    return _parse(path, text) or {}


def is_malformed(path: str, text: str) -> bool:
    return bool(text.strip()) and _parse(path, text) is None


def _parse(path: str, text: str) -> dict[str, Any] | None:
    try:
        if path.endswith((".yml", ".yaml")):
            loaded = _yaml(text)
        else:
            loaded = json.loads(text) if path.endswith(".json") else tomllib.loads(text)
    except (ValueError, RecursionError):
        return None
    return loaded if isinstance(loaded, dict) else None


def table(document: Any, *keys: str) -> dict[str, Any]:
    """The mapping at that place, or an empty one."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return {str(key): value for key, value in document.items()} if isinstance(document, dict) else {}


def strings(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def _yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None
