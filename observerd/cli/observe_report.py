"""Says what a pass of the observer did, and what it left unread."""

from collections.abc import Iterator

from adjudicator.errors import OverBudget
from observerd.base.display import plural, short_path
from observerd.base.output import complain, say, say_json, warn
from observerd.daemon.observe_once import Observed
from observerd.observer.transcripts.locations import roots


def show(observed: Observed, suggested: str, *, as_json: bool) -> None:
    """Raises the UserError that stopped the model, unless that was only the cap."""
    warn(dict.fromkeys(observed.problems))
    if as_json:
        say_json(_as_json(observed))
    else:
        for line in (*_done(observed), *_left(observed, suggested)):
            say(line)
    stopped = observed.extracted.stopped if observed.extracted else None
    if isinstance(stopped, OverBudget):
        complain("stopped", stopped.message, stopped.hint)
    elif stopped:
        raise stopped


def _new_findings(observed: Observed) -> int:
    return observed.ingested.findings + (observed.extracted.findings if observed.extracted else 0)


def _as_json(observed: Observed) -> dict[str, object]:
    model, read = observed.model, observed.extracted
    about_model = None
    if model and read:
        about_model = {
            "name": model.label,
            "turns": read.turns,
            "dropped": read.dropped,
            "spent": model.spent,
        }
    return {
        "turns": observed.turns,
        "findings": observed.findings,
        "new_turns": observed.ingested.turns,
        "new_findings": _new_findings(observed),
        "excluded_turns": observed.ingested.excluded,
        "unread": observed.unread,
        "not_allowed": observed.not_allowed,
        "unknown_records": observed.unknown,
        "model": about_model,
        "problems": list(dict.fromkeys(observed.problems)),
    }


def _done(observed: Observed) -> Iterator[str]:
    ingested, model, extracted = observed.ingested, observed.model, observed.extracted
    if not observed.turns and not ingested.excluded:
        yield f"No finished turns were found in {', '.join(map(short_path, roots()))}."
    else:
        new = f"{plural(ingested.turns, 'new turn')} and {plural(_new_findings(observed), 'new finding')}"
        yield f"{new}; {plural(observed.turns, 'turn')} and {plural(observed.findings, 'finding')} in all."
    if model and extracted:
        spent = model.spent
        cost = f"{plural(spent.input_tokens, 'input token')}, ${spent.usd:.2f}"
        calls = plural(spent.calls, "call")
        yield f"{model.label} read {plural(extracted.turns, 'turn')} in {calls} ({cost})."
        if extracted.dropped:
            yield f"Dropped as unsupported or already noted: {plural(extracted.dropped, 'finding')}."
    if _new_findings(observed):
        yield "See them with `observerd findings`."
    for path, reason in ingested.rewound.items():
        yield f"{short_path(path)} was {reason}, and was read again from its start."
    for kind, count in observed.unknown.items():
        yield f"Skipped so far: {count:,} × {kind}."


def _left(observed: Observed, suggested: str) -> Iterator[str]:
    unread = observed.unread
    if observed.ingested.excluded:
        yield f"Left out by --project or `[projects]`: {plural(observed.ingested.excluded, 'turn')}."
    if observed.model is None:
        if unread.pending or unread.history:
            effect = ", so --backfill changed nothing" if observed.backfill else ""
            yield f"No model is selected{effect}: only the rules read the turns. Try --backend {suggested}."
        return
    for root in observed.not_allowed:
        yield f"The model may not see {short_path(root)}. --backend allows it for one run."
    if unread.pending:
        yield f"Still pending: {plural(unread.pending, 'turn')}. The next run goes on with them."
    if unread.history:
        yield f"Left as history: {plural(unread.history, 'older turn')}. --backfill reads them."
    if unread.headless:
        yield (
            f"Left as headless (`claude -p`, `codex exec`): {plural(unread.headless, 'turn')}. "
            "The model reads them after `observerd config set observer.read_headless true`."
        )
    if unread.parked:
        yield f"Set aside after a bad reply: {plural(unread.parked, 'turn')}. --backfill tries them again."
