"""Runs a process, and reports what it used."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.installed import ToolError, environment


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of its resident memory
    output: str


def measured(arguments: Sequence[str | Path], home: Path, extra: Mapping[str, str] | None = None) -> Usage:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, cwd=home, env=environment(home, extra), stdout=output)
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise ToolError(f"{arguments[0]} exited with {process.returncode}; its message is above.")
        output.seek(0)
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(seconds, used.ru_utime + used.ru_stime, peak / 1e6, output.read())
