"""`observerd usage`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from observerd.cli import options
from store.errors import UserError

if TYPE_CHECKING:
    from observerd.extras.usage.job import Job

HELP = """Show which notes and rules really reached an agent.

Examples:

observerd usage notes

observerd usage compactions

observerd usage rules --backend anthropic
"""

app = typer.Typer(no_args_is_help=True, help=HELP)

Folder = Annotated[
    Path | None, typer.Argument(help="A project. Default: this repository, else every known one.")
]
Requests = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Read captured request bodies (*.json.gz) instead of transcripts."),
]


@app.command()
def notes(path: Folder = None, requests: Requests = None, output: options.Format = "text") -> None:
    """Show whether each note ever reached a prompt.

    Examples:

    observerd usage notes

    observerd usage notes --requests ~/captures
    """
    with _job(path, requests) as job:
        job.report("notes", job.notes(), output)


@app.command()
def compactions(path: Folder = None, output: options.Format = "text") -> None:
    """Show how often each conversation was compacted, and which notes did not come back.

    Examples:

    observerd usage compactions --format json
    """
    with _job(path, None) as job:
        job.report("conversations", job.compactions(), output)


@app.command()
def rules(
    path: Folder = None,
    requests: Requests = None,
    turns: Annotated[int, typer.Option(min=1, help="How many of the latest turns a model reads.")] = 25,
    output: options.Format = "text",
    backend: options.Backend = None,
    model: options.ModelName = None,
    max_calls: options.MaxCalls = None,
    yes: options.Yes = False,
) -> None:
    """Show whether each imperative rule was loaded, and with --backend whether a turn broke it.

    Examples:

    observerd usage rules

    observerd usage rules --backend anthropic --turns 50
    """
    from observerd.base import models

    if requests and backend not in (None, "none"):
        raise UserError("A model reads turns, and captured requests have none.", hint="Leave out --requests.")
    with _job(path, requests) as job:
        # Looking at a report must cost nothing, so a configured model is not used unasked.
        judge = models.for_run(job.db, job.config, backend, model, max_calls, yes) if backend else None
        job.report("rules", job.rules(judge, turns), output, judge)
    raise typer.Exit(2 if job.incomplete else 0)


@contextmanager
def _job(path: Path | None, requests: Path | None) -> Iterator["Job"]:
    from observerd.base import config
    from observerd.base.opening import open_store
    from observerd.extras.usage.job import Job

    with open_store() as db:
        yield Job(db, config.load(), path, requests)
