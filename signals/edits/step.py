"""The step after the rules: gives each alert its action, and its fix.

`correct` if the replacement is known, `supersede` if a whole unit is about the dead thing, else `rewrite`.
"""

import contextlib
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from signals.claim_set import ClaimSet
from signals.edits import checks, correcting, members, units
from signals.edits.checks import Edit
from signals.edits.masking import ABSENCES, Dead
from signals.edits.outline import Outline
from signals.edits.successors import Successors
from signals.git.command import GitError
from signals.secrets import redact
from store.records import Action, Assessment, Claim, Signal

_MAX_CLAIM = 2_000  # characters; a longer claim is not about one thing


def with_edits(
    claim_set: ClaimSet, claims: Sequence[Claim], results: Mapping[str, Assessment]
) -> dict[str, Assessment]:
    """The results, with an action on every signal that has a level. Each edit has passed the checks."""
    flagged = [claim for claim in claims if any(signal.level for signal in results[claim.id].signals)]
    if not flagged:
        return dict(results)
    chooser = _Chooser(claim_set)
    offers = [offer for claim in flagged for offer in chooser.offers(claim, results[claim.id].signals)]
    outcomes = checks.check(claim_set, [edit for _, _, edit in offers])
    done = dict(results)
    for (signal, action, edit), outcome in zip(offers, outcomes, strict=True):
        result, chosen = done[edit.claim.id], signal
        if outcome.objection is None:
            chosen = replace(signal, action=action, fix=edit.new or None)
        done[edit.claim.id] = replace(
            result,
            signals=tuple(chosen if one is signal else one for one in result.signals),
            watches=tuple(sorted({*result.watches, *outcome.watches})),
        )
    return done


def false_words(claim: Claim, signal: Signal) -> Dead:
    return Dead(
        claim.text[slice(*signal.span)] if signal.span else signal.subject,
        ABSENCES.get(signal.rule, signal.kind),
    )


class _Chooser:
    def __init__(self, claim_set: ClaimSet) -> None:
        self._claim_set = claim_set
        self._successors = Successors(claim_set.repo, claim_set.cache) if claim_set.repo else None
        self._stored = {(claim.file, claim.start): claim for claim in claim_set.claims}

    def offers(self, claim: Claim, signals: Sequence[Signal]) -> list[tuple[Signal, Action, Edit]]:
        note = self._claim_set.notes.get(claim.file or "")
        outline = Outline(note.text, claim.file or "", claim.start, claim.end) if note else None
        offers: list[tuple[Signal, Action, Edit]] = []
        dead: dict[Signal, Dead] = {}
        for signal in (signal for signal in signals if signal.level):
            words = false_words(claim, signal)
            with contextlib.suppress(GitError):  # without the history, no edit is known to be safe
                new = signal.replacement
                if new is None and self._successors:
                    new = self._successors.of(signal, words.words)
                fix = new and correcting.corrected(claim, signal, new, outline, self._folder(claim))
                fix = fix or correcting.ticked(claim, signal)
                if fix and fix != claim.text and redact(fix) == fix:
                    false = [words, Dead(posixpath.basename(signal.was_in or ""), "path")]
                    offers.append(
                        (signal, "correct", Edit(claim=claim, new=fix, flagged=[signal.subject], false=false))
                    )
                elif self._is_gone(signal, words, new):
                    dead[signal] = words
        if dead and len(claim.text) <= _MAX_CLAIM:
            is_all_dead = len(dead) == sum(bool(signal.level) for signal in signals)
            offers += self._removals(claim, dead, outline, may_go_whole=is_all_dead)
        return offers

    def _is_gone(self, signal: Signal, words: Dead, new: str | None) -> bool:
        if new:
            return signal.kind == "path" and correcting.is_archived(signal.was_in or signal.subject, new)
        is_elsewhere = self._successors and self._successors.lives_elsewhere(signal, words.words)
        return signal.rule in ABSENCES and not is_elsewhere

    def _removals(
        self, claim: Claim, dead: Mapping[Signal, Dead], outline: Outline | None, *, may_go_whole: bool
    ) -> list[tuple[Signal, Action, Edit]]:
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
