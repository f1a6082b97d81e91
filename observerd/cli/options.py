"""Options that several commands share."""

from typing import Annotated, Literal

import typer

from adjudicator.settings import BackendName

_MODEL = "Model"

Format = Annotated[Literal["text", "json"], typer.Option("--format", help="How to print the result.")]
Backend = Annotated[
    BackendName | None,
    typer.Option("--backend", help="Let this run use a model.", rich_help_panel=_MODEL),
]
ModelName = Annotated[
    str | None,
    typer.Option("--model", help="The model's id; each back end has a default.", rich_help_panel=_MODEL),
]
MaxCalls = Annotated[
    int | None,
    typer.Option(
        "--max-calls", min=0, show_default="20", help="Cap this run's calls.", rich_help_panel=_MODEL
    ),
]
Yes = Annotated[bool, typer.Option("--yes", help="Lift the default cap on calls.", rich_help_panel=_MODEL)]
