"""Where observerd keeps its own files."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from signals.secrets import find_secrets
from store.db import Store, connect
from store.errors import UserError

_EMPTY_STORE = 4096  # bytes: one page, which holds no table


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


@contextmanager
def open_store() -> Iterator[Store]:
    from observerd.base import identity

    _refuse_lost_store()
    with closing(connect(store_file(), find_secrets)) as db:
        identity.catch_up(db)
        yield db


def _refuse_lost_store() -> None:
    """A new store would know nothing of the decisions, and none of them could be undone."""
    store = store_file()
    size = _size(store)
    if size > _EMPTY_STORE or (size and _size(store.with_name(f"{store.name}-wal"))):
        return
    if any(archive_dir().glob("*/superseded.txt")):
        raise UserError(
            f"The store {store} is {'empty' if store.exists() else 'missing'}, "
            f"but {archive_dir()} holds decisions that it recorded; nothing was changed.",
            hint="Restore the store from a backup. To start afresh, move the archive aside as well.",
        )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
