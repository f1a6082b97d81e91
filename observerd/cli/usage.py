"""`observerd usage`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from observerd.base.output import say_json, warn
from observerd.cli import options
from store.errors import UserError

if TYPE_CHECKING:
    from observerd.extras.usage.job import Job

T = TypeVar("T")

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
    from observerd.base import config
    from observerd.base.opening import open_store
    from observerd.extras.usage import text
    from observerd.extras.usage.job import Job

    with open_store() as db:
        job = Job(db, config.load(), path, requests)
        found = job.notes()
    _report(job, "notes", found, text.print_notes, output)


@app.command()
def compactions(path: Folder = None, output: options.Format = "text") -> None:
    """Show how often each conversation was compacted, and which notes did not come back.

    Examples:

    observerd usage compactions --format json
    """
    from observerd.base import config
    from observerd.base.opening import open_store
    from observerd.extras.usage import text
    from observerd.extras.usage.job import Job

    with open_store() as db:
        job = Job(db, config.load(), path)
        found = job.compactions()
    _report(job, "conversations", found, text.print_compactions, output)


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
    from observerd.base import config, models
    from observerd.base.opening import open_store
    from observerd.extras.usage import text
    from observerd.extras.usage.job import Job

    if requests and backend not in (None, "none"):
        raise UserError("A model reads turns, and captured requests have none.", hint="Leave out --requests.")
    with open_store() as db:
        job = Job(db, config.load(), path, requests)
        # Looking at a report must cost nothing, so a configured model is not used unasked.
        judge = models.for_run(db, job.config, backend, model, max_calls, yes) if backend else None
        found = job.rules(judge, turns)
    _report(job, "rules", found, text.print_rules, output, {"spend": judge.spent} if judge else None)


def _report(
    job: "Job",
    key: str,
    found: Mapping[str, Sequence[T]],
    show: Callable[[Sequence[T]], None],
    output: str,
    extras: Mapping[str, object] | None = None,
) -> None:
    from observerd.extras.usage.text import print_window

    problems = list(dict.fromkeys(job.problems))
    warn(problems)
    if output == "json":
        projects = [{"root": root, "window": job.windows[root], key: items} for root, items in found.items()]
        say_json({"projects": projects, "problems": problems, **(extras or {})})
    else:
        for root, items in found.items():
            print_window(root, job.windows[root])
            show(items)
    raise typer.Exit(2 if job.incomplete else 0)
