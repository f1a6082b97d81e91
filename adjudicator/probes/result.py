"""What a probe returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from signals.git.snapshot import Snapshot
from signals.secrets import redact
from signals.text.files import decode

MAX_LINES = 120
MAX_WIDTH = 170
MAX_INDENT = 20
SECONDS = 15.0  # for each git command


class ProbeError(Exception):
    """The probe could not run. That is evidence of nothing."""


class Line(NamedTuple):
    path: str
    number: int | None  # None: a name or a figure, rather than a line of the file
    text: str


@dataclass(frozen=True)
class Result:
    lines: tuple[Line, ...] = ()  # the most telling first, so that any start of them is worth showing
    remark: str = ""  # part of the measurement, such as "no match"
    aside: str = ""  # helps the reader, and may change without the measurement changing
    more: int = 0  # lines past the limit
    lacks: bool = False  # the remark names something that is absent, however much was cut
    unfound: Mapping[str, str] = field(default_factory=dict)  # what was sought in vain, and how it stands
    whole_file: bool = False
    failed: bool = False
    transient: bool = False  # git failed, so another try may work


def limited(lines: list[Line], *, remark: str = "", aside: str = "", more: int = 0) -> Result:
    return Result(tuple(lines[:MAX_LINES]), remark, aside, more + max(0, len(lines) - MAX_LINES))


def text_lines(repo: Snapshot, paths: list[str]) -> dict[str, list[str]]:
    """Lines as git numbers them. Files are redacted whole, because a key can span lines."""
    texts = {path: decode(data).text for path, data in repo.read_many(paths).items()}
    return {
        path: redact(text).removesuffix("\n").split("\n") for path, text in texts.items() if "\0" not in text
    }


def says_something(line: str) -> bool:
    """Blank lines and lone brackets are not worth their tokens; indentation shows the structure."""
    return bool(line.strip(" \t\r{}()[];,/*"))


def clip(text: str, column: int = 0) -> str:
    """One line, with its indentation halved, cut to the part around `column`."""
    body = text.strip()
    indent = len(text) - len(text.lstrip())
    if len(body) > MAX_WIDTH:
        start = max(0, min(column - indent - MAX_WIDTH // 2, len(body) - MAX_WIDTH))
        end = start + MAX_WIDTH
        body = ("…" if start else "") + body[start:end] + ("…" if end < len(body) else "")
    return " " * min(MAX_INDENT, len(text[:indent].expandtabs(2)) // 2) + body
