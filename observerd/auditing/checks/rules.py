"""Assesses the claims that are new, or that a change can affect, and no others."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from observerd import __version__
from observerd.auditing.claim_sets import Stage
from signals import gaps, watches
from signals.git.branches import precedes
from signals.secrets import redact
from store import alerts, assessments, cursors
from store.db import Store, transaction
from store.ids import digest
from store.records import Assessment, Claim, Signal, alert_on

_RULES_REVISION = "2"  # raise it when stored assessments lack something that is now relied on


class Progress(Struct, frozen=True):
    """What a stage was last assessed against."""

    basis: str  # the rules, the depth of history and the set of checkouts
    commits: tuple[str, ...]


def last_commits(db: Store, project_id: str) -> dict[str, str]:
    """The commit at which each checkout was last assessed."""
    return {name: done.commits[0] for name, done in _progress(db, project_id).items() if done.commits}


def rescore(db: Store, project_id: str, stages: Sequence[Stage], wanted: Callable[[Claim], bool]) -> bool:
    """True if a claim or a commit was new. Affected claims that are not wanted wait for a later audit."""
    progress = _progress(db, project_id)
    assessed = assessments.checked(db, project_id).keys()
    volatile = {watches.UNCOMMITTED, *gaps.RETRIED, *_changed_on_disk(db, project_id)}
    changed = False
    for stage in stages:
        now = Progress(_basis(stage), tuple(repo.commit for repo in stage.repos))
        keys = _changed_keys(stage, progress.get(stage.name), now)
        affected = None if keys is None else assessments.watching(db, project_id, keys | volatile)
        if affected is not None:
            affected |= _perhaps_mended(db, project_id, stage)
        due = [
            c for c in stage.claim_set.claims if affected is None or c.id in affected or c.id not in assessed
        ]
        if not due and progress.get(stage.name) == now:
            continue
        chosen = [claim for claim in due if wanted(claim)]
        results = _assess(stage, chosen)
        changed |= bool(chosen) or progress.get(stage.name) != now
        progress[stage.name] = now
        with transaction(db):
            assessments.forget(db, [claim.id for claim in due])
            _record(db, project_id, chosen, results)
            cursors.save(db, f"audit:{project_id}", progress)
    return changed


def _progress(db: Store, project_id: str) -> dict[str, Progress]:
    return cursors.load(db, f"audit:{project_id}", dict[str, Progress]) or {}


def _basis(stage: Stage) -> str:
    shallow = Path(stage.claim_set.project.common_dir or os.devnull, "shallow")
    depth = shallow.read_bytes() if shallow.is_file() else b""
    roots = [str(repo.root) for repo in stage.repos] + [other.project.root for other in stage.namesakes]
    return digest(__version__, _RULES_REVISION, depth, *roots)


def _changed_keys(stage: Stage, before: Progress | None, now: Progress) -> set[str] | None:
    """None if every claim must be assessed again."""
    if before is None or before.basis != now.basis or not stage.claim_set.claims:
        return None
    keys: set[str] = set()
    for repo, since in zip(stage.repos, before.commits, strict=True):
        if repo.commit != since:
            # After an amend or a rebase the trees may be alike, but the commits that alerts name are gone.
            changed = watches.changed_keys(repo, since) if precedes(repo.root, since, repo.commit) else None
            if changed is None:
                return None
            keys |= {watches.ALWAYS, *changed}
    return keys


def _perhaps_mended(db: Store, project_id: str, stage: Stage) -> set[str]:
    """Stale claims that an uncommitted edit touches: what is in the work tree counts as present."""
    stale = alerts.stale_claims(db, project_id).intersection(claim.id for claim in stage.claim_set.claims)
    if not stale or stage.claim_set.repo is None:
        return set()
    return stale & assessments.watching(db, project_id, watches.uncommitted_keys(stage.claim_set.repo))


def disk_facts(db: Store, project_id: str) -> dict[str, bool]:
    """The paths that assessments looked for on the disk, and whether each was there."""
    keys = assessments.watched(db, project_id, "exists:") | assessments.watched(db, project_id, "absent:")
    return {key.partition(":")[2]: key.startswith("exists:") for key in keys}


def _changed_on_disk(db: Store, project_id: str) -> list[str]:
    facts = disk_facts(db, project_id).items()
    return [watches.disk_key(Path(path), exists) for path, exists in facts if os.path.lexists(path) != exists]


def _assess(stage: Stage, claims: Sequence[Claim]) -> dict[str, Assessment]:
    if not claims:
        return {}
    from signals.checkouts import assess_across, weigh_with_namesake

    results = assess_across(stage.claim_set, claims, stage.others)
    for other in stage.namesakes:
        results |= weigh_with_namesake(other, claims, results)
    return {key: replace(done, signals=tuple(map(_redacted, done.signals))) for key, done in results.items()}


def _redacted(signal: Signal) -> Signal:
    """A signal may quote code, and code may hold a secret."""
    return replace(
        signal,
        message=redact(signal.message),
        fix=signal.fix if signal.fix is None or redact(signal.fix) == signal.fix else None,
        evidence=tuple(replace(item, text=redact(item.text)) for item in signal.evidence),
    )


def _record(db: Store, project_id: str, claims: Sequence[Claim], results: dict[str, Assessment]) -> None:
    assessments.save(db, project_id, results)
    raised = [
        alert_on(claim, signal, project_id=project_id, origin="rules", score=results[claim.id].score)
        for claim in claims
        for signal in results[claim.id].signals
        if signal.level
    ]
    # A check that could not run clears nothing.
    settled = {claim_id for claim_id, result in results.items() if result.checked or not result.unknown}
    alerts.replace(db, project_id, "rules", raised, about=settled)
