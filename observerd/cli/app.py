"""The `observerd` command: its sub-commands, and the one place where errors are printed."""

import importlib
import os
import sys
from typing import TYPE_CHECKING, Annotated

from observerd import __version__
from observerd.base.failures import explain
from observerd.base.output import complain
from observerd.cli import shortcut
from observerd.cli.options import Option, for_typer

if TYPE_CHECKING:
    import typer

# Each is a module of this package that has a function `command`, or a Typer `app` of sub-commands.
COMMANDS = {
    "setup": "Every day",
    "status": "Every day",
    "fix": "Every day",
    "review": "Every day",
    "audit": "Every day",
    "run": "In the background",
    "observe": "In the background",
    "service": "In the background",
    "config": "In the background",
    "hook": "In the background",
    "findings": "Investigate",
    "trace": "Investigate",
    "usage": "Investigate",
    "diagnose": "Investigate",
    "prove": "Investigate",
}
QUICK = ("status", "audit", "run", "hook")  # see `shortcut`

EXAMPLES = """Examples:

observerd setup              start here: audit this project, and choose what to add

observerd audit              check this repository's notes, free and offline

observerd review             decide on what it found
"""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"observerd {__version__}")
        sys.exit(0)


def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Notices when a commit makes a coding agent's notes false, and retires them on your approval."""


def build(names: list[str]) -> "typer.Typer":
    import typer

    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog=EXAMPLES,
    )
    app.callback()(for_typer(_root))
    for name in names:
        module = importlib.import_module(f"observerd.cli.{name}")
        if hasattr(module, "app"):
            for entry in filter(None, (module.app.registered_callback, *module.app.registered_commands)):
                entry.callback = for_typer(entry.callback)
            app.add_typer(module.app, name=name, rich_help_panel=COMMANDS[name])
        else:
            app.command(name, rich_help_panel=COMMANDS[name])(for_typer(module.command))
    return app


def run(args: list[str]) -> None:
    try:
        try:
            _dispatch(args)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `observerd audit | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        if "typer" in sys.modules and isinstance(error, sys.modules["typer"].Exit):
            sys.exit(error.exit_code)
        if os.environ.get("OBSERVERD_DEBUG"):
            raise
        failure = explain(error)
        complain("error", failure.message, failure.hint)
        sys.exit(2)


def _dispatch(args: list[str]) -> None:
    """Only the command that was asked for is imported: start-up is most of a short command's time."""
    name = args[0] if args else ""
    if name in QUICK:
        command = importlib.import_module(f"observerd.cli.{name}").command
        if (given := shortcut.parse(command, args[1:])) is not None:
            command(**given)
            return
    names = [name] if name in COMMANDS else list(COMMANDS)
    build([] if name == "--version" else names)(args, prog_name="observerd")
