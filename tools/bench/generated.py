"""A made-up repository of any size, and true claims about it."""

import time
from pathlib import Path

from tools import scratch


def _path(number: int) -> str:
    return f"src/area{number // 1000}/unit{number // 50}/module{number}.py"


def _source(number: int, *, limit: int = 30, verb: str = "load") -> str:
    return (
        f"LIMIT_{number} = {limit}\n\n\ndef {verb}_item_{number}(rows):\n    return rows[:LIMIT_{number}]\n"
    )


def _claim(number: int) -> str:
    return (
        f"- Imports go through `{_path(number)}`.\n",
        f"- Exports are written by `{_path(number)}`.\n",
        f"- `LIMIT_{number}` is 30.\n",
        f"- Call `load_item_{number}()` to read a batch.\n",
    )[number % 4]


def claims(numbers: range) -> str:
    """Claim N is about file N: a quarter each name a path, another path, a value and a function."""
    return "".join(map(_claim, numbers))


def build(home: Path, files: int, notes: dict[str, str]) -> scratch.Repository:
    repo = scratch.Repository(home, "large")
    tree = {_path(number): _source(number) for number in range(files)} | notes
    head = (
        f"commit refs/heads/main\ncommitter B <b@example.invalid> {int(time.time())} +0000\ndata 5\nStart\n"
    )
    entries = (f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in tree.items())
    repo.git("fast-import", "--quiet", stdin=head + "".join(entries))
    repo.git("reset", "--quiet", "--hard")
    return repo


def break_claim(repo: scratch.Repository, number: int) -> None:
    path = _path(number)
    if number % 4 == 0:
        repo.git("mv", path, path.replace("module", "moved"))
    elif number % 4 == 1:
        repo.git("rm", "--quiet", path)
    changes = {2: {path: _source(number, limit=90)}, 3: {path: _source(number, verb="read")}}
    repo.commit(changes.get(number % 4, {}), f"Change {number}")
