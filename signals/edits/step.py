"""The step after the rules: gives each alert its action, and its fix.

`correct` if the replacement is known, `supersede` if a whole unit is about the dead thing, else `rewrite`.
"""

import contextlib
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from signals.claim_set import ClaimSet
from signals.edits import checks, correcting, members, successors, survivors, units
from signals.edits.checks import Edit
from signals.edits.masking import ABSENCES, Dead
from signals.edits.outline import Outline
from signals.facts.codebase import Codebase
from signals.facts.neighbours import Neighbours
from signals.git.command import GitError
from signals.notes.note import Note
from signals.secrets import redact
from store.records import Action, Assessment, Claim, Signal

_Offer = tuple[Signal, Action, Edit]
_MAX_CLAIM = 2_000  # characters; a longer claim is not about one thing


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
                offers += chooser.offers(claim, result.signals)
            except Exception as error:  # one odd claim must not cost the user the whole audit
                result = replace(result, unknown=(*result.unknown, f"No edit could be chosen: {error!r}"))
            done[claim.id] = _watching(result, chooser.watches)
    outcomes = checks.check(claim_set, [edit for _, _, edit in offers])
    for (signal, action, edit), outcome in zip(offers, outcomes, strict=True):
        result = _watching(done[edit.claim.id], outcome.watches)
        if outcome.objection is None:
            chosen = replace(signal, action=action, fix=edit.new or None)
            result = replace(
                result, signals=tuple(chosen if one is signal else one for one in result.signals)
            )
        done[edit.claim.id] = result
    return done


def _watching(result: Assessment, keys: set[str]) -> Assessment:
    return replace(result, watches=tuple(sorted({*result.watches, *keys})))


def _is_gone(signal: Signal, new: str | None) -> bool:
    if new is None:
        return signal.rule in ABSENCES
    return signal.kind == "path" and correcting.is_archived(signal.was_in or signal.subject, new)


def _takes_more(edit: Edit, dead: Dead) -> bool:
    """With a bare member of a list, nothing goes that could still be true of a successor."""
    gone = len(edit.claim.text) - len(edit.new)
    return not edit.new or gone > len(f", and **`{dead.words}`**")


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
        self.watches: set[str] = set()  # what the latest offers depend on

    def offers(self, claim: Claim, signals: Sequence[Signal]) -> list[_Offer]:
        if self._code:
            self._code.reads.keys = self.watches = set()
        note = self._claim_set.notes.get(claim.file or "")
        outline = Outline(note.text, claim.file or "", claim.start, claim.end) if note else None
        alerts = [signal for signal in signals if signal.level]
        offers: list[_Offer] = []
        dead: dict[Signal, Dead] = {}
        for signal in alerts:
            words = _false_words(claim, signal)
            with contextlib.suppress(GitError):  # without the history, no edit is known to be safe
                new = self._replacement(signal, words)
                if edit := self._correction(claim, signal, new, outline):
                    offers.append((signal, "correct", edit))
                elif _is_gone(signal, new):
                    dead[signal] = words
        if dead and len(claim.text) <= _MAX_CLAIM:
            removals = self._removals(claim, dead, outline, may_go_whole=len(dead) == len(alerts))
            doubted = {
                signal
                for signal, _, edit in removals
                if _takes_more(edit, dead[signal]) and self._may_live_on(claim, signal, dead[signal], note)
            }
            offers += [
                offer for offer in removals if offer[0] not in doubted and (offer[2].new or not doubted)
            ]
        return offers

    def _replacement(self, signal: Signal, words: Dead) -> str | None:
        if self._code is None:
            return signal.replacement
        if signal.replacement is None:
            return successors.successor(self._code, signal, words.words)
        if signal.rule == "task-missing" and successors.was_offered(self._code, signal):
            return None
        is_folder = signal.rule == "path-renamed" and signal.replacement.endswith("/")
        ending = "/".join((signal.was_in or "").split("/")[-2:])
        is_scattered = is_folder and "/" in ending and len(self._code.now.ending(ending)) > 1
        return None if is_scattered else signal.replacement

    def _correction(
        self, claim: Claim, signal: Signal, new: str | None, outline: Outline | None
    ) -> Edit | None:
        if new:
            fix = correcting.corrected(claim, signal, new, outline, self._folder(claim))
        else:
            fix = correcting.ticked(claim, signal)
        if fix is None or fix == claim.text or redact(fix) != fix:
            return None
        false = [_false_words(claim, signal), Dead(posixpath.basename(signal.was_in or ""), "path")]
        return Edit(claim=claim, new=fix, flagged=[signal.subject], false=false)

    def _may_live_on(self, claim: Claim, signal: Signal, words: Dead, note: Note | None) -> bool:
        try:
            text = note.text if note else claim.text
            return self._code is not None and survivors.may_live_on(
                self._code, claim, signal, words.words, text
            )
        except GitError:
            return True

    def _removals(
        self, claim: Claim, dead: Mapping[Signal, Dead], outline: Outline | None, *, may_go_whole: bool
    ) -> list[_Offer]:
        names = list(dead.values())
        unit = self._unit(claim, names, outline) if may_go_whole else None
        if unit is not None:
            return [
                (signal, "supersede", Edit(claim=claim, new="", along=unit, false=names)) for signal in dead
            ]
        return [
            (signal, "supersede", Edit(claim=claim, new=rest, flagged=[signal.subject], false=[words]))
            for signal, words in dead.items()
            if (rest := members.without(claim.text, words, names) or members.without_hook(claim, names))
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
