"""Runs the command inside the test's own process, which spares each call the start of Python."""

import contextlib
import io
import os
import subprocess
from unittest import mock

from observerd.cli import app


def runner(world):
    """A stand-in for `world.run`, for tests that are not about signals, start-up or a terminal."""

    def run(*args, cwd=None, code=0, stdin="", env=None):
        argv, out, err, status = list(map(str, args)), io.StringIO(), io.StringIO(), 0
        with (
            mock.patch.dict(os.environ, world.env | (env or {})),
            mock.patch("sys.stdin", io.StringIO(stdin)),
            contextlib.chdir(cwd or world.home),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                app.run(argv)
            except SystemExit as leaving:
                status = leaving.code or 0
        return world.checked(subprocess.CompletedProcess(argv, status, out.getvalue(), err.getvalue()), code)

    return run
