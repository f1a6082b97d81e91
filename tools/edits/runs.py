"""Collect the edit for each right alert from the installed command. No note is changed."""

import hashlib
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from tools import installed
from tools.golden.cases import Case
from tools.golden.clones import require_pinned
from tools.installed import ToolError
from tools.precision.runs import Alert
from tools.saved_runs import load_as

Author = Literal["rules", "model", "maintainer"]
AUTHORS: tuple[Author, ...] = ("rules", "model", "maintainer")
CONTEXT = 14  # lines of the note on either side of the claim

_audits = threading.Semaphore(2)  # the other threads only wait for the relay


class Item(msgspec.Struct):
    """A right alert, with each author's diff. An empty diff: that author was asked, and has no edit."""

    alert: Alert
    excerpt: str
    action: str  # of the proposal, without a model
    diffs: dict[Author, str]

    def key(self, author: Author) -> str:
        """The same for the same edit, whoever wrote it."""
        return hashlib.sha256(f"{self.alert.id}\0{self.diffs[author]}".encode()).hexdigest()[:8]


class _Proposal(Alert, frozen=True):
    proposal_id: str = msgspec.field(default="", name="id")
    action: str = ""
    fix: str | None = None
    diff: str = ""


class _Listing(msgspec.Struct):
    items: list[_Proposal]


def collect(
    case: Case, clones: Path, is_right: Callable[[Alert], bool], most: int | None, model_url: str | None
) -> list[Item]:
    """Of a repository's right alerts, the `most` with the lowest ids. With a model, as the daemon drafts."""
    clone = (clones / case.name).resolve()
    require_pinned(case, clone)
    with installed.throwaway_home() as home:
        with _audits:
            notes = [word for name in case.files for word in ("--note", str(clone / name))]
            installed.run(["audit", clone, *notes, "--fail-on", "never"], home)
            chosen = _right(_review(home, "list", "--all"), case, clone, is_right)[:most]
            ids = [proposal.proposal_id for _, proposal in chosen]
            free = _diffs(home, clone, ids)
        items = [
            Item(alert, _excerpt(clone, alert), one.action, {"rules": free[one.proposal_id]})
            for alert, one in chosen
        ]
        if model_url:
            _draft(home, [one.proposal_id for _, one in chosen if not _is_certain(one)], model_url)
            for item, diff in zip(items, _diffs(home, clone, ids).values(), strict=True):
                item.diffs["model"] = diff
    print(f"{case.repo}: {len(items)} right alerts", file=sys.stderr)
    return items


def _is_certain(proposal: _Proposal) -> bool:
    """The corrections that the daemon does not have drafted: of a figure, or of a name's place."""
    is_figure = proposal.rule in ("version-mismatch", "value-changed", "count-changed")
    keeps_name = Path(proposal.subject or "").name in (proposal.fix or "")
    return proposal.action == "correct" and (is_figure or keeps_name)


def _right(
    proposals: Sequence[_Proposal], case: Case, clone: Path, is_right: Callable[[Alert], bool]
) -> list[tuple[Alert, _Proposal]]:
    found: dict[str, tuple[Alert, _Proposal]] = {}
    for one in (one for one in proposals if one.level in ("stale", "suspect")):
        file, subject = ((text or "").removeprefix(f"{clone}/") for text in (one.file, one.subject))
        message = one.message.replace(f"{clone}/", "")
        alert = Alert(one.rule, one.level, message, file, one.line_start, subject, one.broke_in, case.repo)
        if is_right(alert):
            found.setdefault(alert.id, (alert, one))
    return [found[key] for key in sorted(found)]


def _review(home: Path, *arguments: str) -> list[_Proposal]:
    done = installed.run(["review", *arguments, "--format", "json"], home)
    try:
        return msgspec.json.decode(done.stdout, type=_Listing).items
    except msgspec.DecodeError as error:
        raise ToolError(
            f"observerd review exited {done.returncode}: {done.stderr.strip()[-1200:]}"
        ) from error


def _diffs(home: Path, clone: Path, ids: list[str]) -> dict[str, str]:
    shown = _review(home, "show", *ids) if ids else []
    return {one.proposal_id: one.diff.replace(f"{clone}/", "") for one in shown}


def _draft(home: Path, ids: list[str], model_url: str) -> None:
    if ids:  # a proposal that gets no draft makes the exit code 2, and counts as having no edit
        installed.run(["config", "set", "model.timeout_seconds", "86400"], home)  # an answerer may come late
        arguments = ["review", "draft", *ids, "--backend", "anthropic", "--yes"]
        done = installed.run(arguments, home, extra_env=installed.model_environment(model_url), timeout=None)
        print(installed.printable(done.stderr), end="", file=sys.stderr)


def _excerpt(clone: Path, alert: Alert) -> str:
    lines = (clone / (alert.file or "")).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    line = alert.line_start or 1
    shown = range(max(line - CONTEXT, 1), min(line + CONTEXT, len(lines)) + 1)
    return "\n".join(
        f"{'>' if n == line else ' '}{n:>4}| {lines[n - 1][: 2000 if n == line else 200]}" for n in shown
    )


def load_run(path: Path) -> list[Item]:
    return load_as(list[Item], path, made_by="run --save")
