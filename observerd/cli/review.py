"""`observerd review`: the queue, in the terminal, on a page, or by id."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from observerd.base import output
from observerd.base.display import escape, one_line, plural
from observerd.base.review_settings import Destination
from observerd.cli.options import Backend, Format, MaxCalls, ModelName, Yes, for_typer
from store.errors import UserError

if TYPE_CHECKING:
    from observerd.base.config import Config
    from observerd.review.actions import Receipt
    from store.db import Store
    from store.decisions import Proposal

app = typer.Typer()

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Proposal ids, or their first characters.")]
Everything = Annotated[bool, typer.Option("--all", help="Include suspects, and what is snoozed.")]
ProjectPath = Annotated[Path | None, typer.Option("--project", help="Only this project.")]
To = Annotated[
    Destination | None,
    typer.Option("--to", help="Where an addition goes: what each agent loads, auto-memory or AGENTS.md."),
]
Fix = Annotated[
    str | None, typer.Option("--fix", help="Your own text for one proposal; empty removes the claim.")
]
Remove = Annotated[bool, typer.Option("--remove", help="Supersede the whole claim, whatever else it says.")]
_STYLES = {"stale": "red", "suspect": "yellow", "hygiene": "blue", "add": "green"}


@contextmanager
def opened() -> Iterator[tuple["Store", "Config"]]:
    from observerd.base import config
    from observerd.base.opening import open_store
    from observerd.review.recovery import catch_up

    with open_store() as db:
        settings = config.load()  # after the store, whose opening carries settings along with a move
        output.warn(catch_up(db, settings))
        yield db, settings


def _project_id(db: "Store", path: Path | None) -> str | None:
    from observerd.base.identity import project_of
    from store import projects

    if path is None:
        return None
    if not path.is_dir() or projects.get(db, project_of(db, path).id) is None:
        raise UserError(
            f"{path} is not a project that observerd knows.", hint=f"Run `observerd audit {path}`."
        )
    return project_of(db, path).id


def _scope(db: "Store", config: "Config", path: Path | None) -> str | None:
    """The project that was named, else this repository, which is audited first, else all."""
    from observerd.auditing.project import audit_project
    from observerd.base.identity import project_of
    from signals.git.locate import current_checkout

    here = None if path else current_checkout()
    if here is None:
        return _project_id(db, path)
    project = project_of(db, here)
    if config.projects.covers(project.root):
        output.warn(audit_project(db, project, config).lasting_problems)
    return project.id


@app.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    web: Annotated[bool, typer.Option("--web", help="Serve a local page instead.")] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default="a free one", help="The page's port.")
    ] = 0,
    everything: Everything = False,
    project: ProjectPath = None,
) -> None:
    """Decide on stale claims, one card at a time. Every decision can be undone.

    Inside a repository it covers that repository, and elsewhere every project.

    Examples:

    observerd review

    observerd review --web

    observerd review approve 7c1e9a
    """
    if context.invoked_subcommand:
        if web or port or everything or project:
            raise typer.BadParameter(f"options go after `{context.invoked_subcommand}`.")
        return
    if web:
        from observerd.web.server import serve

        with opened() as (db, config):
            project_id = _scope(db, config, project)
        serve(port, project_id, everything)
    elif sys.stdin.isatty() and sys.stdout.isatty():
        from observerd.cli.terminal import review

        with opened() as (db, config):
            review.review(db, config, _scope(db, config, project), everything)
    else:
        with opened() as (db, config):
            _list(db, config, _scope(db, config, project), everything, "text")
        output.notice("This is no terminal, so nothing was asked. Decide with `observerd review approve ID`.")


@app.command("list")
def list_queue(everything: Everything = False, project: ProjectPath = None, format: Format = "text") -> None:
    """List the proposals that wait, most pressing first."""
    with opened() as (db, config):
        _list(db, config, _project_id(db, project), everything, format)


def _list(db: "Store", config: "Config", project_id: str | None, everything: bool, format: str) -> None:
    from observerd.review import partners, queue

    known = queue.proposals(db, config, project_id, everything=True)
    listed = known if everything else queue.usual(db, known)
    groups = partners.by_cause(db, config, listed, ())
    waiting = [proposal for group in groups for proposal in group]
    if format == "json":
        output.say_json({"items": [as_item(p) | {"group": group[0].id} for group in groups for p in group]})
        return
    for proposal in waiting:
        level = queue.level_of(proposal)
        head = (f"{level:<7}", _STYLES[level]), f"  {proposal.action:<9}  "
        output.say((proposal.id, "bold"), "  ", *head, one_line(queue.place_of(proposal), 400))
        output.say((" " * 12 + one_line(queue.reason_for(proposal)), "dim"))
    asleep = queue.snoozes(db, known)
    if waiting:
        output.say(f"\n{plural(len(waiting), 'proposal')} in {plural(len(groups), 'decision')}.")
    elif not asleep:
        output.say("Nothing to review. `observerd audit` checks a project's notes.")
    if asleep:
        from observerd.cli.terminal import render

        render.open_console().print(render.snoozes(asleep), soft_wrap=True)


def as_item(proposal: "Proposal") -> dict[str, object]:
    from observerd.review import queue

    copied = ("line_start", "line_end", "rule", "score", "subject", "broke_in", "judged_by")
    about = proposal.addition or proposal.claim
    return {
        "id": proposal.id,
        "action": proposal.action,
        "level": proposal.alert.level if proposal.alert else None,
        "file": proposal.file,
        **{key: getattr(proposal.alert, key, None) for key in copied},
        "finding_id": about.finding_id if about else None,
        "message": queue.reason_for(proposal),
        "text": proposal.claim.text if proposal.claim else None,
        "fix": proposal.fix,
        "replaces": proposal.block.text if proposal.block else None,
        "drafted_by": proposal.author,
        "evidence": proposal.alert.evidence if proposal.alert else (),
        "remarks": proposal.alert.remarks if proposal.alert else (),
    }


def _chosen(
    db: "Store", config: "Config", ids: list[str], fix: str | None = None, remove: bool = False
) -> list["Proposal"]:
    from observerd.review import queue

    if remove and fix is not None:
        raise typer.BadParameter("--remove does not go with --fix.")
    found = queue.find(db, config, ids)
    if remove:
        return [queue.with_fix(proposal, "") for proposal in found]
    if fix is not None and len(found) > 1:
        raise UserError("--fix is the text of one proposal, and several were named.", hint="Name one id.")
    return found if fix is None else [queue.with_fix(found[0], fix)]


@app.command()
def show(
    ids: Ids,
    patch: Annotated[bool, typer.Option("--patch", help="Print only a patch, for `git apply`.")] = False,
    fix: Fix = None,
    remove: Remove = False,
    to: To = None,
    format: Format = "text",
) -> None:
    """Show the evidence, and the exact change that approval would make. Nothing is written."""
    from observerd.review import partners, planning
    from observerd.review.edits import diffs

    with opened() as (db, config):
        chosen = _chosen(db, config, ids, fix, remove)
        if patch:
            together = [one for group in partners.decisions(db, config, chosen) for one in group]
            _print_patch(diffs.patch(planning.plan_approval(db, config, together, to).touched()))
        else:
            _show(db, config, chosen, to, format)


def _show(
    db: "Store", config: "Config", chosen: list["Proposal"], to: Destination | None, format: str
) -> None:
    from observerd.cli.terminal import render
    from observerd.review import cards, partners
    from observerd.review.edits import diffs

    shown = cards.cards_for(db, config, partners.groups(db, config, chosen), to)
    if format == "json":
        items = [
            as_item(card.first)
            | {
                "diff": diffs.as_text(card.diffs),
                "loaded_by": card.readers,
                "warnings": card.warnings,
                "refusal": card.refusal and card.refusal.message,
            }
            for card in shown
        ]
        output.say_json({"items": items})
    else:
        render.open_console().print(*map(render.card, shown))


def _print_patch(patch: bytes) -> None:
    if not patch:
        output.notice("Approval would change no file.")
    elif sys.stdout.isatty():
        print(escape(patch.decode(errors="backslashreplace")), end="")
    else:
        sys.stdout.buffer.write(patch)


@app.command()
def approve(
    ids: Ids, fix: Fix = None, remove: Remove = False, to: To = None, format: Format = "text"
) -> None:
    """Make the proposed changes, and verify them against what each agent loads."""
    from observerd.review import actions, partners

    with opened() as (db, config):
        groups = partners.decisions(db, config, _chosen(db, config, ids, fix, remove))
        report(actions.approve(db, config, groups, to=to), format)


@app.command()
@for_typer
def draft(
    ids: Ids,
    fix: Annotated[str | None, typer.Option("--fix", help="Your own text, in place of a model's.")] = None,
    backend: Backend = None,
    model: ModelName = None,
    max_calls: MaxCalls = None,
    yes: Yes = False,
    format: Format = "text",
) -> None:
    """Attach a rewrite to proposals: your own, or a model's. No note changes until you approve."""
    from observerd.review import drafting

    problems = []
    with opened() as (db, config):
        chosen = _chosen(db, config, ids, fix)
        if fix is None:
            writer = drafting.chosen_model(db, config, backend, model, max_calls, yes)
            problems = drafting.draft_now(db, config, writer, chosen)
        else:
            drafting.attach(db, config, chosen[0], fix)
        drafted = [proposal for proposal in _chosen(db, config, ids) if proposal.author]
        _show(db, config, drafted, None, format)
    if drafted and format == "text":
        output.say("Next: ", (f"observerd review approve {' '.join(one.id for one in drafted)}", "bold"))
    for problem in problems:
        output.complain("error", problem.message, problem.hint)
    if problems:
        raise typer.Exit(2)


@app.command()
def reject(
    ids: Ids,
    shared: Annotated[
        bool, typer.Option("--shared", help="Write an ignore comment into the note, for everybody.")
    ] = False,
    format: Format = "text",
) -> None:
    """Keep the claims. Their alerts stay quiet until the evidence changes."""
    from observerd.review import actions

    with opened() as (db, config):
        chosen = _chosen(db, config, ids)
        if not shared:
            report([actions.reject(db, [one]) for one in chosen], format)
            return
        outcomes: list[Receipt | UserError] = []
        for project_id in dict.fromkeys(one.project_id for one in chosen):
            try:
                own = [one for one in chosen if one.project_id == project_id]
                outcomes.append(actions.reject_shared(db, config, own))
            except UserError as error:
                outcomes.append(error)
        report(outcomes, format)


@app.command()
def snooze(ids: Ids, format: Format = "text") -> None:
    """Take proposals off the queue for a week (`review.snooze_days`)."""
    from observerd.review import actions

    with opened() as (db, config):
        report([actions.snooze(db, config, [one]) for one in _chosen(db, config, ids)], format)


@app.command()
def undo(
    id: Annotated[str, typer.Argument(help="The id of a decided proposal, or its first characters.")],
    format: Format = "text",
) -> None:
    """Take back an approval, a rejection or a snooze. Later edits to the note are kept."""
    from observerd.review import actions

    with opened() as (db, config):
        report([actions.undo(db, config, id)], format)


@app.command()
def history(project: ProjectPath = None, format: Format = "text") -> None:
    """List the decisions that stand, newest first, with the text that each superseded."""
    from observerd.review import queue
    from observerd.review.edits import archive
    from store import decisions

    with opened() as (db, _):
        in_force = decisions.in_force(db, project_id=_project_id(db, project))[::-1]
    if format == "json":
        entries = [
            {
                "id": decision.id,
                "kind": decision.kind,
                "at": decision.at,
                "items": [as_item(proposal) for proposal in decision.proposals],
                "archive": archive.folder(decision) if decision.changes else None,
            }
            for decision in in_force
        ]
        output.say_json({"decisions": entries})
        return
    for decision, proposal in ((each, one) for each in in_force for one in each.proposals):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(decision.at))
        verb = proposal.action if decision.kind == "approve" else decision.kind
        output.say((proposal.id, "bold"), f"  {when}  {verb:<9}  ", one_line(queue.place_of(proposal), 400))
        output.say(
            (" " * 12 + one_line(proposal.claim.text if proposal.claim else proposal.fix or ""), "dim")
        )
    if not in_force:
        output.say("No decision stands.")


def report(outcomes: Sequence["Receipt | UserError"], format: str, **more: object) -> None:
    from observerd.cli.terminal import render

    errors = list(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, UserError)))
    receipts = [outcome for outcome in outcomes if not isinstance(outcome, UserError)]
    if format == "json":
        entries = [
            {
                "id": done.decision.id if done.decision else None,
                "proposals": [proposal.id for proposal in done.proposals],
                "files": [change.file for change in done.decision.changes] if done.decision else [],
                "checks": done.checks,
                "copies": done.copies,
                "warnings": done.warnings,
            }
            for done in receipts
        ]
        output.say_json({"decisions": entries, "errors": [error.message for error in errors], **more})
    else:
        console = render.open_console()
        for block in filter(None, [*map(render.receipt, receipts), render.reminder(receipts)]):
            console.print(block, soft_wrap=True)
    for error in errors:
        output.complain("error", error.message, error.hint)
    if errors:
        raise typer.Exit(2)
