"""The user's files and folders."""

import contextlib
import os
import stat
from collections.abc import Callable
from pathlib import Path

from store.errors import UserError


def existing_folder(path: Path) -> Path:
    """The real path of a folder that the user named."""
    if not os.path.isdir(path):
        cause = "is not a folder" if os.path.exists(path) else "does not exist"
        raise UserError(f"{path} {cause}.", hint="Name a project's folder.")
    return Path(os.path.realpath(path))


def write_atomically(
    path: Path, data: bytes, *, mode: int = 0o600, last_check: Callable[[], None] | None = None
) -> None:
    """Replace the file that `path` is or links to, so that a crash leaves the old content or the new.

    It keeps its mode and owner; `mode` is for a new file. `last_check` runs after the slow part, just before
    the swap, and may raise to stop it.
    """
    target = Path(os.path.realpath(path))
    # No agent loads this name, and a later write reuses what a kill left behind.
    scratch = target.with_name(f".{target.name[:100]}.observerd-tmp")
    scratch.unlink(missing_ok=True)
    try:
        with open(os.open(scratch, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = target.stat()
                mode = stat.S_IMODE(old.st_mode)
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        if last_check:
            last_check()
        scratch.replace(target)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    """Make a rename or removal in `folder` survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
