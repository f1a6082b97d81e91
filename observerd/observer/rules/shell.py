"""Just enough shell syntax to compare two commands."""

import os
import re
from typing import NamedTuple

MAX_COMMAND = 400

_CD = re.compile(r"""cd ++["']?([^\s"';&|]++)["']? *+&& *+""")
_PAGING = re.compile(r"2>&1|\| *+(?:head|tail|cat|tee|grep)\b[^|;&]*+")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=")


class Command(NamedTuple):
    folder: str  # where it ran
    text: str  # without the `cd` before it and the paging after it

    @property
    def words(self) -> list[str]:
        return [word.strip("\"'") for word in self.text.split()]

    @property
    def program(self) -> str:
        return next((word for word in self.words if not _ASSIGNMENT.match(word)), "")


def command_of(typed: str, cwd: str) -> Command | None:
    """None for a script: too long, or of several lines, to be worth repeating."""
    if len(typed) > MAX_COMMAND or "\n" in typed.strip():
        return None
    if cd := _CD.match(typed):
        cwd, typed = os.path.normpath(os.path.join(cwd, cd[1])), typed[cd.end() :]
    text = " ".join(_PAGING.sub("", typed).split())
    return Command(cwd, text) if text else None
