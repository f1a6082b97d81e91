"""Memory that worktrees or projects share is stale only if none of them bears it out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from signals import gaps, policy, watches
from signals.assess import assess
from signals.claim_set import ClaimSet
from signals.git.branches import branch_of, precedes
from signals.git.snapshot import Snapshot
from signals.score import suspicion
from store.records import Assessment, Claim, Signal


def assess_across(
    claim_set: ClaimSet, claims: Sequence[Claim], others: Sequence[Snapshot]
) -> dict[str, Assessment]:
    """Assess against the default branch, and temper the result with each of the other checkouts."""
    results = assess(claim_set, claims)
    if claim_set.repo is None:
        return results
    for other in others:
        where = branch_of(other.root) or other.commit[:7]
        behind = precedes(other.root, other.commit, claim_set.repo.commit)
        for claim_id, there in assess(replace(claim_set, repo=other), claims).items():
            results[claim_id] = _temper(results[claim_id], there, f"{where} ({other.root})", behind=behind)
    return results


def _temper(default: Assessment, there: Assessment, where: str, *, behind: bool) -> Assessment:
    signals = []
    for signal in default.signals:
        holds_there = there.checked and signal.subject not in _refuted(there)
        if signal.level == "stale" and holds_there:
            signals.append(_disputed(signal, f"It still holds on {where}."))
        else:
            signals.append(signal)
    if not behind:  # an old commit lacks what came later, which says nothing about the claim
        doubted = {signal.subject for signal in default.signals if signal.level}
        signals += [
            _disputed(signal, f"So far that is only so on {where}.")
            for signal in there.signals
            if signal.level == "stale" and signal.subject not in doubted
        ]
    return _with_signals(default, signals, {*default.watches, *there.watches})


def weigh_with_namesake(
    other: ClaimSet, claims: Sequence[Claim], results: Mapping[str, Assessment]
) -> dict[str, Assessment]:
    """Two projects use one memory folder, and a claim may be about either. It must be false for both."""
    shared = {claim.id for claim in other.claims}
    assessed = assess(other, [claim for claim in claims if claim.id in shared])
    return {key: _for_both(results[key], there, other) for key, there in assessed.items()}


def _for_both(here: Assessment, there: Assessment, other: ClaimSet) -> Assessment:
    root = other.project.root
    watched = {*here.watches, *there.watches} - ({gap.key for gap in gaps.GAPS} - set(here.watches))
    signals = []
    for signal in here.signals:
        if not signal.level or signal.subject in _refuted(there):
            signals.append(signal)
        elif other.repo is None or there.unknown:
            watched.add(watches.UNCOMMITTED)  # no commit would tell of a change there
            if not os.path.exists(Path(root, signal.subject)):
                signals.append(_disputed(signal, f"It may be about {root}, which shares this memory."))
        elif not there.checked:  # the other project has nothing of the kind
            signals.append(signal)
    # A model sees one project's code, so it could not tell whether the claim is about the other.
    return structs.replace(_with_signals(here, signals, watched), waiting=True)


def _refuted(assessment: Assessment) -> set[str]:
    return {each.subject for each in assessment.signals if each.level or each.proof in policy.REFUTING}


def _disputed(signal: Signal, remark: str) -> Signal:
    level = signal.level and policy.disputed(signal.level)
    return structs.replace(
        signal, level=level, strength=0.1, message=f"{signal.message.rstrip('.')}. {remark}"
    )


def _with_signals(assessment: Assessment, signals: list[Signal], watched: set[str]) -> Assessment:
    score = suspicion(signals, assessment.checked)
    return structs.replace(assessment, signals=tuple(signals), score=score, watches=tuple(sorted(watched)))
