"""`observerd status`."""

import time
from typing import TYPE_CHECKING, Annotated

from observerd.base.display import one_line, plural, short_path
from observerd.base.output import say, say_json
from observerd.cli.options import Format, Option

if TYPE_CHECKING:
    from observerd.daemon.status import Daemon, Status

LISTED = 12


def command(
    output: Format = "text",
    short: Annotated[bool, Option("--short", help="One line for a prompt; none if nothing waits.")] = False,
) -> None:
    """Show whether the daemon is alive, what waits for review, what was spent and what went wrong.

    Examples:

    observerd status --format json
    """
    if short:
        _short(output)
        return
    import msgspec

    from observerd.base.opening import open_store
    from observerd.daemon.status import gather

    with open_store() as db:
        status = gather(db)
    if output == "json":
        say_json(msgspec.structs.asdict(status))
        return
    _daemon(status.daemon)
    _row("Queue", f"{status.queue:,} to review: run `observerd review`" if status.queue else "empty")
    _work(status)
    _projects(status)
    told = status.model_failures.message if status.model_failures else None
    errors = [problem for problem in status.errors if problem.message != told]
    for problem in errors[:LISTED]:
        say(("Problem   ", "yellow"), one_line(f"{problem.message} {problem.hint}", 800))
    if len(errors) > LISTED:
        _row("", f"and {len(errors) - LISTED:,} more; --format json lists them")


def _short(output: str) -> None:
    from observerd.integrations.waiting import waiting_line
    from signals.git.locate import current_checkout

    line = waiting_line(current_checkout())
    if output == "json":
        say_json({"line": line})
    elif line:
        say(line)


def _row(label: str, *parts: str | tuple[str, str]) -> None:
    say((f"{label:<10}", "bold"), *parts)


def _daemon(daemon: "Daemon") -> None:
    if daemon.state == "stopped":
        _row(
            "Daemon", ("stopped", "yellow"), ": start it with `observerd service install` or `observerd run`"
        )
    elif daemon.state == "stalled":
        silence = f" (pid {daemon.pid}), silent for {daemon.heartbeat_age:.0f} s"
        _row("Daemon", ("stalled", "red"), f"{silence}: end that process and start it again; nothing is lost")
    else:
        doing = f"busy ({', '.join(daemon.jobs)})" if daemon.jobs else "idle"
        _row(
            "Daemon",
            ("running", "green"),
            f" (pid {daemon.pid}), {doing}, heartbeat {daemon.heartbeat_age:.0f} s ago",
        )


def _work(status: "Status") -> None:
    money, decided = status.spend, status.decisions
    waiting = f"; {status.pending_turns:,} not yet read by the model" if money.backend != "none" else ""
    _row("Observed", f"{plural(status.turns, 'turn')}, {plural(status.findings, 'finding')}{waiting}")
    if left := status.unread.turns:
        cost = f"about {plural(status.unread.calls, 'call')} and ${status.unread.usd:.2f}"
        _row("", f"no model has read {plural(left, 'turn')}; reading them would take {cost}:")
        _row("", f"observerd observe --backend {status.unread.backend} --backfill")
    if status.unknown_records:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in status.unknown_records.items())
        _row("", f"skipped records, which may mean that a format changed: {one_line(kinds)}")
    today = f"{money.today.calls} of {money.daily_calls} calls"
    _row("Model", f"{money.backend}; today {today} and ${money.today.usd:.2f} of ${money.daily_usd:.2f}")
    if failures := status.model_failures:
        since = time.strftime("%Y-%m-%d %H:%M", time.localtime(failures.since))
        cause = one_line(f"{failures.message} {failures.hint}", 800)
        _row("", ("failing", "red"), f": {failures.count:,} tries in a row since {since}. {cause}")
    share = f", {decided.reversed:,} reversed ({decided.reversed_share:.0%})" if decided.made else ""
    _row("Decisions", f"{decided.made:,}{share}")
    _row("Store", f"{short_path(status.store)}, integrity {one_line(status.integrity or 'not checked yet')}")


def _projects(status: "Status") -> None:
    _row(
        "Projects",
        f"{len(status.projects):,}" if status.projects else "none yet: run `observerd audit` in one",
    )
    for project in sorted(status.projects, key=lambda p: (p.missing, -p.queue, -p.spend.usd))[:LISTED]:
        facts = [
            "missing; if it moved, audit it at its new place"
            if project.missing
            else f"{project.queue:,} to review"
        ]
        if project.spend.calls:
            facts.append(f"{plural(project.spend.calls, 'call')} for ${project.spend.usd:.2f} in all")
        if status.spend.backend != "none" and not project.allowed and not project.missing:
            facts.append("no model until `observerd config allow`")
        _row("", f"{one_line(short_path(project.root))}: {'; '.join(facts)}")
    if len(status.projects) > LISTED:
        _row("", f"and {len(status.projects) - LISTED:,} more; --format json lists them")
