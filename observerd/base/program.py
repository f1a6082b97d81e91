"""Starts observerd again, in a process of its own."""

import sys
from pathlib import Path


def own_command(*args: str) -> list[str]:
    """Runs this very installation, with the current folder off `sys.path`."""
    return [sys.executable, "-P", str(Path(__file__).parent.with_name("__main__.py")), *args]
