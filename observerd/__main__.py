"""The entry point of the command, also as `python -m observerd`."""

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
    if sys.argv[1:] == ["--worker"]:  # started by the daemon
        from observerd.daemon.worker import serve

        serve()
    else:
        from observerd.cli.app import run

        run(sys.argv[1:])


if __name__ == "__main__":
    main()
