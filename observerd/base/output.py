"""Results go to stdout; notices and problems go to stderr. All of it is escaped."""

import os
import sys
from collections.abc import Iterable, Mapping

import msgspec

from observerd.base.display import escape
from store.records import Problem

SCHEMA = 1
_COLOURS = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "33", "blue": "34"}


def say(*parts: str | tuple[str, str]) -> None:
    """Print one result line. A part is text, or `(text, style)`."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    line = ""
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line += f"\x1b[{_COLOURS[style]}m{escape(text)}\x1b[0m" if colour and style else escape(text)
    print(line)


def say_json(payload: Mapping[str, object]) -> None:
    """Print a JSON result, with its schema number. Values may be Structs, dataclasses or paths."""
    import json

    print(json.dumps(msgspec.to_builtins({"schema": SCHEMA, **payload}, enc_hook=os.fspath), indent=2))


def notice(text: str) -> None:
    print(escape(text), file=sys.stderr, flush=True)


def complain(kind: str, message: str, hint: str) -> None:
    notice(f"{kind}: {message}" + (f"\nhint: {hint}" if hint else ""))


def warn(problems: Iterable[Problem]) -> None:
    for problem in problems:
        complain("warning", problem.message, problem.hint)
