"""Just enough shell syntax to compare two commands."""

import os
import re
from typing import NamedTuple

MAX_COMMAND = 400

_CD = re.compile(r"""cd ++["']?([^\s"';&|]++)["']? *+&& *+""")
_PAGING = re.compile(r"2>&1|\| *+(?:head|tail|cat|tee|grep)\b[^|;&]*+")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=")
# Their failures are about the state of the moment, not about how to work in the project.
_LOOKING = frozenset(
    """ls cat head tail grep rg find fd tree wc echo printf pwd cd which type command stat file diff sed awk
    jq git gh curl wget ps lsof sleep test [ true nl less bat sort cut du realpath readlink""".split()  # noqa: SIM905
)


class Command(NamedTuple):
    folder: str  # where it ran
    text: str  # without the `cd` before it and the paging after it

    @property
    def words(self) -> list[str]:
        return [word.strip("\"'") for word in self.text.split()]

    @property
    def program(self) -> str:
        return next((word for word in self.words if not _ASSIGNMENT.match(word)), "")

    @property
    def only_looks(self) -> bool:
        return self.program in _LOOKING


def command_of(typed: str, cwd: str) -> Command | None:
    """None for a script: too long, or of several lines, to be worth repeating."""
    if len(typed) > MAX_COMMAND or "\n" in typed.strip():
        return None
    if cd := _CD.match(typed):
        cwd, typed = os.path.normpath(os.path.join(cwd, cd[1])), typed[cd.end() :]
    text = " ".join(_PAGING.sub("", typed).split())
    return Command(cwd, text) if text else None
