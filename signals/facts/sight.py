"""Tells whether the clone showed all that a claim needed."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from signals import gaps
from signals.facts.claim import ClaimFacts
from signals.git import partial
from signals.git.command import GitError
from signals.git.history import MAX_COMMITS
from signals.git.snapshot import Snapshot
from store.cache import Cache

_TOO_OLD = f"It is older than the last {MAX_COMMITS:,} commits, and observerd reads no more than those"


class Sight:
    def __init__(self, repo: Snapshot, missing: set[str]) -> None:
        """`missing` grows by each blob that is asked for in vain."""
        self._root, self._missing = repo.root, missing

    @property
    def lacks_contents(self) -> bool:
        return bool(self._missing) and not self._lacks_only_large_files

    def record(self, facts: ClaimFacts) -> None:
        """Call this once every claim has been examined, since claims share what is read."""
        try:
            gap = self._gap(facts)
            if facts.code.dating.is_past_the_cap(facts.claim):
                facts.unknown.append(_TOO_OLD)
        except GitError as error:
            facts.unknown.append(str(error))
            gap = gaps.PARTIAL if self._is_partial else gaps.GIT_FAILED
        if gap:
            facts.unknown.append(f"Not fully checked: {gap.cause}")
            facts.watched.add(gap.key)

    def _gap(self, facts: ClaimFacts) -> gaps.Gap | None:
        code = facts.code
        if code.history.broken or self.lacks_contents:
            return self._absence
        git_failed = facts.git_failed and not self._lacks_only_large_files
        if git_failed or code.dating.is_guessed(facts.claim):
            return gaps.PARTIAL if self._is_partial else gaps.GIT_FAILED
        if code.history.cut_at and (facts.unknown or facts.written().sha in code.history.cut_at):
            return gaps.SHALLOW
        return None

    @property
    def _absence(self) -> gaps.Gap:
        return gaps.PARTIAL if self._is_partial else gaps.DAMAGED

    @cached_property
    def _is_partial(self) -> bool:
        return bool(partial.filters(self._root))

    @cached_property
    def _lacks_only_large_files(self) -> bool:
        return partial.lacks_only_large_files(self._root)


class GuardedCache(Cache):
    """Keeps nothing that was worked out without some file: it would hide the gap, and outlive its repair."""

    def __init__(self, cache: Cache, sight: Sight) -> None:
        self._cache, self._sight = cache, sight

    def get_many(self, namespace: str, keys: Iterable[str]) -> dict[str, bytes]:
        return self._cache.get_many(namespace, keys)

    def get(self, namespace: str, key: str) -> bytes | None:
        return self._cache.get(namespace, key)

    def put_many(self, namespace: str, values: Mapping[str, bytes]) -> None:
        if not self._sight.lacks_contents:
            self._cache.put_many(namespace, values)
