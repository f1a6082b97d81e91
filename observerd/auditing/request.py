"""One run of `audit`, from its arguments to its report."""

import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from adjudicator.settings import BackendName
from observerd.auditing.project import audit_project
from observerd.auditing.report import Report
from observerd.auditing.reporting import add_project
from observerd.auditing.targets import targets
from observerd.auditing.unchecked import without_a_repository
from observerd.base.config import Config
from observerd.base.display import short_path
from observerd.base.files import existing_folder
from observerd.base.output import notice
from store.db import Store
from store.errors import UserError
from store.records import Problem, Project

if TYPE_CHECKING:
    from adjudicator.model import Model
    from observerd.auditing.exports import ExportAudit


class Request(Struct, frozen=True, kw_only=True):
    path: Path | None = None
    notes: Sequence[Path] = ()
    repo: Path | None = None
    every_claim: bool = False
    since: str | None = None
    fetch: bool = False
    advice: bool = False
    backend: BackendName | None = None
    model: str | None = None
    max_calls: int | None = None
    yes: bool = False


def audit_projects(db: Store, config: Config, request: Request) -> Report:
    report = Report(scores={} if request.every_claim else None)
    chosen = targets(db, config, request.path, request.notes, request.repo)
    audits = []
    for project, focus in chosen:
        if request.fetch and project.common_dir:
            _fetch(project, report)
        if sys.stderr.isatty():
            notice(f"Checking the notes of {short_path(project.root)} against its history ...")
        audits.append(audit_project(db, project, config, focus=focus))
    if importlib.util.find_spec("ast_grep_py") is None:
        message = (
            "ast-grep-py is not installed, so symbols are found by keyword, which catches a little less."
        )
        report.problems.append(Problem("ast-grep-py", message, "Install observerd on Python 3.11 to 3.14."))
    change = None
    if request.since:  # before any call is paid for: the name may be wrong
        from observerd.auditing.since import Change

        change = Change(chosen[0][1].checkout or Path(chosen[0][0].root), request.since)
    if model := _model(db, config, request, report):
        from observerd.auditing.judging import judge

        judge(db, config, audits, model, report, advise=request.advice)
    for audited, (_, focus) in zip(audits, chosen, strict=True):
        add_project(report, db, config, audited, focus)
    if change:
        change.narrow(report)
    focus = chosen[0][1]
    if request.repo or request.path or (focus.checkout and not focus.notes):
        asked = request.repo or request.path or Path()
        report.give_up(*without_a_repository(audits[0], asked.resolve()))
    return report


def audit_store(db: Store, config: Config, request: Request, path: Path, table: str | None) -> "ExportAudit":
    """Another tool's store. It is no project, so only --backend can consent to a model."""
    from observerd.auditing.exports import audit_export

    repo = existing_folder(request.repo) if request.repo else None
    failed = Report()
    model = _model(db, config, request, failed) if request.backend else None
    if request.advice and not request.backend:
        failed.give_up(_no_model(config))
    audited = audit_export(db, path, config, repo, table, model, request.every_claim)
    audited.report.give_up(*failed.problems)
    return audited


def _fetch(project: Project, report: Report) -> None:
    from signals.git.fetch import fetch

    try:
        fetch(Path(project.root))
    except UserError as error:
        report.problems.append(Problem(project.root, error.message, error.hint))


def _model(db: Store, config: Config, request: Request, report: Report) -> "Model | None":
    """If it cannot be reached, the free results are still reported."""
    if (request.backend or config.model.backend) == "none":
        if request.advice:
            report.give_up(_no_model(config))
        return None
    from observerd.base import models

    try:
        return models.for_run(db, config, request.backend, request.model, request.max_calls, request.yes)
    except UserError as error:
        report.give_up(Problem("model", error.message, error.hint))
        return None


def _no_model(config: Config) -> Problem:
    from observerd.base.own_backends import suggested_backend

    return Problem("model", "--advice needs a model.", f"Pass --backend {suggested_backend(config.model)}.")
