"""The `usage` reports, for people."""

from collections.abc import Callable, Sequence

from observerd.base.display import one_line, plural, short_path
from observerd.base.output import say
from observerd.extras.usage.compactions import RUNAWAY, Boundary, Compacted
from observerd.extras.usage.notes import NoteUse
from observerd.extras.usage.rules import RuleUse
from observerd.extras.usage.sources import Window

_SHOWN = 5


def print_window(root: str, window: Window) -> None:
    span = ""
    if window.start and window.end:
        span = f", from {window.start:%Y-%m-%d %H:%M} to {window.end:%Y-%m-%d %H:%M} UTC"
    say((f"{short_path(root)}: the window is {plural(window.size, window.unit)}{span}.", "bold"))
    if not window.size:
        say("With no evidence, nothing can be said about use.")
    elif window.recording < window.size:
        say((f"{window.size - window.recording:,} of them record no notes loaded at the start.", "dim"))


def _state(seen: bool | None, count: int) -> tuple[str, str]:
    if seen is None:
        return "  unknown  ", "dim"
    return (f"  in {count:<6,}", "green") if seen else ("  never    ", "yellow")


def _inferred(use: NoteUse | RuleUse) -> tuple[str, str]:
    return f"  ({use.inferred:,} inferred)" if use.inferred else "", "dim"


def _explain_inference(uses: Sequence[NoteUse | RuleUse]) -> None:
    if any(use.inferred for use in uses):
        say(("Inferred: not in the transcript, but the agent's loading rules and git's dates say so.", "dim"))


def print_notes(uses: Sequence[NoteUse]) -> None:
    for use in sorted(uses, key=lambda use: -use.count):
        remark = f"last on {use.last:%Y-%m-%d}" if use.last else "edited since" if use.edited_since else ""
        state = _state(use.reached, use.count)
        say(state, short_path(use.file), _inferred(use), (f"  {remark}" if remark else "", "dim"))
    _explain_inference(uses)
    never = sum(use.reached is False for use in uses)
    say(f"{plural(len(uses), 'note')}; {never:,} reached no prompt within this window.")


def print_compactions(talks: Sequence[Compacted]) -> None:
    for talk in talks:
        change = "" if talk.token_change is None else f", {talk.token_change:+,} tokens"
        flag = f"  runaway: {RUNAWAY} or more" if talk.runaway else ""
        say(f"  {short_path(talk.transcript)}: {plural(talk.count, 'compaction')}{change}", (flag, "red"))
        shown = [boundary for boundary in talk.compactions[:-_SHOWN] if boundary.lost]
        shown += talk.compactions[-_SHOWN:]
        if len(shown) < talk.count:
            say((f"    those that lost a note, and the last {_SHOWN}; --format json lists them all", "dim"))
        for boundary in shown:
            _print_boundary(boundary)
    total, runaways = sum(talk.count for talk in talks), sum(talk.runaway for talk in talks)
    where = plural(len(talks), "conversation")
    say(f"{plural(total, 'compaction')} in {where}; {plural(runaways, 'runaway')}.")


def _print_boundary(boundary: Boundary) -> None:
    before, after = ("?" if n is None else f"{n:,}" for n in (boundary.tokens_before, boundary.tokens_after))
    unknown = "  what was loaded afterwards is not recorded" if boundary.lost is None else ""
    when = one_line(f"{boundary.at[:16].replace('T', ' ')} {boundary.trigger}")
    say(f"    {when}  {before} -> {after} tokens", (unknown, "dim"))
    for file in boundary.lost or ():
        say(("      not loaded again: ", "yellow"), one_line(short_path(file)))


def print_rules(uses: Sequence[RuleUse]) -> None:
    for use in uses:
        say(
            _state(use.loaded, use.count),
            (f"{short_path(use.file)}:{use.line}  ", "dim"),
            one_line(use.text, 100),
            _inferred(use),
        )
        for breach in use.breaches:
            place = f"{short_path(breach.transcript)}:{breach.line}"
            say(("           broken (model-judged): ", "red"), f'"{one_line(breach.quote)}"')
            say((f"           {one_line(breach.reason, 300)} {place}", "dim"))
    _explain_inference(uses)
    never, broken = sum(use.loaded is False for use in uses), sum(bool(use.breaches) for use in uses)
    say(f"{plural(len(uses), 'rule')}; {never:,} never loaded within this window.")
    if checked := max((use.turns_checked for use in uses), default=0):
        say(f"A model read {plural(checked, 'turn')} and found {plural(broken, 'rule')} broken.")


PRINTERS: dict[str, Callable[..., None]] = {
    "notes": print_notes,
    "conversations": print_compactions,
    "rules": print_rules,
}
