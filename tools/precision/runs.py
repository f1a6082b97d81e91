"""Audit whole repositories with the installed command, and keep the alerts."""

import hashlib
import subprocess
import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec

from tools import installed
from tools.golden.clones import require_pinned
from tools.installed import ToolError
from tools.precision.repositories import Part, Repository
from tools.saved_runs import load_as

LEVELS = ("stale", "suspect", "hygiene")
SAMPLE_SIZES = {"suspect": 60, "hygiene": 40}
LONGEST_TOKEN = 100
MOST_WORDS_IN_TOKEN = 4

Question = Literal["false", "worth-attention"]


class Alert(msgspec.Struct, frozen=True):
    """An alert of `audit`'s JSON. In a run, `repo` is filled in and `file` is relative to the clone."""

    rule: str
    level: str
    message: str
    file: str | None = None
    line_start: int | None = None
    subject: str | None = None
    broke_in: str | None = None
    repo: str = ""
    kind: str = "instructions"  # of its file

    @property
    def question(self) -> Question:
        return "worth-attention" if self.level == "hygiene" else "false"

    @property
    def token(self) -> str:
        """The subject as a label stores it. A phrase of the note is replaced by its hash."""
        subject = self.subject or ""
        is_long = len(subject) > LONGEST_TOKEN or len(subject.split()) > MOST_WORDS_IN_TOKEN
        if is_long or subject.endswith("…"):
            return f"#{_digest(subject)}"
        if not subject and self.level == "hygiene":
            return f"#{self.rule}"
        return subject

    @property
    def id(self) -> str:
        """The same for the same question, whichever rule asks it."""
        return _digest(f"{self.repo}\0{self.file}\0{self.line_start}\0{self.token}\0{self.question}")


class Report(msgspec.Struct, frozen=True):
    alerts: list[Alert]
    kinds: dict[str, str] = {}  # by file


class Audit(msgspec.Struct, frozen=True):
    repository: Repository
    alerts: list[Alert]
    seconds: float
    error: str | None = None


class Run(msgspec.Struct, frozen=True):
    part: Part
    audits: list[Audit]

    def narrowed(self, kinds: Collection[str], rules: Collection[str]) -> "Run":
        """The alerts in these kinds of file and of these rules. An empty choice takes all."""

        def is_kept(alert: Alert) -> bool:
            return (not kinds or alert.kind in kinds) and (not rules or alert.rule in rules)

        replace = msgspec.structs.replace
        return Run(self.part, [replace(a, alerts=list(filter(is_kept, a.alerts))) for a in self.audits])

    def alerts(self, level: str) -> list[Alert]:
        """The alerts of a level, one for each subject on a line."""
        found = (alert for audit in self.audits for alert in audit.alerts if alert.level == level)
        return list({alert.id: alert for alert in found}.values())

    def sample(self, level: str) -> list[Alert]:
        """Every `stale` alert; of the others, those with the lowest ids, so that runs share their samples."""
        return sorted(self.alerts(level), key=lambda alert: alert.id)[: SAMPLE_SIZES.get(level)]


def audit(repository: Repository, clones: Path) -> Audit:
    """A failure is recorded, and the run goes on."""
    clone = (clones / repository.case.name).resolve()
    alerts, error = [], None
    started = time.monotonic()
    try:
        require_pinned(repository.case, clone)
        alerts = [_in_repository(alert, repository, clone) for alert in _alerts(clone)]
    except (ToolError, OSError, subprocess.TimeoutExpired) as failure:
        error = str(failure)
    seconds = time.monotonic() - started
    print(f"{repository.repo}: {'failed' if error else 'done'} in {seconds:.1f} s", file=sys.stderr)
    return Audit(repository, alerts, seconds, error)


def _alerts(clone: Path) -> list[Alert]:
    with installed.throwaway_home() as home:
        done = installed.run(["audit", clone, "--all", "--format", "json", "--fail-on", "never"], home)
    try:
        # An audit that had to skip one note exits 2, and still reports on the others.
        report = msgspec.json.decode(done.stdout, type=Report)
    except msgspec.DecodeError as error:
        detail = done.stderr.strip()[-1200:] or error
        raise ToolError(f"observerd exited {done.returncode} without a report: {detail}") from error
    return [
        msgspec.structs.replace(alert, kind=report.kinds.get(alert.file or "", alert.kind))
        for alert in report.alerts
    ]


def _in_repository(alert: Alert, repository: Repository, clone: Path) -> Alert:
    file = (alert.file or "").removeprefix(f"{clone}/")
    subject = (alert.subject or "").removeprefix(f"{clone}/")
    return msgspec.structs.replace(alert, repo=repository.repo, file=file, subject=subject)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def load_run(path: Path) -> Run:
    return load_as(Run, path, made_by="run --save")
