"""Where observerd keeps its own files."""

import os
from pathlib import Path


def _folder(kind: str) -> Path:
    if chosen := os.environ.get("OBSERVERD_HOME"):
        return Path(os.path.abspath(os.path.expanduser(chosen)))
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("observerd"))


def data_dir() -> Path:
    return _folder("data")


def config_file() -> Path:
    return _folder("config") / "config.toml"


def store_file() -> Path:
    return data_dir() / "store.db"


def archive_dir() -> Path:
    return data_dir() / "archive"


def log_file() -> Path:
    return data_dir() / "logs" / "observerd.log"


def private_dir(path: Path) -> Path:
    """Create one of our folders, for its owner's eyes only."""
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    return path
