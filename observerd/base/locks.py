"""Locks between processes. The kernel frees them when the holder dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from observerd.base import home


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """Wait until no other process holds the lock of this name."""
    descriptor = os.open(home.private_dir(home.data_dir() / "locks") / name, os.O_CREAT | os.O_RDONLY, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
