"""`observerd observe`: one pass over the new turns of the transcripts."""

from pathlib import Path
from typing import Annotated

import typer

from observerd.cli import options


def command(
    project: Annotated[
        Path | None, typer.Option("--project", metavar="PATH", help="Read only this project's turns.")
    ] = None,
    backfill: Annotated[
        bool,
        typer.Option("--backfill", help="Let the model read old history, and turns that were set aside."),
    ] = False,
    backend: options.Backend = None,
    model: options.ModelName = None,
    max_calls: options.MaxCalls = None,
    yes: options.Yes = False,
    output_format: options.Format = "text",
) -> None:
    """Read the new turns of your agents' transcripts, and keep what is worth knowing.

    Every turn is counted and checked by rules, free of charge. With a back end, a model also reads the
    turns of the last 24 hours, and on later runs all turns since. Older ones need --backfill.

    Examples:

    observerd observe

    observerd observe --backend anthropic --project .

    observerd observe --backend anthropic --backfill --max-calls 50
    """
    from observerd.base import config, models
    from observerd.base.opening import open_store
    from observerd.base.own_backends import suggested_backend
    from observerd.cli import observe_report
    from observerd.daemon.observe_once import observe
    from observerd.observer.places import project_at

    settings = config.load()
    chosen = project_at(project) if project else None
    with open_store() as db:
        reader = models.for_run(db, settings, backend, model, max_calls, yes)
        observed = observe(db, settings, reader, chosen, backfill=backfill)
    observe_report.show(observed, suggested_backend(settings.model), as_json=output_format == "json")
