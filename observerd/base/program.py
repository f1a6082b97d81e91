"""Starts observerd again, in a process of its own."""

import os
import shlex
import shutil
import sys
from pathlib import Path


def own_command(*args: str) -> list[str]:
    """Runs this very installation, with the current folder off `sys.path`."""
    return [sys.executable, "-P", str(Path(__file__).parent.with_name("__main__.py")), *args]


def installed_command() -> str:
    """This program as a shell command that works with any PATH, and outlives an upgrade."""
    started = os.path.abspath(sys.argv[0])
    if os.path.basename(started) != "observerd":
        return shlex.join(own_command())
    return shlex.quote(started)


def typed_command() -> str:
    """The same, as short as this PATH allows."""
    found = shutil.which("observerd")
    is_on_path = found and os.path.realpath(found) == os.path.realpath(sys.argv[0])
    return "observerd" if is_on_path else installed_command()
