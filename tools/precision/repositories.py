"""The pinned repositories, and the part that each belongs to."""

from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from tools.golden.cases import GOLDEN_SET, Case
from tools.installed import ToolError

DATA = GOLDEN_SET / "repositories"

Part = Literal["tune", "test"]
PARTS: tuple[Part, ...] = ("tune", "test")

T = TypeVar("T")


class Repository(msgspec.Struct, frozen=True):
    repo: str
    pin: str
    part: Part

    @property
    def case(self) -> Case:
        return Case(pin=self.pin, files=(), repo=self.repo, name=self.repo.replace("/", "+"))


def load_repositories(data: Path, part: Part | None = None) -> list[Repository]:
    path = data / "repositories.jsonl"
    chosen = [each for each in read_records(path, Repository) if part in (None, each.part)]
    if not chosen:
        raise ToolError(f"{path} lists no repository for {part or 'any part'}. Add one.")
    return chosen


def read_records(path: Path, kind: type[T]) -> list[T]:
    records = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        try:
            records.append(msgspec.json.decode(line, type=kind))
        except msgspec.DecodeError as error:
            raise ToolError(f"{path}:{number}: {error}. See golden_set/README.md.") from error
    return records
