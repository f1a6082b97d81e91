"""Opens the store for a command."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from observerd.base import identity
from observerd.base.home import archive_dir, store_file
from signals.secrets import find_secrets
from store.db import Store, connect
from store.errors import UserError

_EMPTY_STORE = 4096  # bytes: one page, which holds no table


@contextmanager
def open_store() -> Iterator[Store]:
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
