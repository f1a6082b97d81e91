"""Notices when a commit makes a coding agent's notes false, and retires them on your approval."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from observerd.api import Alert, AuditError, AuditResult, audit

__version__ = "0.1.0"
__all__ = ["Alert", "AuditError", "AuditResult", "audit"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command does not pay for it at every start.
    if name in __all__:
        from observerd import api

        return getattr(api, name)
    raise AttributeError(f"module 'observerd' has no attribute {name!r}")
