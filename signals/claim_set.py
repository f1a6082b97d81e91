"""Claims, with the code that they are judged against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from signals.git.snapshot import Snapshot
from signals.notes.note import Note
from store.cache import Cache
from store.records import Claim, Project


@dataclass(frozen=True, kw_only=True)
class ClaimSet:
    """One checkout's notes at its HEAD, or a project's shared memory at its default branch."""

    project: Project
    repo: Snapshot | None  # None outside git, and before the first commit
    claims: Sequence[Claim]  # those judged against `repo`, in reading order
    neighbours: Sequence[Claim] = ()  # what an agent reads beside them, judged in another set
    notes: Mapping[str, Note]  # by `Claim.file`, for claims and neighbours
    cache: Cache
    name: str = ""  # the checkout's path, or "shared"
    other_checkouts: Sequence[Snapshot] = ()  # for shared memory: those that stand at another commit
    namesakes: Sequence["ClaimSet"] = ()  # the auto-memory, in the other projects that use its folder

    @property
    def repos(self) -> list[Snapshot]:
        """All the code that the claims are compared with."""
        if self.repo is None:
            return []
        return [self.repo, *self.other_checkouts, *(other.repo for other in self.namesakes if other.repo)]
