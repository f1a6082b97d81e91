"""`observerd diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from observerd.cli.options import Backend, Format, MaxCalls, ModelName, Yes
from signals.loading.records import Agent
from store.errors import UserError

_PROJECT, _RECORDS, _MODEL = "A project's history", "MemEval records", "Model"


def command(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help="MemEval files, folders or globs.")
    ] = None,
    question: Annotated[
        str | None, typer.Option(help="What the agent got wrong.", rich_help_panel=_PROJECT)
    ] = None,
    expected: Annotated[str | None, typer.Option(help="The right answer.", rich_help_panel=_PROJECT)] = None,
    response: Annotated[
        str | None, typer.Option(help="What the agent answered.", rich_help_panel=_PROJECT)
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(help="Where the agent started.", show_default="here", rich_help_panel=_PROJECT),
    ] = None,
    agent: Annotated[
        Agent | None,
        typer.Option(
            help="Whose loading rules apply.",
            show_default="the one asked, else claude",
            rich_help_panel=_PROJECT,
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The run folder; an earlier run resumes.", rich_help_panel=_RECORDS)
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID,...", help="Run these alone.", rich_help_panel=_RECORDS)
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=1, max=64, help="Records under way at once.", rich_help_panel=_RECORDS)
    ] = 4,
    labels: Annotated[
        Path | None,
        typer.Option(help="Compare FILE, a finished run, with these labels.", rich_help_panel=_RECORDS),
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also draw that comparison.", rich_help_panel=_RECORDS)
    ] = None,
    backend: Backend = None,
    model: ModelName = None,
    votes: Annotated[
        int, typer.Option(min=1, max=99, help="Ask this many times.", rich_help_panel=_MODEL)
    ] = 1,
    voter: Annotated[
        list[str] | None,
        typer.Option(metavar="SEAT", help="Repeat for each model of a vote.", rich_help_panel=_MODEL),
    ] = None,
    min_valid: Annotated[
        int | None,
        typer.Option(min=1, help="Valid votes needed.", show_default="over half", rich_help_panel=_MODEL),
    ] = None,
    discuss: Annotated[
        list[str] | None,
        typer.Option(metavar="SEAT", help="Repeat for each model of a discussion.", rich_help_panel=_MODEL),
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=10, help="Limit a discussion.", show_default="3", rich_help_panel=_MODEL),
    ] = None,
    max_calls: MaxCalls = None,
    yes: Yes = False,
    output_format: Format = "text",
) -> None:
    """Find where memory lost a fact: extraction, update, retrieval or reasoning.

    Examples:

    observerd diagnose --question "Which port does staging use?" --expected 5433 --response 5432

    observerd diagnose records/ --backend anthropic --votes 3 --yes --output run1

    observerd diagnose run1 --labels labels.json --plots plots

    A SEAT is BACKEND:MODEL, or the name of one of the `seats` in the settings.
    """
    if labels or plots:
        if not labels or not files or len(files) > 1:
            raise UserError("A comparison needs one run and its labels.", hint="Give RUN --labels FILE.")
        from observerd.extras.diagnose.agreement.command import run

        run(Path(files[0]), labels, plots, as_json=output_format == "json")
        return
    if files and any(option is not None for option in (question, expected, response, project)):
        raise UserError("FILE cannot go with --question and its options.", hint="Give one or the other.")
    if not files and not (question and question.strip() and expected and expected.strip()):
        raise UserError("There is nothing to diagnose.", hint="Give --question and --expected, or a FILE.")
    if not files and (output or only):
        raise UserError("--output and --only are for MemEval records.", hint="Leave them out.")

    from observerd.base import config
    from observerd.base.opening import open_store
    from observerd.extras.diagnose import judges, project_command, records_command

    settings, as_json = config.load(), output_format == "json"
    with open_store() as db:
        panel = judges.convene(
            db,
            settings,
            backend,
            model,
            max_calls,
            yes,
            votes=votes,
            voters=voter or (),
            min_valid=min_valid,
            discuss=discuss or (),
            rounds=rounds,
        )
        if files:
            records_command.run(
                settings, files, panel, only=only or (), output=output, jobs=jobs, as_json=as_json
            )
        else:
            asked = project_command.ask(question or "", expected or "", response)
            folder = project or Path.cwd()
            project_command.run(db, settings, asked, panel, folder=folder, agent=agent, as_json=as_json)
