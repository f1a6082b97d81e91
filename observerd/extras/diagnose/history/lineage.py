"""Follows the claims that bear on a fact through the versions of trewriting notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace

from adjudicator.diagnosis.chain import Quote
from observerd.extras.diagnose.history.versions import Version, moment
from observerd.extras.diagnose.words import STATED, Fact, terms, words
from signals.notes.split import split_claims
from store.errors import UserError
from store.records import Claim

MAX_QUOTES = 20  # in each part of the chain
SAME_CLAIM = 0.3  # the share of trewriting terms that a claim and its rewriting have in common


@dataclass(frozen=True)
class Entry:
    """One wording of a claim."""

    quote: Quote
    since: float  # when it was first seen
    weight: float
    claim: Claim | None = None  # if it stands in a note now


@dataclass(frozen=True)
class Lineage:
    entries: list[Entry]
    changes: list[Quote]  # what became of the entries that no longer stand, oldest first
    rewritings: frozenset[str]  # the texts that are only the outcome of a change


@lru_cache(maxsize=64)
def claims_in(file: str, text: str) -> dict[str, Claim]:
    """By trewriting text, on one line."""
    try:
        claims = split_claims(text, file)
    except UserError:
        return {}  # the audit names a note that cannot be split
    return {flat(claim.text): claim for claim in reversed(claims)}


def flat(text: str) -> str:
    return " ".join(text.split())


def quote_of(claim: Claim, when: str = "") -> Quote:
    return Quote(flat(claim.text), when, claim.file or "", claim.line_start, " > ".join(claim.context))


def weight_of(claim: Claim, fact: Fact) -> float:
    """A claim that only shares a word still gets a little, since a model may know it for a paraphrase."""
    own = terms(claim.text)
    shared = len(own & (fact.topic | fact.key | fact.wrong))
    return fact.weight(own | terms(" ".join(claim.context))) + shared / 100 if shared else 0


def best(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.weight)[:MAX_QUOTES]


def follow(timelines: Mapping[str, Sequence[Version]], fact: Fact) -> Lineage:
    entries: dict[tuple[str, str], Entry] = {}
    ends: dict[tuple[str, str], tuple[float, Quote]] = {}
    for file, versions in timelines.items():
        before: dict[str, Claim] = {}
        for version in versions:
            now = claims_in(file, version.text)
            when = f"{moment(version.at)} {version.commit[:7]}".strip()
            added = [claim for text, claim in now.items() if text not in before]
            for claim in added:
                if (file, flat(claim.text)) not in entries and (weight := weight_of(claim, fact)):
                    entries[file, flat(claim.text)] = Entry(quote_of(claim, when), version.at, weight)
            for text, claim in before.items():
                if text not in now and (file, text) in entries:
                    rewriting = _rewriting_of(claim, added)
                    change = quote_of(rewriting, when) if rewriting else Quote("", when, file)
                    ends[file, text] = version.at or float("inf"), replace(change, before=text)
            before = now
        for text, claim in before.items():
            if entry := entries.get((file, text)):
                quote = quote_of(claim, entry.quote.when)
                entries[file, text] = Entry(quote, entry.since, weight_of(claim, fact), claim)
    return _select(list(entries.values()), ends)


def _select(entries: list[Entry], ends: Mapping[tuple[str, str], tuple[float, Quote]]) -> Lineage:
    """A text that stands in any note was moved, not lost. Old wordings never crowd out those that stand."""
    present = [entry for entry in entries if entry.claim]
    texts = {entry.quote.text for entry in present}
    gone = best(e for e in entries if e.quote.text not in texts and e.weight >= STATED / 4)
    ended = sorted((ends[entry.quote.file, entry.quote.text] for entry in gone), key=lambda end: end[0])
    known = {(entry.quote.file, entry.quote.text): entry for entry in entries}
    changes, rewritings = [], set()
    for _, change in ended:
        old, new = known[change.file, change.before], known.get((change.file, change.text))
        changes.append(replace(change, line=new.quote.line) if new else change)
        # A rewriting that says more of the fact is a new record of it.
        if new and old.since <= new.since and not old.weight < STATED <= new.weight:
            rewritings.add(change.text)
    return Lineage([*best(present), *gone], changes, frozenset(rewritings))


def _rewriting_of(old: Claim, added: Sequence[Claim]) -> Claim | None:
    """The new claim that is most like the old one, if any is a rewriting of it."""
    before = words(old.text)

    def likeness(claim: Claim) -> float:
        after = words(claim.text)
        shared = len(before & after) / max(len(before | after), 1)
        return 2 * shared if claim.line_start == old.line_start else shared

    return max((claim for claim in added if likeness(claim) >= SAME_CLAIM), key=likeness, default=None)
