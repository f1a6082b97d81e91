"""Diagnoses a chain with no model, by following the words of the expected answer through it."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from adjudicator.diagnosis.chain import Chain, Check, Diagnosis, Quote
from observerd.extras.diagnose.words import NOT, Fact, fact_of, numbers, terms

MAX_PIECES = 3  # entries over which one fact may be spread

_ASKS_FOR_TIME = re.compile(r"\s*when\b", re.IGNORECASE)

Read = Callable[[Quote], frozenset[str]]


def diagnose(chain: Chain) -> Diagnosis:
    if chain.response is not None and _agrees(chain.question, chain.expected, chain.response):
        return Diagnosis("The response has the words of the expected answer.")
    if not chain.expected:
        reason = "The question has no answer, yet the response gives one."
        return Diagnosis(reason, (Check("reasoning", "4.2", reason),))
    fact = fact_of(chain.question, chain.expected, chain.response)
    read = partial(_terms_of, dated=bool(_ASKS_FOR_TIME.match(chain.question)))
    checks: list[Check] = []
    for stage in (_extraction, _update, _retrieval, _reasoning):
        checks.append(stage(chain, fact, read))
        if checks[-1].label:
            break
    return Diagnosis(checks[-1].reason, tuple(checks))


def _agrees(question: str, expected: str, response: str) -> bool:
    right, given = terms(expected), terms(response)
    if not expected:
        return NOT in given
    wanted = right - {NOT} - terms(question) or right - {NOT}
    if not wanted:  # a bare yes or no
        return re.findall(r"\w+", response.casefold())[:1] == re.findall(r"\w+", expected.casefold())[:1]
    return (NOT in given) == (NOT in right) and wanted <= given


def _terms_of(quote: Quote, *, dated: bool) -> frozenset[str]:
    return terms(f"{quote.under} {quote.text} {quote.when if dated else ''}")


def _stating(quotes: Sequence[Quote], fact: Fact, read: Read) -> tuple[Quote, ...]:
    """The fewest of these quotes that together state the fact, or none."""
    pool = {quote: found for quote in quotes if fact.weight(found := read(quote))}
    chosen: list[Quote] = []
    covered: frozenset[str] = frozenset()
    while pool and len(chosen) < MAX_PIECES and not fact.stated_by(covered):
        best = max(pool, key=lambda q: (len(pool[q] & fact.key - covered), len(pool[q] & fact.topic)))
        chosen.append(best)
        covered |= pool.pop(best)
    return tuple(chosen) if fact.stated_by(covered) else ()


def _held(quotes: Sequence[Quote], chain: Chain, fact: Fact, read: Read) -> tuple[Quote, ...]:
    """Those that state the fact as fully, and as much to the point, as it was first recorded."""
    first = frozenset().union(*map(read, _stating(chain.extracted, fact, read)))
    rewritten = {change.text for change in chain.updated}
    apt = [q for q in quotes if read(q) & fact.topic or not first & fact.topic or q.text in rewritten]
    found = _stating(apt, fact, read)
    return found if first & fact.key <= frozenset().union(*map(read, found)) else ()


def _standing(chain: Chain) -> list[Quote]:
    replaced = {change.before for change in chain.updated}
    return [
        quote for quote in (*chain.extracted, *chain.updated) if quote.text and quote.text not in replaced
    ]


def _conflicts(found: frozenset[str], fact: Fact) -> bool:
    other_number = numbers(fact.key) and numbers(found) - fact.key - fact.topic
    return bool(found & fact.wrong or other_number)


def _extraction(chain: Chain, fact: Fact, read: Read) -> Check:
    # What was retrieved had been recorded, even if the record of that is missing.
    if quotes := _stating(chain.extracted, fact, read) or _stating(chain.retrieved, fact, read):
        return Check("extraction", None, "Memory recorded the fact.", quotes)
    near = sorted((q for q in chain.extracted if fact.asked_by(read(q))), key=lambda q: -fact.weight(read(q)))
    if wrong := [q for q in near if fact.is_reversed_by(read(q)) or _conflicts(terms(q.text), fact)]:
        return Check("extraction", "1.2", "Memory recorded something else on this subject.", (wrong[0],))
    if vague := [quote for quote in near if fact.topic <= read(quote)]:
        return Check("extraction", "1.3", "Memory recorded the subject, without the answer.", (vague[0],))
    return Check("extraction", "1.1", "Nothing that memory recorded has the words of the answer.")


def _update(chain: Chain, fact: Fact, read: Read) -> Check:
    holders = {quote.text for quote in _stating(chain.extracted, fact, read)}
    changes = []
    for change in chain.updated:
        if change.before in holders:
            changes.append(change)
            if change.text and _held([change], chain, fact, read):
                holders.add(change.text)
    if not changes:
        return Check("update", None, "No update touched it.")
    if quotes := _held([*_standing(chain), *chain.retrieved], chain, fact, read):
        return Check("update", None, "It was changed or moved, and survived.", quotes)
    change = changes[-1]
    if not change.text:
        return Check("update", "2.2", "An update removed the entry that held the fact.", (change,))
    added, lost = terms(change.text) - terms(change.before), terms(change.before) - terms(change.text)
    swapped = len(added) == len(lost) == 1
    if swapped or fact.is_reversed_by(read(change)) or _conflicts(added, fact):
        return Check("update", "2.1", "An update put something else in the fact's place.", (change,))
    return Check("update", "2.3", "An update dropped words that the answer needs.", (change,))


def _retrieval(chain: Chain, fact: Fact, read: Read) -> Check:
    if quotes := _held(chain.retrieved, chain, fact, read):
        return Check("retrieval", None, "The fact was within the agent's reach.", quotes)
    quotes = _held(_standing(chain), chain, fact, read)
    return Check("retrieval", "3.1", "Memory holds the fact, but the agent was not given it.", quotes)


def _reasoning(chain: Chain, fact: Fact, read: Read) -> Check:
    quotes = _held(chain.retrieved, chain, fact, read)
    wanted, given = terms(chain.expected) - fact.topic, terms(chain.response or "")
    if wanted and 2 * len(wanted & given) >= len(wanted) and not numbers(fact.wrong):
        return Check("reasoning", "4.3", "The response has only part of the answer.", quotes)
    return Check("reasoning", "4.1", "Memory did its job; the response did not use the fact.", quotes)
