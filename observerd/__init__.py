"""Notices when a commit makes a coding agent's notes false, and retires them on your approval."""

__version__ = "0.1.0"
