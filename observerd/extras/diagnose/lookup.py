"""Diagnoses a chain with no model, by following the words of the expected answer through it."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from adjudicator.diagnosis.chain import Chain, Check, Diagnosis, Quote
from observerd.extras.diagnose.words import (
    NOT,
    Fact,
    fact_of,
    numbers,
    only_names,
    terms,
    without_names,
    words,
)

SHORT_ANSWER = 3  # words; a longer answer can be put in many ways
MAX_ENTRIES = 3  # over which one fact may be spread

_ASKS_FOR_TIME = re.compile(r"\s*when\b", re.IGNORECASE)

Read = Callable[[Quote], frozenset[str]]


def diagnose(chain: Chain) -> Diagnosis:
    if chain.response is not None and agrees(chain.question, chain.expected, chain.response):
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


def doubt(chain: Chain, diagnosis: Diagnosis) -> str | None:
    """Why words alone cannot settle this diagnosis; None if they can."""
    if not diagnosis.label:
        return None
    fact = fact_of(chain.question, chain.expected, chain.response)
    known = [quote.text for quote in chain.retrieved] + [change.before for change in chain.updated]
    if diagnosis.checks[-1].stage == "reasoning" and only_names(fact.wrong) & terms(" ".join(known)):
        return "The notes name both the right answer and the wrong one, or once did."
    wanted = words(chain.expected) - {NOT} or fact.key
    is_exact = only_names(fact.key) or numbers(fact.key) or len(chain.expected.split()) <= SHORT_ANSWER
    if is_exact and fact.denial is None:
        return None
    quotes = (*chain.extracted, *chain.updated, *chain.retrieved)
    shared = max((len(wanted & words(f"{quote.under} {quote.text}")) for quote in quotes), default=0)
    is_plain = 2 * shared < len(wanted) if diagnosis.label == "1.1" else shared == len(wanted)
    return None if is_plain else "Notes have some of the answer's words, and may or may not mean the same."


def agrees(question: str, expected: str, response: str) -> bool:
    right = terms(expected)
    given = terms(without_names(response, right))
    if not expected:
        return NOT in given
    if (right & words(response)) - given:  # as in `lint:full`, where the answer is `lint`
        return False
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
    while pool and len(chosen) < MAX_ENTRIES and not fact.stated_by(covered):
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


def _remaining(chain: Chain) -> list[Quote]:
    replaced = {change.before for change in chain.updated}
    written = (*chain.extracted, *chain.updated)
    return [quote for quote in written if quote.text and quote.text not in replaced]


def _is_near(found: frozenset[str], fact: Fact) -> bool:
    return fact.asked_by(found) or bool(found & fact.topic and found & only_names(fact.wrong))


def _conflicts(found: frozenset[str], fact: Fact) -> bool:
    other_number = numbers(fact.key) and numbers(found) - fact.key - fact.topic
    return bool(found & fact.wrong or other_number)


def _extraction(chain: Chain, fact: Fact, read: Read) -> Check:
    # What was retrieved had been recorded, even if the record of that is missing.
    if quotes := _stating(chain.extracted, fact, read) or _stating(chain.retrieved, fact, read):
        return Check("extraction", None, "Memory recorded the fact.", quotes)
    near = [quote for quote in chain.extracted if _is_near(read(quote), fact)]
    near.sort(key=lambda quote: -fact.weight(read(quote)))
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
    if quotes := _held([*_remaining(chain), *chain.retrieved], chain, fact, read):
        return Check("update", None, "It was changed or moved, and survived.", quotes)
    change = changes[-1]
    if not change.text:
        return Check("update", "2.2", "An update removed the entry that held the fact.", (change,))
    added, lost = words(change.text) - words(change.before), words(change.before) - words(change.text)
    swapped = len(added) == len(lost) == 1
    is_wrong = _conflicts(terms(change.text) - terms(change.before), fact)
    if swapped or is_wrong or fact.is_reversed_by(read(change)):
        return Check("update", "2.1", "An update put something else in the fact's place.", (change,))
    return Check("update", "2.3", "An update dropped words that the answer needs.", (change,))


def _retrieval(chain: Chain, fact: Fact, read: Read) -> Check:
    if quotes := _held(chain.retrieved, chain, fact, read):
        return Check("retrieval", None, "The fact was within the agent's reach.", quotes)
    quotes = _held(_remaining(chain), chain, fact, read)
    return Check("retrieval", "3.1", "Memory holds the fact, but the agent was not given it.", quotes)


def _reasoning(chain: Chain, fact: Fact, read: Read) -> Check:
    quotes = _held(chain.retrieved, chain, fact, read)
    wanted, given = terms(chain.expected) - fact.topic, terms(chain.response or "")
    if wanted and 2 * len(wanted & given) >= len(wanted) and not numbers(fact.wrong):
        return Check("reasoning", "4.3", "The response has only part of the answer.", quotes)
    return Check("reasoning", "4.1", "Memory did its job; the response did not use the fact.", quotes)
