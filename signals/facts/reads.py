"""What the work under way depends on.

Each fact adds the watch keys of what it reads, so a rule only has to ask its questions.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from signals.git.command import GitError

T = TypeVar("T")


class Reads:
    def __init__(self) -> None:
        self.keys: set[str] = set()
        self._memo: dict[Hashable, tuple[Any, set[str]]] = {}

    def add(self, *keys: str) -> None:
        self.keys.update(keys)

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(*arguments)`, worked out once. Every caller gets its keys, and its result or its failure."""
        call = (work, arguments)
        if call not in self._memo:
            outer, self.keys = self.keys, set()
            try:
                self._memo[call] = work(*arguments), self.keys
            except GitError as error:
                self._memo[call] = error, self.keys
            finally:
                self.keys = outer
        result: T
        result, keys = self._memo[call]
        self.keys |= keys
        if isinstance(result, GitError):
            raise result.with_traceback(None)
        return result

    @contextmanager
    def covered_by(self, *keys: str) -> Iterator[None]:
        """Record these keys in place of what the block reads. With none, it reads only the past."""
        outer, self.keys = self.keys, set()
        try:
            yield
        finally:
            self.keys = outer
            self.add(*keys)
