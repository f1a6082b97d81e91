"""Options that several commands share, declared without Typer, which is slow to import."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from typing import Annotated, Any, Literal, get_args, get_origin

from adjudicator.settings import BackendName


class Option:
    """Stands for `typer.Option` with the same arguments, until `for_typer` replaces it."""

    def __init__(self, default: object = ..., **settings: Any) -> None:
        self.default = default  # inside Annotated, Typer takes this for the flag
        self.settings = settings


class Argument(Option):
    """The same for `typer.Argument`."""


def for_typer(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command, with Typer's own objects in its signature."""
    import typer

    @wraps(command)
    def converted(**given: Any) -> Any:
        return command(**given)

    parameters = []
    for parameter in signature(command).parameters.values():
        annotation = parameter.annotation
        if get_origin(annotation) is Annotated and isinstance(info := get_args(annotation)[1], Option):
            make = typer.Argument if isinstance(info, Argument) else typer.Option
            annotation = Annotated[get_args(annotation)[0], make(info.default, **info.settings)]
        parameters.append(parameter.replace(annotation=annotation))
    vars(converted)["__signature__"] = Signature(parameters)
    converted.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return converted


_MODEL = "Model"

Format = Annotated[Literal["text", "json"], Option("--format", help="How to print the result.")]
Backend = Annotated[
    BackendName | None,
    Option("--backend", help="Let this run use a model.", rich_help_panel=_MODEL),
]
ModelName = Annotated[
    str | None,
    Option("--model", help="The model's id; each back end has a default.", rich_help_panel=_MODEL),
]
MaxCalls = Annotated[
    int | None,
    Option("--max-calls", min=0, show_default="20", help="Cap this run's calls.", rich_help_panel=_MODEL),
]
Yes = Annotated[bool, Option("--yes", help="Lift the default cap on calls.", rich_help_panel=_MODEL)]
