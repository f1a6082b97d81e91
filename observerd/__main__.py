"""The entry point of the command, also as `python -m observerd`."""

import gc
import io
import os
import sys


def _drop_foreign_packages() -> None:
    """Let our own `store`, `signals` and `adjudicator` win, and keep the current folder off the path."""
    ours = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    try:
        here = os.path.realpath(os.getcwd())
    except FileNotFoundError:
        here = None
    kept = [
        entry for entry in sys.path if os.path.isabs(entry) and os.path.realpath(entry) not in (here, ours)
    ]
    # PYTHONPATH comes before the standard library; our folder goes after that, and PYTHONPATH after ours.
    extra = {
        os.path.abspath(entry)
        for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)
        if os.path.isabs(entry)
    }
    sys.path[:] = [*(e for e in kept if e not in extra), ours, *(e for e in kept if e in extra)]


def main() -> None:
    _drop_foreign_packages()
    gc.set_threshold(200_000)  # the default spends a tenth of a short command on collecting nothing
    sys.setswitchinterval(0.0005)  # or a thread that reads git's output waits 5 ms for each piece of it
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # the terminal may lack a note's characters
    try:
        if sys.argv[1:] == ["--worker"]:  # started by the daemon
            from observerd.daemon.worker import serve

            serve()
        else:
            from observerd.cli.app import run

            run(sys.argv[1:])
    finally:
        from signals.git.command import stop_all

        stop_all()
        gc.freeze()  # or the interpreter goes through every object once more before it exits


if __name__ == "__main__":
    main()
