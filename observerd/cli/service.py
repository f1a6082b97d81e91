"""`observerd service`."""

from typing import Annotated, Literal

import typer

from observerd.base.output import complain, say

app = typer.Typer(
    no_args_is_help=True,
    help="""Run the daemon at every login, under systemd or launchd.

    Examples:

    observerd service install

    observerd service print --manager launchd
    """,
)

ManagerName = Annotated[
    Literal["systemd", "launchd"] | None, typer.Option("--manager", help="Default: this system's.")
]


@app.command()
def install(
    manager: ManagerName = None,
    start: Annotated[bool, typer.Option(help="Enable and start it, besides writing its file.")] = True,
) -> None:
    """Write the service's file and start it. Run it again after moving observerd, git or an agent CLI."""
    from observerd.daemon.service import installing

    chosen = installing.manager_named(manager)
    installing.install(chosen, start=start)
    say(f"Wrote {chosen.file()}" + (" and started the service." if start else "."))
    say("It holds no key. To give the service one: observerd config set model.key_file FILE")
    say("Next: ", ("observerd status", "bold"))


@app.command()
def uninstall(manager: ManagerName = None) -> None:
    """Stop the service and remove its file. The store, the archive and the settings stay."""
    from observerd.daemon.service import installing

    chosen = installing.manager_named(manager)
    existed = chosen.file().exists()
    if failure := installing.uninstall(chosen):
        complain("warning", f"The service could not be stopped: {failure}", "See `observerd status`.")
    say(f"Removed {chosen.file()}." if existed else f"Nothing to remove: there is no {chosen.file()}.")


@app.command("print")
def print_definition(manager: ManagerName = None) -> None:
    """Print the file that `install` would write."""
    from observerd.daemon.service import installing

    print(installing.definition(installing.manager_named(manager)), end="")
