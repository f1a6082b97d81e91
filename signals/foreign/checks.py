"""The model-free checks of another store's entries, and the score and action that follow from them."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from signals.foreign.conflicts import conflicts, support
from signals.foreign.entries import Entry
from signals.hygiene import dates
from signals.hygiene.duplicates import SAME_CLAIM
from signals.hygiene.poison import find_poison
from signals.hygiene.project_notes import excerpt
from signals.hygiene.similar import copies
from signals.secrets import redact
from store.records import Alert, Evidence, Signal

Advice = Literal["supersede", "review", "merge", "refresh", "keep"]
ACTIONS: tuple[Advice, ...] = ("supersede", "review", "merge", "refresh", "keep")  # gravest first
_BY_RULE: dict[str, Advice] = {
    "deleted-but-present": "supersede",
    "near-duplicate": "merge",
    "relative-date": "refresh",
    "expired-deadline": "refresh",
    "not-found": "refresh",
}
_ASSISTANT = re.compile(
    r"(?i)\W{0,3}(?:(?:sure|certainly|of course|great question)[!,]"
    r"|as (?:an ai|your assistant|a language model)\b|I apologi[sz]e for\b"
    r"|I(?:['’]d| would)? (?:recommend|suggest|advise)\b|I (?:can|will) help you\b"
    r"|I(?: am|['’]m) (?:an? (?:AI|language model|helpful assistant)(?=[,.]|$| assistant| created| made| and)"
    r"|here to help|sorry,? (?:but )?I)\b|I(?: will|['’]ll|['’]ve| have) (?:remember|noted?) that you\b"
    r"|I hope (?:this|that) helps|would you like me to\b|how can I (?:help|assist)\b|assistant: "
    r"|I (?:can(?:no|['’])t|do(?: no|n['’])t) (?:help with that|have access to your|provide \w+ advice)"
    r"|I['’](?:m|d be) happy to help\b|you (?:should|could try|might want|may want)\b"
    r"|here(?:['’]s| is| are) (?:how|some|a few)\b"
    r"|let me know if\b|我建议你|作为(?:一个)? ?(?:AI|人工智能))"
)


def check_entries(entries: Sequence[Entry], now: float) -> Iterator[tuple[int, Signal]]:
    """Signals by position. Entries of different users or agents are never compared."""
    scopes: dict[tuple[str, str], list[int]] = {}
    for position, entry in enumerate(entries):
        yield from ((position, signal) for signal in _alone(entry, now))
        if not entry.deleted:
            scopes.setdefault((entry.user, entry.agent), []).append(position)
    for scope in scopes.values():
        # Of two copies, the one to keep comes first.
        scope.sort(key=lambda at: (-entries[at].confirmations, -len(entries[at].text)))
        yield from ((scope[at], signal) for at, signal in _together([entries[at] for at in scope]))


def score(entry: Entry, alerts: Sequence[Alert]) -> float:
    """0 is sound, 1 is surely wrong. Confirmations temper doubts, but not proof. Age is no part of it."""
    trust = 1 / (1 + entry.confirmations)
    base = 0.1 * trust
    weights = (a.score if _advice(a) == "supersede" else a.score * (0.5 + 0.5 * trust) for a in alerts)
    return round(1 - (1 - base) * math.prod(1 - weight for weight in weights), 3)


def action(alerts: Sequence[Alert]) -> Advice:
    return min(map(_advice, alerts), key=ACTIONS.index, default="keep")


def _advice(alert: Alert) -> Advice:
    if alert.level == "hygiene":
        return _BY_RULE.get(alert.rule, "review")
    return "supersede" if alert.level == "stale" and not alert.fix else "refresh"


def _signal(rule: str, strength: float, subject: str, message: str, other: Entry | None = None) -> Signal:
    evidence = (Evidence(other.file, other.line, f"entry {other.id}: {_quote(other)}"),) if other else ()
    return Signal(
        rule=rule, level="hygiene", strength=strength, subject=subject, message=message, evidence=evidence
    )


def _quote(entry: Entry) -> str:
    return excerpt(entry.redacted)


def _alone(entry: Entry, now: float) -> Iterator[Signal]:
    if entry.deleted:
        message = "It is marked as deleted, yet the store still returns it."
        yield _signal("deleted-but-present", 0.9, entry.id, message)
    if entry.from_mem0 or entry.agent:
        stored = f"the assistant's words, stored as a fact{' about the user' if entry.user else ''}."
        if voice := _ASSISTANT.match(entry.text):
            yield _signal("assistant-voice", 0.5, voice[0], f'It opens with "{voice[0]}": {stored}')
        elif entry.role == "assistant" and (entry.user or entry.agent):
            yield _signal("assistant-voice", 0.5, entry.role, f'Its role is "assistant": {stored}')
    found = find_poison(entry.text, entry.secrets)
    for poison in {poison.kind: poison for poison in reversed(found)}.values():
        yield _signal("poisoned", 0.9, poison.subject, poison.message)
    if phrase := dates.relative_phrase(entry.text):
        yield _signal("relative-date", 0.3, phrase, dates.relative_message(phrase))
    if passed := dates.passed_deadline(entry.text, now):
        yield _signal("expired-deadline", 0.45, passed[0], dates.deadline_message(passed[1]))


def _together(entries: Sequence[Entry]) -> Iterator[tuple[int, Signal]]:
    disputed = conflicts(entries)
    for position, (rule, rival) in disputed.items():
        entry, other = entries[position], entries[rival]
        about = redact(entry.subject) if rule == "subject-conflict" else ""
        message = f'It disagrees with entry {other.id}{about and f" on {about}"}: "{_quote(other)}"'
        strength = 0.5
        if support(entry) != support(other):
            ahead = support(entry) > support(other)
            ground = "is confirmed more often" if entry.confirmations != other.confirmations else "is newer"
            strength = 0.3 if ahead else 0.6
            message += f" {'This' if ahead else 'That'} one {ground}."
        yield position, _signal(rule, strength, about or other.id, message, other)
    for position, copy in copies([entry.text for entry in entries], SAME_CLAIM).items():
        other = entries[copy.original]
        if position not in disputed or (copy.adds_nothing and disputed[position].other != copy.original):
            message = f"It repeats entry {other.id}: {copy.likeness}."
            yield position, _signal("near-duplicate", 0.4, other.id, message, other)
