"""Runs an agent's program so that neither it nor its children can outlive the call."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from adjudicator.backends.base import timed_out
from adjudicator.errors import Unavailable

T = TypeVar("T")

# Leads the process group, and ends it when our end of its input closes: that happens even if we are killed.
_GUARD = ("/bin/sh", "-c", "read line; kill -KILL 0")
MAX_OUTPUT = 16 * 1024 * 1024


def run(
    command: Sequence[str], *, prompt: str, folder: Path, env: Mapping[str, str], seconds: float
) -> subprocess.CompletedProcess[str]:
    name = f"`{Path(command[0]).name}`"
    # Files, not pipes: a child that lingers would hold a pipe open.
    with (
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(prompt.encode())
        stdin.seek(0)
        child = None
        try:
            with subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
                child = subprocess.Popen(
                    command,
                    cwd=folder,
                    env={**os.environ, **env},
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    process_group=guard.pid,
                )
                code = child.wait(seconds)
        except subprocess.TimeoutExpired as error:
            raise timed_out(name, seconds) from error
        except OSError as error:
            raise Unavailable(f"{name} could not start: {error.strerror}.", hint="Reinstall it.") from error
        finally:
            if child:
                child.kill()
                child.wait()
        said = (
            os.pread(file.fileno(), MAX_OUTPUT, 0).decode("utf-8", "replace") for file in (stdout, stderr)
        )
        return subprocess.CompletedProcess(command, code, *said)


def json_lines(output: str, kind: type[T]) -> list[T]:
    """The lines that have this shape. The programs print warnings and other events between them."""
    found = []
    for line in output.split("\n"):
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            found.append(msgspec.json.decode(line, type=kind))
    return found
