"""Memory that worktrees share is stale only if no live checkout bears it out."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from signals.assess import assess
from signals.git.branches import branch_of, precedes
from signals.git.snapshot import Snapshot
from signals.scene import Scene
from store.records import Assessment, Claim, Signal

SUSPECT_SCORE = 0.6


def assess_across(scene: Scene, claims: Sequence[Claim], others: Sequence[Snapshot]) -> dict[str, Assessment]:
    """Assess against the scene's default branch, and temper the result with each of the other checkouts."""
    results = assess(scene, claims)
    if scene.repo is None:
        return results
    for other in others:
        where = branch_of(other.root) or other.commit[:7]
        behind = precedes(other.root, other.commit, scene.repo.commit)
        for claim_id, there in assess(replace(scene, repo=other), claims).items():
            results[claim_id] = _temper(results[claim_id], there, f"{where} ({other.root})", behind=behind)
    return results


def _temper(default: Assessment, there: Assessment, where: str, *, behind: bool) -> Assessment:
    doubted_there = {signal.subject for signal in there.signals if signal.level}
    doubted = {signal.subject for signal in default.signals if signal.level}
    signals = [
        _suspect(signal, f"It still holds on {where}.")
        if signal.level == "stale" and there.checked and signal.subject not in doubted_there
        else signal
        for signal in default.signals
    ]
    if not behind:  # an old commit lacks what came later, which says nothing about the claim
        signals += [
            _suspect(signal, f"So far that is only so on {where}.")
            for signal in there.signals
            if signal.level == "stale" and signal.subject not in doubted
        ]
    score = default.score
    if tuple(signals) != default.signals and not any(signal.level == "stale" for signal in signals):
        score = SUSPECT_SCORE
    watches = tuple({*default.watches, *there.watches})
    return structs.replace(default, signals=tuple(signals), score=score, watches=watches)


def _suspect(signal: Signal, remark: str) -> Signal:
    message = f"{signal.message.rstrip('.')}. {remark}"
    return structs.replace(signal, level="suspect", strength=SUSPECT_SCORE, message=message)
