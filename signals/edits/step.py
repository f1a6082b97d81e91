"""The step after the rules: gives each alert its action, and its fix.

`correct` if the replacement is known, `supersede` if a whole unit is about the dead thing, else `rewrite`.
"""

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from signals.anchors.paths import tail_of
from signals.claim_set import ClaimSet
from signals.edits import checks, correcting, leftovers, lineage, losses, members, successors, units
from signals.edits.checks import Edit
from signals.edits.masking import ABSENCES, Dead
from signals.edits.outline import Outline
from signals.edits.sections import beside, section_of
from signals.facts.codebase import Codebase
from signals.facts.neighbours import Neighbours
from signals.git.command import GitError
from signals.secrets import redact
from signals.watches import note_key
from store.records import Action, Assessment, Claim, Signal

_MAX_CLAIM = 2_000  # characters; a longer claim is not about one thing


class _Offer(NamedTuple):
    signal: Signal
    action: Action
    edit: Edit


def with_edits(
    claim_set: ClaimSet, claims: Sequence[Claim], results: Mapping[str, Assessment]
) -> dict[str, Assessment]:
    """The results, with an action on each signal whose edit has passed the checks."""
    flagged = [claim for claim in claims if any(signal.level for signal in results[claim.id].signals)]
    if not flagged:
        return dict(results)
    chooser, done = _Chooser(claim_set), dict(results)
    offers: list[_Offer] = []
    with claim_set.repo.kept_open() if claim_set.repo else contextlib.nullcontext():
        for claim in flagged:
            result = done[claim.id]
            try:
                offers += chooser.offers(claim, result)
            except Exception as error:  # one odd claim must not cost the user the whole audit
                result = replace(result, unknown=(*result.unknown, f"No edit could be chosen: {error!r}"))
            done[claim.id] = _watching(result, chooser.watches)
    outcomes = checks.check(claim_set, [offer.edit for offer in offers])
    for offer, outcome in zip(offers, outcomes, strict=True):
        done[offer.edit.claim.id] = _watching(done[offer.edit.claim.id], outcome.watches)
    passed = [offer for offer, outcome in zip(offers, outcomes, strict=True) if outcome.objection is None]
    for signal, action, edit in chooser.without_leftovers(passed, results):
        chosen, result = replace(signal, action=action, fix=edit.new or None), done[edit.claim.id]
        signals = tuple(chosen if one is signal else one for one in result.signals)
        done[edit.claim.id] = replace(result, signals=signals)
    return done


def _watching(result: Assessment, keys: set[str]) -> Assessment:
    return replace(result, watches=tuple(sorted({*result.watches, *keys})))


def _false_words(claim: Claim, signal: Signal) -> Dead:
    return Dead(
        claim.text[slice(*signal.span)] if signal.span else signal.subject,
        ABSENCES.get(signal.rule, signal.kind),
    )


class _Chooser:
    def __init__(self, claim_set: ClaimSet) -> None:
        self._claim_set = claim_set
        self._code = Codebase(Neighbours(claim_set), claim_set.repo) if claim_set.repo else None
        self._stored = {(claim.file, claim.start): claim for claim in claim_set.claims}
        self._by_note = defaultdict(list)
        for claim in claim_set.claims:
            self._by_note[claim.file].append(claim)
        self._written: str | None = None  # the commit that dates the latest claim
        self.watches: set[str] = set()  # what the latest offers depend on

    def offers(self, claim: Claim, result: Assessment) -> list[_Offer]:
        signals, self._written = result.signals, result.written_in
        self.watches = {note_key(claim.file or "")}  # an edit depends on the text around it
        if self._code:
            self._code.reads.keys = self.watches
        note = self._claim_set.notes.get(claim.file or "")
        outline = Outline(note.text, claim.file or "", claim.start, claim.end) if note else None
        offers: list[_Offer] = []
        dead: dict[Signal, Dead] = {}
        for signal in (signal for signal in signals if signal.level):
            words = _false_words(claim, signal)
            with contextlib.suppress(GitError):  # without the history, no edit is known to be safe
                new = self._successor(signal, words)
                if edit := self._correction(claim, signal, new, outline, signals):
                    offers.append(_Offer(signal, "correct", edit))
                elif new is None and signal.replacement is None and signal.rule in ABSENCES:
                    dead[signal] = words
        if dead and len(claim.text) <= _MAX_CLAIM:
            removals = self._removals(claim, dead, signals, outline)
            doubted = {one.signal for one in removals if not self._is_gone_for_good(claim, one.signal)}
            offers += [one for one in removals if one.signal not in doubted and (one.edit.new or not doubted)]
        return offers

    def without_leftovers(self, offers: Sequence[_Offer], results: Mapping[str, Assessment]) -> list[_Offer]:
        """Those after which the section is consistent, if the other edits about their thing are made too."""
        mended = defaultdict[tuple[str | None, str], set[str]](set)
        for signal, _, edit in offers:
            mended[signal.was_in, signal.subject].update(one.id for one in (edit.claim, *edit.along))

        def leaves_some(signal: Signal, action: Action, edit: Edit) -> bool:
            words, along = _false_words(edit.claim, signal), mended[signal.was_in, signal.subject]
            is_move = action == "correct" and signal.kind == "path"
            near = (
                self._section(edit.claim) if is_move else beside(edit.claim, self._by_note[edit.claim.file])
            )
            others = [other for other in near if other.id not in along] if edit.claim.file else []
            if action == "correct":
                return leftovers.still_use(others, words)
            unmended = [
                one
                for other in others
                for one in (results[other.id].signals if other.id in results else ())
                if one.level and other.id not in mended[one.was_in, one.subject]
            ]
            return leftovers.still_speak_of(others, edit.new, words) or leftovers.keep_folder(
                unmended, signal
            )

        # Several alerts may share the removal of their whole claim.
        withheld = {(one.edit.claim.id, one.edit.new) for one in offers if leaves_some(*one)}
        return [one for one in offers if (one.edit.claim.id, one.edit.new) not in withheld]

    def _section(self, claim: Claim) -> Sequence[Claim]:
        return section_of(claim, self._by_note[claim.file]) if claim.file else [claim]

    def _fits(self, claim: Claim, signal: Signal, new: str) -> bool:
        """What the claim says must be true of the replacement, which must have no entry of its own yet."""
        if signal.kind == "path":
            if leftovers.has_entry(self._section(claim), claim, signal, new):
                return False
            return self._code is None or lineage.has_the_names(self._code, claim, signal, new)
        is_name = signal.kind in ("symbol", "command") or signal.rule == "literal-removed"
        return not (is_name and leftovers.is_listed(self._section(claim), claim, new))

    def _successor(self, signal: Signal, words: Dead) -> str | None:
        if self._code is None:
            return signal.replacement
        return successors.successor(self._code, signal, words.words, self._written)

    def _correction(
        self,
        claim: Claim,
        signal: Signal,
        new: str | None,
        outline: Outline | None,
        signals: Sequence[Signal],
    ) -> Edit | None:
        if new and not self._fits(claim, signal, new):
            return None
        if new:
            fix = correcting.corrected(claim, signal, new, outline, self._folder(claim))
        elif self._code and (folder := successors.task_folder(self._code, signal, signal.subject)):
            fix = correcting.run_in(claim, signal, folder, outline)
        else:
            fix = correcting.ticked(claim, signal)
        if fix is None or fix == claim.text or redact(fix) != fix:
            return None
        if self._code and signal.kind == "path" and signal.was_in:
            mended = [one.was_in or "" for one in signals if one.level and one.replacement]
            spelt = signal.subject if "/" in signal.subject.strip("/") else signal.was_in
            if leftovers.strands_others(self._code, fix, spelt, mended):
                return None
        false = [_false_words(claim, signal), Dead(posixpath.basename(signal.was_in or ""), "path")]
        return Edit(claim=claim, new=fix, flagged=[signal.subject], false=false)

    def _is_gone_for_good(self, claim: Claim, signal: Signal) -> bool:
        if self._code is None or signal.rule == "outside-path-missing":
            return True
        words, section = _false_words(claim, signal).words, self._section(claim)
        try:
            return losses.is_gone_for_good(self._code, signal, words, section, self._written)
        except GitError:
            return False

    def _removals(
        self, claim: Claim, dead: Mapping[Signal, Dead], signals: Sequence[Signal], outline: Outline | None
    ) -> list[_Offer]:
        names = list(dead.values())
        may_go_whole = all(signal in dead for signal in signals if signal.level)
        unit = self._unit(claim, names, outline) if may_go_whole else None
        if unit is not None:
            whole = Edit(claim=claim, new="", along=unit, false=names)
            return [_Offer(signal, "supersede", whole) for signal in dead]
        # A member that the rules only doubt is no reason to keep its list.
        absent = [_false_words(claim, signal) for signal in signals if signal.rule in ABSENCES]
        absent += self._unfound_paths(claim)
        return [
            _Offer(signal, "supersede", Edit(claim=claim, new=rest, flagged=[signal.subject], false=[words]))
            for signal, words in dead.items()
            if (rest := members.without(claim.text, words, absent) or members.without_hook(claim, names))
        ]

    def _unfound_paths(self, claim: Claim) -> list[Dead]:
        code = self._code
        if code is None:
            return []
        paths = code.neighbours.reading(claim).of_kind("path")

        def is_found(tail: str) -> bool:
            return bool(code.now.matching(tail) if "*" in tail else code.now.ending(tail))

        return [
            Dead(claim.text[one.start : one.end], "path") for one in paths if not is_found(tail_of(one.value))
        ]

    def _unit(self, claim: Claim, dead: Sequence[Dead], outline: Outline | None) -> list[Claim] | None:
        """The other claims that go with this one; None if it has to stay."""
        if outline is None:
            return [] if units.is_entry(claim.text, dead) else None
        unit = units.dead_unit(outline, claim, dead)
        if unit is None or any((one.file, one.start) not in self._stored for one in unit):
            return None  # the user has told us to ignore a part of it
        return [self._stored[one.file, one.start] for one in unit if one.start != claim.start]

    def _folder(self, claim: Claim) -> str | None:
        repo, note = self._claim_set.repo, Path(claim.file or "")
        if repo is None or not note.is_relative_to(repo.root):
            return None
        return posixpath.dirname(note.relative_to(repo.root).as_posix())
