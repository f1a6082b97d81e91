"""Assesses the claims that are new, or that a change can affect, and no others."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from observerd import __version__
from observerd.auditing.checks.check import Audit, Result
from signals import gaps, watches
from signals.claim_set import ClaimSet
from signals.git.branches import precedes
from signals.rules import summaries
from signals.secrets import redact
from store import alerts, assessments, cursors
from store.db import Store
from store.ids import digest
from store.records import Alert, Assessment, Claim, Signal, alert_on

RULES = summaries.RULES
_RULES_REVISION = "6"  # raise it when stored assessments lack something that is now relied on


class Progress(Struct, frozen=True):
    """What a set of claims was last assessed against."""

    basis: str  # the rules, the depth of history and the set of checkouts
    commits: tuple[str, ...]


def last_commits(db: Store, project_id: str) -> dict[str, str]:
    """The commit at which each checkout was last assessed."""
    return {name: done.commits[0] for name, done in _progress(db, project_id).items() if done.commits}


def run(audit: Audit) -> Result:
    """Claims that a change affects, but that the user did not ask about, wait for a later audit."""
    db, project_id = audit.db, audit.project.id
    before = _progress(db, project_id)
    progress = dict(before)
    outdated: list[str] = []
    results: dict[str, Assessment] = {}
    raised: list[Alert] = []
    for claim_set in audit.claim_sets:
        progress[claim_set.name] = _progress_of(claim_set)
        due = due_claims(db, claim_set)
        outdated += [claim.id for claim in due]
        assessed = assess_claims(claim_set, [claim for claim in due if audit.wanted(claim.file)])
        results |= assessed
        raised += alerts_of(claim_set, assessed)

    def save() -> None:
        assessments.forget(db, outdated)
        if results or progress != before:
            assessments.save(db, project_id, results)
            cursors.save(db, f"audit:{project_id}", progress)

    # A check that could not run clears nothing.
    settled = {claim_id for claim_id, result in results.items() if result.checked or not result.unknown}
    return Result(raised, settled, save)


def due_claims(db: Store, claim_set: ClaimSet) -> Sequence[Claim]:
    """Those that have no assessment, or that a change since the last audit can affect."""
    project_id = claim_set.project.id
    keys = _changed_keys(claim_set, _progress(db, project_id).get(claim_set.name), _progress_of(claim_set))
    if keys is None:
        return claim_set.claims
    keys |= {watches.UNCOMMITTED, watches.WAITING, *gaps.RETRIED, *_changed_on_disk(db, project_id)}
    affected = assessments.watching(db, project_id, keys) | _perhaps_mended(db, project_id, claim_set)
    assessed = assessments.checked(db, project_id)
    return [claim for claim in claim_set.claims if claim.id in affected or claim.id not in assessed]


def _progress_of(claim_set: ClaimSet) -> Progress:
    return Progress(_basis(claim_set), tuple(repo.commit for repo in claim_set.repos))


def _progress(db: Store, project_id: str) -> dict[str, Progress]:
    return cursors.load(db, f"audit:{project_id}", dict[str, Progress]) or {}


def _basis(claim_set: ClaimSet) -> str:
    shallow = Path(claim_set.project.common_dir or os.devnull, "shallow")
    depth = shallow.read_bytes() if shallow.is_file() else b""
    roots = [str(repo.root) for repo in claim_set.repos] + [
        other.project.root for other in claim_set.namesakes
    ]
    return digest(__version__, _RULES_REVISION, depth, *roots)


def _changed_keys(claim_set: ClaimSet, before: Progress | None, now: Progress) -> set[str] | None:
    """None if every claim must be assessed again."""
    if before is None or before.basis != now.basis or not claim_set.claims:
        return None
    keys: set[str] = set()
    for repo, since in zip(claim_set.repos, before.commits, strict=True):
        if repo.commit != since:
            # After an amend or a rebase the trees may be alike, but the commits that alerts name are gone.
            changed = watches.changed_keys(repo, since) if precedes(repo.root, since, repo.commit) else None
            if changed is None:
                return None
            keys |= {watches.ALWAYS, *changed}
    return keys


def _perhaps_mended(db: Store, project_id: str, claim_set: ClaimSet) -> set[str]:
    """Stale claims that an uncommitted edit touches: what is in the work tree counts as present."""
    stale = alerts.stale_claims(db, project_id).intersection(claim.id for claim in claim_set.claims)
    if not stale or claim_set.repo is None:
        return set()
    return stale & assessments.watching(db, project_id, watches.uncommitted_keys(claim_set.repo))


def disk_facts(db: Store, project_id: str) -> dict[str, bool]:
    """The paths that assessments looked for on the disk, and whether each was there."""
    keys = assessments.watched(db, project_id, "exists:") | assessments.watched(db, project_id, "absent:")
    return {key.partition(":")[2]: key.startswith("exists:") for key in keys}


def _changed_on_disk(db: Store, project_id: str) -> list[str]:
    facts = disk_facts(db, project_id).items()
    return [watches.disk_key(Path(path), exists) for path, exists in facts if os.path.lexists(path) != exists]


def assess_claims(claim_set: ClaimSet, claims: Sequence[Claim]) -> dict[str, Assessment]:
    if not claims:
        return {}
    from signals.checkouts import assess_across, weigh_with_namesake

    with claim_set.repo.kept_open() if claim_set.repo else nullcontext():
        results = assess_across(claim_set, claims, claim_set.other_checkouts)
        for other in claim_set.namesakes:
            results |= weigh_with_namesake(other, claims, results)
        if any(signal.level for result in results.values() for signal in result.signals):
            from signals.edits.step import with_edits

            results = with_edits(claim_set, claims, results)
    return {key: replace(done, signals=tuple(map(_redacted, done.signals))) for key, done in results.items()}


def _redacted(signal: Signal) -> Signal:
    """A signal may quote code, and code may hold a secret."""
    return replace(
        signal,
        message=redact(signal.message),
        replacement=signal.replacement and redact(signal.replacement),
        evidence=tuple(replace(item, text=redact(item.text)) for item in signal.evidence),
    )


def alerts_of(claim_set: ClaimSet, results: Mapping[str, Assessment]) -> list[Alert]:
    return [
        alert_on(claim, signal, project_id=claim_set.project.id, origin="rules", score=result.score)
        for claim in claim_set.claims
        if (result := results.get(claim.id))
        for signal in result.signals
        if signal.level
    ]
