"""Which code each claim is judged against."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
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

SHARED = "shared"


@dataclass(frozen=True)
class Stage:
    """A scene, and for shared memory the checkouts that stand at another commit."""

    name: str  # the checkout, or SHARED
    claim_set: ClaimSet
    others: tuple[Snapshot, ...] = ()
    namesakes: tuple[ClaimSet, ...] = ()  # the auto-memory, in the other projects that use its folder

    @property
    def repos(self) -> list[Snapshot]:
        if self.claim_set.repo is None:
            return []
        return [self.claim_set.repo, *self.others, *(other.repo for other in self.namesakes if other.repo)]


def stages(db: Store, project: Project, found: Survey) -> list[Stage]:
    ignored = ignores.load(db, project.id)
    groups: dict[Path | None, list[Claim]] = {checkout: [] for checkout in (*found.heads, None)}
    for claim in claims.live(db, project.id):
        if claim.file is None:
            groups[None].append(claim)
        elif claim.file in found.notes and not ignores.covers(ignored, claim.file, claim.line_start):
            groups[found.checkout_of.get(claim.file)].append(claim)

    def claim_set(repo: Snapshot | None, own: list[Claim], beside: list[Claim]) -> ClaimSet:
        return ClaimSet(
            project=project, repo=repo, claims=own, neighbours=beside, notes=found.notes, cache=Cache(db)
        )

    shared = groups[None]
    staged = [Stage(str(at), claim_set(repo, groups[at], shared)) for at, repo in found.heads.items()]
    if shared and holds_home(Path(project.root)):
        staged.append(Stage(SHARED, claim_set(None, shared, [])))
    elif shared and (found.heads or found.paused):
        live = [repo for repo in found.heads.values() if repo]
        live += [
            Snapshot(checkout, commit, commit[:7]) for checkout, commit in found.paused.items() if commit
        ]
        live.sort(
            key=lambda repo: (str(repo.root) != project.root, repo.root)
        )  # the same order, paused or not
        main = live[0].root if live else next(iter({**found.heads, **found.paused}))
        default = (default_branch(main) if project.common_dir else None) or next(iter(live), None)
        elsewhere = {repo.commit: repo for repo in reversed(live)}
        if default:  # where a checkout stands on the default branch, its uncommitted files count
            default = elsewhere.pop(default.commit, default)
        memory = claim_set(default, shared, groups.get(main, []))
        staged.append(Stage(SHARED, memory, tuple(elsewhere.values()), _in_namesakes(memory)))
    return staged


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
