"""Every version of a project's notes that git, the store or a transcript still has."""

import re
import time
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from signals.git.command import fields, git
from signals.git.snapshot import Snapshot
from signals.notes.discover import is_note
from signals.secrets import redact
from signals.text.files import decode

MAX_VERSIONS = 300  # of one note, from git

_CHANGE = re.compile(r"\s*:\d+ (?P<mode>\d+) \w+ (?P<blob>\w+) \w")


@dataclass(frozen=True)
class Version:
    file: str
    text: str  # redacted; empty once the file is gone
    at: float
    commit: str = ""


def moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at)) if at else ""


def committed(repo: Snapshot, present: Collection[str]) -> list[Version]:
    """This branch's versions of the `present` notes and of deleted ones, oldest first. Raises GitError."""
    flags = ("--first-parent", "-m", "--raw", "--no-abbrev", "--no-renames", "-z", "--format=%H %ct")
    kinds = (":(icase)*.md", "*.mdc", "*rules")
    entries = iter(fields(git(repo.root, "log", *flags, repo.commit, "--", *kinds, literal=False)))
    changes, counts, commit, at = [], Counter[str](), "", ""
    for entry in entries:
        if not (change := _CHANGE.match(entry)):
            commit, at = entry.split()
            continue
        path = next(entries)
        file = str(repo.root / path)
        counts[file] += 1
        wanted = file in present or (is_note(path) and not (repo.root / path).exists())
        if wanted and counts[file] <= MAX_VERSIONS and change["mode"] != "120000":
            changes.append((file, change["blob"], float(at), commit))
    blobs = repo.blobs(blob for _, blob, _, _ in changes if blob.strip("0"))
    return [
        Version(file, redact(decode(blobs.get(blob, b"")).text), at, commit)
        for file, blob, at, commit in reversed(changes)
        if blob in blobs or not blob.strip("0")  # one that cannot be read is unknown, not empty
    ]


def timelines(past: Iterable[Version], present: Iterable[Version]) -> dict[str, list[Version]]:
    """Each file's versions in order. Whatever the clocks say, the last is the file as it is now."""
    lines: dict[str, list[Version]] = {}
    for version in sorted(past, key=lambda version: version.at):
        lines.setdefault(version.file, []).append(version)
    now = {version.file: version for version in present}
    for file in dict.fromkeys([*now, *lines]):
        lines.setdefault(file, []).append(now.get(file) or Version(file, "", 0))
    return lines
