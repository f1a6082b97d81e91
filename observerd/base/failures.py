"""Turns any exception into a cause and a remedy."""

import errno

from observerd.base import home
from store import db
from store.errors import UserError


def explain(error: Exception) -> UserError:
    if isinstance(error, UserError):
        return error
    if isinstance(error, db.StoreError) and (known := db.explain(error, home.store_file())):
        return known
    if isinstance(error, OSError) and error.strerror:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        return UserError(
            f"{error.filename or 'A file'} could not be used: {error.strerror}.",
            hint="Free some disk space, then try again." if full else "Check the path and its permissions.",
        )
    return UserError(
        f"observerd met a bug: {type(error).__name__}: {error}",
        hint=f"Please report it, with the traceback from {_record(error)}.",
    )


def _record(error: Exception) -> str:
    """Keep the traceback, and say where it is."""
    import traceback

    path = home.log_file().with_name("last-crash.txt")
    try:
        home.private_dir(path.parent)
        # The frames alone: an exception's message may quote a note or a transcript.
        path.write_text("".join([*traceback.format_tb(error.__traceback__), type(error).__name__, "\n"]))
    except OSError:
        return "a run with OBSERVERD_DEBUG=1"
    return str(path)
