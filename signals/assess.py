"""Runs every rule over some claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from signals import watches
from signals.anchors.extract import Reading
from signals.anchors.names import respellings
from signals.anchors.pieces import MAX_CLAIM
from signals.facts.codebase import Codebase
from signals.facts.inquiry import Inquiry
from signals.facts.neighbours import Neighbours
from signals.facts.runtime import search_word
from signals.facts.sight import GuardedCache, Sight
from signals.git.command import GitError
from signals.git.objects import noting_missing
from signals.rules.registry import RULES
from signals.scene import Scene
from signals.score import suspicion
from signals.symbols.tokens import words_in
from store.records import Assessment, Claim, Signal


def assess(scene: Scene, claims: Sequence[Claim]) -> dict[str, Assessment]:
    """By claim id. What git cannot answer becomes `unknown`."""
    if scene.repo is None or not claims:
        neighbours = Neighbours(scene)
        inquiries = [Inquiry(neighbours, None, claim) for claim in claims]
        return {inquiry.claim.id: _assessment(inquiry, _signals(inquiry)) for inquiry in inquiries}
    with scene.repo.kept_open(), noting_missing() as missing:
        sight = Sight(scene.repo, missing)
        neighbours = Neighbours(replace(scene, cache=GuardedCache(scene.cache, sight)))
        code = Codebase(neighbours, scene.repo)
        inquiries = [Inquiry(neighbours, code, claim) for claim in claims]
        code.words.expect(word for inquiry in inquiries for word in _words(inquiry.reading))
        signals = {inquiry: _signals(inquiry) for inquiry in inquiries}
        for inquiry in inquiries:
            sight.record(inquiry)
        found = {inquiry.claim.id: _assessment(inquiry, signals[inquiry]) for inquiry in inquiries}
    code.save()
    return found


def _words(reading: Reading) -> Iterator[str]:
    for mention in reading.mentions:
        if mention.kind == "path":
            yield search_word(mention.value)
        elif mention.kind in ("symbol", "value"):
            yield from words_in(mention.value)
            yield from respellings(mention.value) if mention.form == "span" else ()


def _signals(inquiry: Inquiry) -> tuple[Signal, ...]:
    has_code = inquiry.scene.repo is not None
    signals: dict[tuple[str, str], Signal] = {}
    for rule in RULES.values():
        try:
            for signal in rule.signals(inquiry) if has_code or not rule.needs_code else ():
                signals.setdefault((signal.rule, signal.subject), signal)
        except GitError as error:
            inquiry.unknown.append(str(error))
            inquiry.git_failed |= bool(error.hint)  # a file that is too large to read has no remedy
        except Exception as error:  # one odd claim must not cost the user the whole audit
            inquiry.unknown.append(f"The rule {rule.name} failed on this claim: {error!r}")
    if len(inquiry.claim.text) > MAX_CLAIM:
        inquiry.unknown.append(f"Only the first {MAX_CLAIM:,} characters of a claim are read")
    return tuple(signals.values())


def _assessment(inquiry: Inquiry, found: tuple[Signal, ...]) -> Assessment:
    has_code = inquiry.scene.repo is not None
    written_in = None
    if has_code:
        try:
            written_in = inquiry.written().sha
        except GitError as error:
            inquiry.unknown.append(str(error))
        if inquiry.note_path:
            inquiry.watch(watches.name_key(inquiry.note_path))  # committing the note dates its lines
    if inquiry.unknown or not has_code:
        inquiry.watch(watches.ALWAYS)
    checked = inquiry.checked or any(signal.level for signal in found)
    return Assessment(
        score=suspicion(found, checked),
        checked=checked,
        signals=found,
        anchors=inquiry.reading.anchors,
        watches=tuple(sorted(inquiry.watched)),
        unknown=tuple(dict.fromkeys(inquiry.unknown)),
        waiting=inquiry.waiting,
        written_in=written_in,
    )
