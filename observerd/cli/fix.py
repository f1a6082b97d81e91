"""`observerd fix`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from observerd.base import output
from observerd.base.display import one_line, plural
from observerd.cli import review
from observerd.cli.options import Format
from store.errors import UserError

if TYPE_CHECKING:
    from observerd.review.fixing import Plan

_MAX_LISTED = 20
_STYLES = {"-": "red", "+": "green", "@": "blue"}


def command(
    path: Annotated[
        Path | None,
        typer.Argument(help="A project or a note. Default: this repository, else every known one."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Apply the edits without asking.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Only print the diff.")] = False,
    format: Format = "text",
) -> None:
    """Apply every edit that is ready, as one decision that can be undone.

    Examples:

    observerd fix

    observerd fix --diff

    observerd fix CLAUDE.md --yes
    """
    from observerd.review import actions, fixing, planning
    from observerd.review.edits import diffs

    if yes and diff:
        raise typer.BadParameter("--diff only prints, so it does not go with --yes.")
    if format == "json" and not (yes or diff):
        raise typer.BadParameter("--format json never asks. Add --yes or --diff.")
    with review.opened() as (db, config):
        plans = fixing.plans(db, config, path)
        output.warn(problem for plan in plans for problem in plan.problems)
        shown = [(plan.ready, plan.changeset) for plan in plans if plan.changeset]
        lines = [line for _, changeset in shown for line in diffs.unified(changeset)]
        count = sum(len(plan.ready) for plan in plans)
        if format == "text":
            for line in lines:
                output.say((line, _STYLES.get(line[:1], "")))
            for warning in (warning for _, changeset in shown for warning in changeset.warnings):
                output.complain("warning", warning, "")
        outcomes: list[actions.Receipt | UserError] = []
        if shown and not diff and (yes or _agrees(count)):
            for ready, changeset in shown:
                outcomes += actions.approve(db, config, [ready], shown=planning.fingerprint(changeset))
            plans = fixing.plans(db, config, path)
    if format == "json":
        left = [review.as_item(one) for plan in plans for one in plan.left]
        review.report(outcomes, format, diff="".join(line + "\n" for line in lines), left=left)
        return
    review.report(outcomes, format)
    summary = [
        f"Undo it with `observerd review undo {one.decision.id}`."
        for one in outcomes
        if isinstance(one, actions.Receipt) and one.decision
    ]
    if not shown:
        summary.append("No edit is ready.")
    elif outcomes and any(plan.ready for plan in plans):
        summary.append("That made more edits safe. Run `observerd fix` again.")
    for line in [*summary, *_left_to_do(plans)]:
        (output.notice if diff else output.say)(line)  # with --diff, stdout is the diff alone


def _agrees(count: int) -> bool:
    print(f"\nApply {plural(count, 'edit')}? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise UserError("There was no answer; nothing was written.", hint="Pass --yes to apply the edits.")
    if answer.strip().lower() in ("y", "yes"):
        return True
    output.say("Nothing was written.")
    return False


def _left_to_do(plans: Sequence["Plan"]) -> list[str]:
    from observerd.review import queue

    left = [(one, plan.refusals.get(one.id)) for plan in plans for one in plan.left]
    if not left:
        return []
    lines = [f"\n{plural(len(left), 'proposal')} left to rewrite:"]
    for proposal, refusal in left[:_MAX_LISTED]:
        lines.append(f"  {proposal.id}  {one_line(queue.place_of(proposal), 400)}")
        lines.append(" " * 14 + one_line(refusal.message if refusal else queue.reason_for(proposal)))
    lines += [f"  and {len(left) - _MAX_LISTED} more"] if left[_MAX_LISTED:] else []
    return [*lines, "Next: `observerd review` goes through them."]
