"""Reading files and folders."""

import posixpath
from collections import Counter

from adjudicator.probes import paths
from adjudicator.probes.result import (
    MAX_LINES,
    Line,
    ProbeError,
    Result,
    clip,
    limited,
    says_something,
    text_lines,
)
from signals.git.snapshot import Snapshot


def numbered(repo: Snapshot, path: str) -> list[Line]:
    """All of a file's lines that say something."""
    if paths.is_secret(path):
        raise ProbeError(f"{path} exists, but may hold secrets, so it is not read")
    if path in repo.symlinks:
        raise ProbeError(f"{path} is a symbolic link")
    source = text_lines(repo, [path]).get(path)
    if source is None:
        raise ProbeError(f"{path} exists, but is binary, too large, or not in this clone")
    return [Line(path, number, clip(line)) for number, line in enumerate(source, 1) if says_something(line)]


def read(repo: Snapshot, path: str, start: int, end: int) -> Result:
    every = numbered(repo, path)
    lines = [line for line in every if start <= (line.number or 0) <= (end or line.number or 0)]
    if every and not lines:
        raise ProbeError(f"it has {every[-1].number} lines")
    if len(lines) == len(every) <= MAX_LINES:
        return Result(tuple(lines), remark="" if lines else "empty", whole_file=True)
    return limited(lines)


def listing(repo: Snapshot, folder: str) -> Result:
    """A folder's own entries."""
    prefix = f"{folder}/" if folder else ""
    names = sorted(
        {_first_step(path.removeprefix(prefix)) for path in _entries(repo) if path.startswith(prefix)} - {""},
        key=lambda name: (not name.endswith("/"), paths.rank(name), name),
    )
    lines = [Line(prefix + name.rstrip("/"), None, name) for name in names]
    return limited(lines, aside=f"{len(lines)} entries" if len(lines) > 9 else "")


def matches(selected: list[str], names: list[str]) -> Result:
    """The files of a glob and the own entries of each named folder, from the folder that they share."""
    folders = sorted((f"{name}/" for name in names), key=len, reverse=True)
    entries = set()
    for path in selected:
        folder = next((folder for folder in folders if path.startswith(folder)), None)
        entries.add(folder + _first_step(path.removeprefix(folder)) if folder else path)
    shared = posixpath.commonpath([posixpath.dirname(entry.rstrip("/")) for entry in entries])
    lines = [Line(entry.rstrip("/"), None, entry[len(shared) :].lstrip("/")) for entry in sorted(entries)]
    return limited(lines, remark=f"{len(lines)} entries" + (f" in {shared}/" if shared else ""))


def _entries(repo: Snapshot) -> list[str]:
    return [*repo.files, *(f"{path}/" for path in repo.submodules)]


def _first_step(path: str) -> str:
    name, slash, _ = path.partition("/")
    return name + slash


def outline(repo: Snapshot, size: int) -> str:
    """About `size` characters on the layout: the top level, then folders with their numbers of files."""
    top = " ".join(line.text for line in listing(repo, "").lines if not line.text.endswith("/"))
    totals: Counter[str] = Counter()
    for path in repo.files:
        steps = path.split("/")[:-1]
        totals.update("/".join(steps[:depth]) for depth in range(1, min(len(steps), 4) + 1))
    top = top if len(top) <= size // 2 else top[: size // 2].rpartition(" ")[0] + " …"
    room, chosen = size - len(top), {"": top}
    for folder in sorted(totals, key=lambda f: (_obscurity(f), -totals[f], f)):
        parent, _, name = folder.rpartition("/")
        entry = f" {name}/({totals[folder]})"
        room -= len(entry) + (0 if parent in chosen else len(parent) + 3)
        if room < 0:
            break
        chosen[parent] = chosen.get(parent, f"{parent}/:") + entry
    return "\n".join(chosen[parent].strip() for parent in sorted(chosen))


def _obscurity(folder: str) -> int:
    depth = folder.count("/")
    if depth == 0:
        return 0
    return depth + paths.rank(f"{folder}/") + (2 if folder.startswith(".") else 0)
