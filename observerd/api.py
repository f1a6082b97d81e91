"""`from observerd import audit`: the audit command's result, as typed objects."""

import os
import subprocess
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from observerd.base.program import own_command

StrPath = str | os.PathLike[str]


class AuditError(Exception):
    """The audit could not be done. The message gives the cause and the remedy."""


class Coverage(Struct, frozen=True):
    claims: int
    checked: int
    unchecked: int


class Evidence(Struct, frozen=True):
    path: str
    line: int | None
    text: str


class Alert(Struct, frozen=True):
    id: str
    file: str | None
    line_start: int | None
    line_end: int | None
    rule: str
    level: Literal["stale", "suspect", "hygiene"]
    score: float
    subject: str
    message: str
    broke_in: str | None
    fix: str | None
    evidence: tuple[Evidence, ...]
    judged_by: str
    finding_id: str | None
    entry_id: str | None


class Problem(Struct, frozen=True):
    source: str
    message: str
    hint: str


class Entry(Struct, frozen=True):
    """One entry of an export."""

    entry_id: str
    file: str
    text: str
    score: float
    action: Literal["supersede", "review", "merge", "refresh", "keep"]
    reasons: tuple[str, ...]
    fix: str | None
    written: float | None


class AuditResult(Struct, frozen=True):
    coverage: Coverage
    alerts: tuple[Alert, ...]
    problems: tuple[Problem, ...]
    entries: tuple[Entry, ...] = ()  # only for an export


def audit(
    path: StrPath | None = None,
    *,
    notes: Iterable[StrPath] = (),
    repo: StrPath | None = None,
    since: str | None = None,
) -> AuditResult:
    """Do what `observerd audit --backend none` does: record alerts, write no note and call no model.

    It runs in a process of its own, because the calling program may have a `store` or `signals` too.
    """
    args = ["audit", "--format=json", "--fail-on=never", "--backend=none"]
    args += [f"--note={os.fspath(note)}" for note in notes]
    args += [f"--{name}={os.fspath(value)}" for name, value in (("repo", repo), ("since", since)) if value]
    args += ["--", os.fspath(path)] if path else []
    done = subprocess.run(own_command(*args), stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise AuditError(done.stderr.decode(errors="replace").strip())
    return msgspec.json.decode(done.stdout, type=AuditResult)
