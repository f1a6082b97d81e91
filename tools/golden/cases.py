"""The labelled cases of the golden set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from tools.installed import ToolError

GOLDEN_SET = Path(__file__).resolve().parents[2] / "golden_set"

Truth = Literal["stale", "holds", "unverifiable"]


class Label(msgspec.Struct, frozen=True):
    """What is known about the claim on some lines of a note."""

    file: str
    line_start: int
    line_end: int
    label: Truth
    kind: str
    subject: str
    why: str = ""
    trap: str | None = None


class Case(msgspec.Struct, frozen=True):
    """A repository at one commit, with its labelled notes."""

    pin: str
    files: tuple[str, ...]
    repo: str = ""
    name: str = ""
    labels: tuple[Label, ...] = ()
    fix_commit: str | None = None  # a later commit in which the maintainers mended the notes


def load_cases(folder: Path, wanted: Sequence[str] = ()) -> list[Case]:
    return [_load_case(path) for path in select(folder, "*.jsonl", wanted)]


def select(folder: Path, pattern: str, wanted: Sequence[str]) -> list[Path]:
    """The case files whose name contains one of the wanted words; all of them if none is given."""
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise ToolError(f"{folder} holds no {pattern} file. Name a folder of cases.")
    chosen: set[Path] = set()
    for word in wanted:
        matching = [path for path in paths if word.replace("/", "+").lower() in path.stem.lower()]
        if not matching:
            raise ToolError(f"No case matches {word!r}. Choose from: {', '.join(p.stem for p in paths)}.")
        chosen.update(matching)
    return sorted(chosen) or paths


def _load_case(path: Path) -> Case:
    try:
        header, *rows = filter(str.strip, path.read_text(encoding="utf-8-sig").split("\n"))
        case = msgspec.json.decode(header, type=Case)
        labels = tuple(msgspec.json.decode(row, type=Label) for row in rows)
    except (ValueError, msgspec.DecodeError) as error:
        raise ToolError(f"{path} is not a case file: {error}. See golden_set/README.md.") from error
    return msgspec.structs.replace(case, name=path.stem, labels=labels)
