"""`observerd run`."""

from pathlib import Path
from typing import Annotated

import typer

from observerd.cli.options import Backend, ModelName


def command(
    project: Annotated[
        list[Path] | None, typer.Option(help="Watch this project too; may be repeated.", metavar="PATH")
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Catch up on everything pending, then exit.")] = False,
    backend: Backend = None,
    model: ModelName = None,
    max_calls: Annotated[
        int | None,
        typer.Option(
            min=0, help="Cap this run's calls. With --once the default is 20.", rich_help_panel="Model"
        ),
    ] = None,
    yes: Annotated[
        bool,
        typer.Option(
            "--yes",
            help="With --once, lift the default cap. Else let the model see each --project, or this one.",
            rich_help_panel="Model",
        ),
    ] = False,
) -> None:
    """Run the daemon in the foreground: follow transcripts, and check notes after each commit.

    It watches the current repository, each --project, and every project that an agent works in.

    Examples:

    observerd run

    observerd run --once --project ~/code/shop
    """
    from observerd.base import config
    from observerd.base.files import existing_folder
    from observerd.base.opening import open_store
    from observerd.daemon import log
    from observerd.daemon.heartbeat import sole_daemon
    from observerd.daemon.messages import Flags
    from signals.git.locate import current_checkout, project_of
    from store import spend

    settings = config.load()
    if once and max_calls is None and not yes:
        from observerd.base.models import DEFAULT_RUN_CAP

        max_calls = DEFAULT_RUN_CAP
    named = tuple(project_of(existing_folder(folder)).root for folder in project or ())
    here = tuple(project_of(checkout).root for checkout in [current_checkout()] if checkout)
    with sole_daemon() as heartbeat:
        with open_store() as db:  # a store that cannot be used stops us here, with its message
            flags = Flags(
                roots=tuple(dict.fromkeys(named + here)),
                allowed=(named or here) if yes else (),
                once=once,
                backend=backend,
                model=model,
                max_calls=max_calls,
                calls_before=spend.count(db),
            )
            log.start()
            if once:
                from observerd.daemon.once import catch_up

                raise typer.Exit(0 if catch_up(db, flags, settings, heartbeat) else 2)
        from observerd.daemon.supervisor import Supervisor

        for root in flags.roots:
            if (backend or settings.model.backend) != "none" and not flags.consents(root, settings):
                log.log.info(
                    "not_allowed", project=root, hint="No model sees it until `observerd config allow`."
                )
        Supervisor(flags, settings, heartbeat).run()
