"""Runs every rule over some claims."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from signals import policy, watches
from signals.anchors.entries import opening_words
from signals.anchors.extract import Reading
from signals.anchors.names import respellings
from signals.anchors.parts import MAX_CLAIM
from signals.claim_set import ClaimSet
from signals.facts import builds, members
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.following import is_followed
from signals.facts.neighbours import Neighbours
from signals.facts.runtime import search_word
from signals.facts.setting import setting_of
from signals.facts.sight import GuardedCache, Sight
from signals.git.command import GitError
from signals.git.objects import noting_missing
from signals.notes.locations import ON_REQUEST
from signals.rules.registry import AGAINST_CODE, OF_PATHS_AND_COMMANDS, OF_SYNTAX, WITHOUT_CODE
from signals.score import suspicion
from signals.symbols.tokens import words_in
from store.records import Assessment, Claim, Signal

_FEW_CLAIMS = 20  # among more, some word will be looked up as a package


def assess(claim_set: ClaimSet, claims: Sequence[Claim]) -> dict[str, Assessment]:
    """By claim id. What git cannot answer becomes `unknown`."""
    if claim_set.repo is None or not claims:
        neighbours = Neighbours(claim_set)
        all_facts = [ClaimFacts(neighbours, None, claim) for claim in claims]
        return {facts.claim.id: _assessment(facts, _signals(facts)) for facts in all_facts}
    with claim_set.repo.kept_open(), noting_missing() as missing:
        sight = Sight(claim_set.repo, missing)
        neighbours = Neighbours(replace(claim_set, cache=GuardedCache(claim_set.cache, sight)))
        code = Codebase(neighbours, claim_set.repo)
        if len(claims) > _FEW_CLAIMS:
            builds.read_ahead(code)
        all_facts = [ClaimFacts(neighbours, code, claim) for claim in claims]
        code.words.expect(word for facts in all_facts for word in _words(facts.reading))
        signals = {facts: _signals(facts) for facts in all_facts}
        for facts in all_facts:
            sight.record(facts)
        found = {facts.claim.id: _assessment(facts, signals[facts]) for facts in all_facts}
    code.save()
    return found


def _words(reading: Reading) -> Iterator[str]:
    yield from map(members.search_word, opening_words(reading.claim))
    for mention in reading.mentions:
        if mention.kind == "path":
            yield search_word(mention.value)
        elif mention.kind in ("symbol", "value"):
            yield from words_in(mention.value)
            yield from respellings(mention.value) if mention.form == "span" else ()


def _signals(facts: ClaimFacts) -> tuple[Signal, ...]:
    facts.neighbours.reads.keys = facts.watched
    found: dict[tuple[str, str], Signal] = {}
    for check in _checks(facts):
        try:
            for signal in check(facts):
                judged, key = _judged(facts, signal), (signal.rule, signal.subject)
                if key not in found or (judged.level and not found[key].level):
                    found[key] = judged
        except GitError as error:
            facts.unknown.append(str(error))
            facts.git_failed |= bool(error.hint)  # a file that is too large to read has no remedy
        except Exception as error:  # one odd claim must not cost the user the whole audit
            facts.unknown.append(f"{check.__name__} failed on this claim: {error!r}")
    if len(facts.claim.text) > MAX_CLAIM:
        facts.unknown.append(f"Only the first {MAX_CLAIM:,} characters of a claim are read")
    # A dead import is also a missing path.
    imports = {signal.span[1] for signal in found.values() if signal.rule == "import-dead" and signal.span}
    return tuple(s for s in found.values() if not (s.kind == "path" and s.span and s.span[1] in imports))


def _checks(facts: ClaimFacts) -> Sequence[Callable[[ClaimFacts], Iterator[Signal]]]:
    if facts.claim.kind in OF_SYNTAX:
        return [OF_SYNTAX[facts.claim.kind]]
    if facts.file_kind in ON_REQUEST:
        return OF_PATHS_AND_COMMANDS if facts.has_code else ()
    return (*AGAINST_CODE, *WITHOUT_CODE) if facts.has_code else WITHOUT_CODE


def _judged(facts: ClaimFacts, signal: Signal) -> Signal:
    setting = setting_of(facts, signal) if policy.depends_on_setting(signal.proof) else policy.Setting.PLAIN
    line = facts.line_at(signal.span[0] if signal.span else 0) if facts.claim.file else None
    judged = policy.judged(structs.replace(signal, line=line), setting)
    followed = facts.file_kind in ON_REQUEST and judged.level == "stale" and is_followed(facts, signal)
    return policy.in_file(judged, setting, facts.file_kind, followed)


def _assessment(facts: ClaimFacts, found: tuple[Signal, ...]) -> Assessment:
    facts.neighbours.reads.keys = facts.watched
    written_in = None
    if facts.has_code and (found or facts.file_kind not in ON_REQUEST):  # dating a file takes a `git blame`
        try:
            written_in = facts.written().sha
        except GitError as error:
            facts.unknown.append(str(error))
    if facts.unknown or not facts.has_code:
        facts.watched.add(watches.ALWAYS)
    checked = facts.checked or any(signal.level for signal in found)
    return Assessment(
        score=suspicion(found, checked),
        checked=checked,
        signals=found,
        anchors=facts.reading.anchors,
        watches=tuple(sorted(facts.watched)),
        unknown=tuple(dict.fromkeys(facts.unknown)),
        waiting=watches.WAITING in facts.watched,
        written_in=written_in,
    )
