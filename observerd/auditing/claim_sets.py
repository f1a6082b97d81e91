"""Which code each claim is judged against."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from observerd.auditing import ignores
from observerd.auditing.survey import Survey
from signals.claim_set import ClaimSet
from signals.git.branches import default_branch
from signals.git.command import GitError
from signals.git.snapshot import Snapshot, head
from signals.notes.memory import memory_dir
from signals.notes.namesakes import namesakes
from signals.notes.personal import holds_home
from store import claims
from store.cache import Cache
from store.db import Store
from store.records import Claim, Project


def claim_sets_of(db: Store, project: Project, found: Survey) -> list[ClaimSet]:
    """One for each checkout, then one for the memory that they share."""
    ignored = ignores.load(db, project.id)
    by_checkout: dict[Path | None, list[Claim]] = {checkout: [] for checkout in (*found.heads, None)}
    for claim in claims.live(db, project.id):
        if claim.file is None:
            by_checkout[None].append(claim)
        elif claim.file in found.notes and not ignores.covers(ignored, claim.file, claim.line_start):
            by_checkout[found.checkout_of.get(claim.file)].append(claim)

    shared = ClaimSet(
        name="shared",
        project=project,
        repo=None,
        claims=by_checkout[None],
        notes=found.notes,
        cache=Cache(db),
    )
    claim_sets = [
        replace(shared, name=str(checkout), repo=repo, claims=by_checkout[checkout], neighbours=shared.claims)
        for checkout, repo in found.heads.items()
    ]
    if not shared.claims:
        return claim_sets
    if holds_home(Path(project.root)):
        return [*claim_sets, shared]
    if found.heads or found.paused:
        claim_sets.append(_at_default_branch(shared, found, by_checkout))
    return claim_sets


def _at_default_branch(
    shared: ClaimSet, found: Survey, by_checkout: dict[Path | None, list[Claim]]
) -> ClaimSet:
    live = [repo for repo in found.heads.values() if repo]
    live += [Snapshot(checkout, commit, commit[:7]) for checkout, commit in found.paused.items() if commit]
    live.sort(key=lambda repo: (str(repo.root) != shared.project.root, repo.root))  # the main checkout first
    main = live[0].root if live else next(iter({**found.heads, **found.paused}))
    default = default_branch(main) if shared.project.common_dir else None
    if default is None and live:
        default = live[0]
    elsewhere = {repo.commit: repo for repo in reversed(live)}
    if default:  # where a checkout stands on the default branch, its uncommitted files count
        default = elsewhere.pop(default.commit, default)
    placed = replace(shared, repo=default, neighbours=by_checkout.get(main, []))
    return replace(placed, other_checkouts=tuple(elsewhere.values()), namesakes=_in_namesakes(placed))


def _in_namesakes(claim_set: ClaimSet) -> tuple[ClaimSet, ...]:
    folder = memory_dir(Path(claim_set.project.root))
    if folder is None:
        return ()
    inside = os.path.realpath(folder) + "/"
    remembered = [claim for claim in claim_set.claims if claim.file and claim.file.startswith(inside)]
    return tuple(
        replace(claim_set, project=other, repo=_code_of(other), claims=remembered, neighbours=())
        for other in (namesakes(claim_set.project) if remembered else ())
    )


def _code_of(project: Project) -> Snapshot | None:
    root = Path(project.root)
    with suppress(GitError):
        if project.common_dir and (current := head(root)):
            default = default_branch(root)
            return default if default and default.commit != current.commit else current
    return None
