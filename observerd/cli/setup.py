"""`observerd setup`."""

from typing import Annotated

import typer

from adjudicator.settings import BackendName
from store.errors import UserError


def command(
    yes: Annotated[bool, typer.Option("--yes", help="Accept every free step without a question.")] = False,
    backend: Annotated[
        BackendName | None, typer.Option(help="The model to offer. With --yes: choose it for this project.")
    ] = None,
    no_service: Annotated[bool, typer.Option("--no-service", help="Do not offer the service.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take out all that setup has added.")] = False,
) -> None:
    """Audit this project, then offer the service, a model, and a notice and a skill for your agents.

    It shows each change and asks before it writes. It can be run again at any time.

    Examples:

    observerd setup

    observerd setup --yes --backend claude-cli

    observerd setup --undo
    """
    from observerd.base import locks
    from observerd.cli.terminal.setup import Setup

    if undo and backend:
        raise UserError("--undo takes no --backend; nothing was done.", hint="Pass one of the two.")
    with locks.exclusive("setup"):
        setup = Setup(yes=yes)
        if undo:
            setup.undo()
        else:
            setup.run(backend, with_service=not no_service)
    raise typer.Exit(2 if setup.failed else 0)
