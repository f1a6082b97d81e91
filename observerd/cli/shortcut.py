"""Reads a plain command line without Typer.

Loading it, and pydantic with it, takes longer than all the rest of `status` or of a repeated `audit`.
The command's signature stays the one definition of its options, and anything unusual (help, a mistake,
a number) is left to Typer.
"""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from observerd.cli.options import Argument


def parse(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    """The keyword arguments for `command`, all of whose parameters must have defaults; or None."""
    options, positional = _parameters(command)
    given: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        flag, equals, text = word.partition("=")
        if flag in options:
            name, kind = options[flag]
            if kind is bool:
                value: object = None if equals else True
            else:
                value = _convert(kind, text if equals else next(rest, ""))
        elif positional and not word.startswith("-"):
            name, kind = positional.pop(0)
            value = _convert(kind, word)
        else:
            return None
        if value is None:
            return None
        given[name] = given.get(name, []) + value if isinstance(value, list) else value
    return given


def _parameters(command: Callable[..., None]) -> tuple[dict[str, tuple[str, Any]], list[tuple[str, Any]]]:
    options, positional = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        kind, info = get_args(parameter.annotation)
        if get_origin(kind) in (Union, UnionType):
            kind = get_args(kind)[0]  # without the None
        if isinstance(info, Argument):
            positional.append((name, kind))
        else:
            flag = info.default if isinstance(info.default, str) else f"--{name.replace('_', '-')}"
            options[flag] = name, kind
    return options, positional


def _convert(kind: Any, text: str) -> object:
    if not text:
        return None
    if get_origin(kind) is Literal:
        return text if text in get_args(kind) else None
    return {str: text, Path: Path(text), list[Path]: [Path(text)]}.get(kind)
