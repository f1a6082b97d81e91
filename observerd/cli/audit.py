"""`observerd audit`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from observerd.base.output import complain, say, say_json
from observerd.cli.options import Argument, Backend, MaxCalls, ModelName, Option, Yes
from store.errors import UserError

if TYPE_CHECKING:
    from observerd.auditing.report import FailOn, Report
    from observerd.base.config import Config

_TEAMS, _STORES = "Continuous integration", "Other stores"


def command(
    path: Annotated[
        Path | None,
        Argument(help="A project or a memory export. Default: this repository, else every known one."),
    ] = None,
    note: Annotated[list[Path] | None, Option(help="Audit only this file; may be repeated.")] = None,
    repo: Annotated[Path | None, Option(help="The code to check the notes or the export against.")] = None,
    everything: Annotated[bool, Option("--all", help="List every claim, with its score.")] = False,
    fetch: Annotated[bool, Option("--fetch", help="Run git fetch first.")] = False,
    staged: Annotated[bool, Option("--staged", help="Report only what the staged change breaks.")] = False,
    worktree: Annotated[
        bool, Option("--worktree", help="Report only what all uncommitted changes break.")
    ] = False,
    output: Annotated[
        Literal["text", "json", "sarif", "github"], Option("--format", help="How to print the result.")
    ] = "text",
    fail_on: Annotated[
        Literal["stale", "suspect", "hygiene", "never"],
        Option(help="Exit 1 on an alert of this level, or a graver one.", rich_help_panel=_TEAMS),
    ] = "stale",
    since: Annotated[
        str | None,
        Option(metavar="REF", help="Report only what the commits after REF broke.", rich_help_panel=_TEAMS),
    ] = None,
    max_stale_rate: Annotated[
        float | None,
        Option(min=0, max=1, help="Let this share of the claims be stale.", rich_help_panel=_TEAMS),
    ] = None,
    backend: Backend = None,
    model: ModelName = None,
    max_calls: MaxCalls = None,
    yes: Yes = False,
    advice: Annotated[
        bool,
        Option("--advice", help="Also ask the model for junk and hasty rules.", rich_help_panel="Model"),
    ] = False,
    table: Annotated[
        str | None, Option(help="The table of an SQLite store.", rich_help_panel=_STORES)
    ] = None,
    plan: Annotated[bool, Option("--plan", help="Print a plan of fixes.", rich_help_panel=_STORES)] = False,
    plan_file: Annotated[
        Path | None, Option(help="Write that plan to a new file.", rich_help_panel=_STORES)
    ] = None,
) -> None:
    """Check a project's notes against its code and history. It never changes a note.

    Examples:

    observerd audit

    observerd audit --staged

    observerd audit --since origin/main --format github

    observerd audit --backend claude-cli --note CLAUDE.md

    observerd audit mem0-export.json --repo .
    """
    if staged or worktree:
        others = {"--worktree": staged and worktree, "--since": since, "--repo": repo, "--fetch": fetch}
        others |= {"--backend": backend not in (None, "none"), "--advice": advice, "--all": everything}
        _refuse_with_a_change(others | {"--table": table, "--plan": plan or plan_file})
        report = _audit_change(path, note or [], staged=staged)
        _print(report, output, complete=True)
        raise SystemExit(_exit_code(report, fail_on, max_stale_rate))

    from observerd.auditing.request import Request, audit_projects, audit_store
    from observerd.base import config
    from observerd.base.opening import open_store
    from signals.foreign.detect import is_export

    settings = config.load()
    request = Request(
        path=path,
        notes=note or (),
        repo=repo,
        every_claim=everything,
        since=since,
        fetch=fetch,
        advice=advice,
        backend=backend,
        model=model,
        max_calls=max_calls,
        yes=yes,
    )
    complete = everything or fail_on in ("suspect", "hygiene")
    if path and not note and is_export(path):
        from observerd.auditing.reports import export_plan as plans

        with open_store() as db:
            export = audit_store(db, settings, request, path, table)
        report = export.report
        _print(report, output, complete=complete)
        if output == "text":
            (plans.print_plan if plan else plans.print_actions)(export)
        if plan_file:
            plans.write_plan(export, plan_file)
    elif table or plan or plan_file:
        raise UserError(
            f"--table, --plan and --plan-file are for a memory export, and {path or 'this project'} is none.",
            hint="For a project's notes, `observerd review` has the fixes.",
        )
    else:
        with open_store() as db:
            report = audit_projects(db, settings, request)
        _print(report, output, complete=complete)
        if output == "text":
            _suggest(report, settings, used_model=(backend or settings.model.backend) != "none")
    raise SystemExit(_exit_code(report, fail_on, max_stale_rate))


def _exit_code(report: "Report", fail_on: "FailOn", max_stale_rate: float | None) -> int:
    return 2 if report.incomplete else int(report.fails(fail_on, max_stale_rate))


def _refuse_with_a_change(options: Mapping[str, object]) -> None:
    if given := [name for name, value in options.items() if value]:
        message = f"{given[0]} cannot be used while checking an uncommitted change."
        raise UserError(message, hint="Leave it out, or leave out --staged and --worktree.")


def _audit_change(path: Path | None, notes: list[Path], *, staged: bool) -> "Report":
    from observerd.auditing.change import audit_change
    from observerd.base import config
    from observerd.base.files import existing_folder
    from observerd.base.opening import open_store
    from signals.git.locate import checkout_of

    folder = existing_folder(path or Path())
    checkout = checkout_of(folder)
    if checkout is None:
        raise UserError(f"{folder} is not in a git checkout.", hint="Run this where the change is.")
    only = [note.resolve() for note in notes]
    if strange := [note for note in only if not note.is_file() or checkout_of(note.parent) != checkout]:
        raise UserError(f"{strange[0]} is no file of {checkout}.", hint="Check the path given to --note.")
    with open_store() as db:
        return audit_change(db, config.load(), checkout, staged=staged, only=only)


def _print(report: "Report", output: str, *, complete: bool) -> None:
    for problem in report.problems:
        complain("error" if problem in report.failures else "warning", problem.message, problem.hint)
    if output == "sarif" and report.alerts:
        _add_edits(report)
    if output == "json":
        from observerd.auditing.reports.payload import payload

        say_json(payload(report))
    elif output == "text" and report.change:
        from observerd.auditing.reports.change import print_change

        print_change(report)
    elif output == "text":
        from observerd.auditing.reports.text import print_report

        print_report(report, complete=complete)
    else:
        from observerd.auditing.reports import ci

        print(
            json.dumps(ci.sarif(report), indent=2) if output == "sarif" else "\n".join(ci.annotations(report))
        )


def _add_edits(report: "Report") -> None:
    from observerd.base import config
    from observerd.base.opening import open_store
    from observerd.review.line_edits import line_edits

    with open_store() as db:
        report.edits = line_edits(db, config.load(), report)


def _suggest(report: "Report", settings: "Config", *, used_model: bool) -> None:
    from adjudicator.estimate import first_sweep
    from observerd.base.display import plural
    from observerd.base.own_backends import suggested_backend

    is_complete = report.revisions and not report.incomplete
    if is_complete and not used_model and len(report.checked) < len(report.claims):
        lines = len({(claim.file, claim.line_start) for claim in report.claims.values()})
        guess = first_sweep(lines, len(report.notes), settings.model)
        backend = suggested_backend(settings.model)
        say(
            "A model can measure more of them, behaviour and status included:\n"
            f"`observerd audit --backend {backend}` would take about {plural(guess.calls, 'call')} "
            f"and ${guess.usd:.2f}."
        )
    firm = {alert.action for alert in report.alerts if alert.level != "suspect"}
    if firm & {"correct", "supersede"}:
        say("Next: ", ("observerd fix", "bold"), " for the known edits, `observerd review` for the rest.")
    elif any(firm):
        say("Next: ", ("observerd review", "bold"))
    elif any(alert.action for alert in report.alerts):
        say("Next: ", ("observerd review --all", "bold"), " goes through the suspects.")
    elif is_complete:
        say("Next: ", ("observerd setup", "bold"), " can have it checked after every commit.")
