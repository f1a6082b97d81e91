"""One snapshot of a repository, with all that the rules have learnt about it so far."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import msgspec

from signals.facts.dating import Dating
from signals.facts.ignores import Ignores
from signals.facts.listing import Listing
from signals.facts.neighbours import Neighbours
from signals.facts.words import Words
from signals.git.command import GitError
from signals.git.history import History
from signals.git.snapshot import MAX_BLOB, Snapshot
from signals.symbols.comments import live_code
from signals.symbols.definitions import Definition, can_parse, definitions
from signals.symbols.files import extension, is_searched
from signals.text.files import decode, read_bytes
from store.errors import UserError
from store.records import Evidence

T = TypeVar("T")

_DEFINITIONS = "definitions-1" if can_parse() else "definitions-by-keyword-1"
_MAX_DIRTY = 500  # uncommitted files that are read


class Codebase:
    """Where a method takes a commit, None means the snapshot's own. Any member may raise GitError."""

    def __init__(self, neighbours: Neighbours, repo: Snapshot) -> None:
        self.neighbours, self.claim_set = neighbours, neighbours.claim_set
        self.repo, self.cache = repo, self.claim_set.cache
        self.words = Words(repo, self.cache)
        self.ignores = Ignores(repo)
        repo.read_ahead()
        self._memo: dict[Hashable, Any] = {}
        self._parsed: dict[str, bytes] = {}

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, worked out the first time only. So is its failure."""
        key = (work, arguments)
        if key not in self._memo:
            try:
                self._memo[key] = work(self, *arguments)
            except GitError as error:
                self._memo[key] = error
        result: T = self._memo[key]
        if isinstance(result, GitError):
            raise result.with_traceback(None)
        return result

    @cached_property
    def history(self) -> History:
        return self.once(_history)

    @cached_property
    def dating(self) -> Dating:
        return Dating(self.repo, self.history, self.claim_set.notes, self.cache)

    @cached_property
    def now(self) -> Listing:
        return Listing(
            self.repo.files.keys() | self.repo.submodules if self.repo.submodules else self.repo.files
        )

    @cached_property
    def gone(self) -> Listing:
        """The files that some commit held, and this one does not."""
        return Listing(dict.fromkeys(sorted(self.history.paths.keys() - self.now.files)))

    def spelling(self, path: str) -> str:
        """The path in the Unicode form that git has, or last had, for it."""
        if path.isascii():
            return path
        return self.now.spelling(path) or self.gone.spelling(path) or path

    @property
    def uncommitted(self) -> frozenset[str]:
        return self.repo.uncommitted

    @cached_property
    def dirty(self) -> Listing:
        return Listing(self.uncommitted)

    @cached_property
    def dirty_code(self) -> dict[str, str]:
        """The live code of the uncommitted files."""
        found = {}
        for path in sorted(filter(is_searched, self.uncommitted))[:_MAX_DIRTY]:
            file = self.repo.root / path
            try:
                if not file.is_symlink():
                    found[path] = live_code(path, decode(read_bytes(file, MAX_BLOB)).text)
            except (FileNotFoundError, UserError):
                continue
        return found

    def blob(self, path: str, commit: str | None = None) -> str | None:
        changed = self.once(_old_blobs, commit) if commit else {}
        return changed[path] if path in changed else self.repo.files.get(path)

    def files_at(self, commit: str) -> Listing:
        return self.once(_files_at, commit)

    def text(self, path: str, commit: str | None = None) -> str:
        """Empty if there is no such file."""
        blob = self.blob(path, commit)
        return self.once(_text, blob, path) if blob else ""

    def live(self, path: str, commit: str | None = None) -> str:
        blob = self.blob(path, commit)
        return self.once(_live, blob, path) if blob else ""

    def definitions(self, path: str, commit: str | None = None, name: str = "") -> list[Definition]:
        blob = self.blob(path, commit)
        return self.once(Codebase._definitions, blob, path, name) if blob else []

    def parsed(self, parser: Callable[[str, str], T], path: str, commit: str | None = None) -> T:
        """`parser(path, text)`, run once for each version of the file."""
        key = (parser, path, self.blob(path, commit))
        if key not in self._memo:
            self._memo[key] = parser(path, self.text(path, commit))
        return cast(T, self._memo[key])

    def preload(self, paths: list[str], commit: str | None = None) -> None:
        """Read these files in one batch."""
        if len(paths) > 1:
            self.repo.blobs(blob for path in paths if (blob := self.blob(path, commit)))

    def evidence(self, path: str, line: int | None = None, text: str = "") -> Evidence:
        return Evidence(str(self.repo.root / path), line, text.strip()[:200])

    def save(self) -> None:
        self.words.save()
        self.cache.put_many(_DEFINITIONS, self._parsed)

    def _definitions(self, blob: str, path: str, name: str) -> list[Definition]:
        key = f"{blob}.{extension(path)}:{name}"
        if saved := self.cache.get(_DEFINITIONS, key):
            return msgspec.msgpack.decode(saved, type=list[Definition])
        parsed = definitions(path, self.once(_text, blob, path), name)
        found = [msgspec.structs.replace(each, value=None) for each in parsed]  # a value may be a secret
        self._parsed[key] = msgspec.msgpack.encode(found)
        return found


def _history(code: Codebase) -> History:
    return History(code.repo, code.cache)


def _old_blobs(code: Codebase, commit: str) -> dict[str, str | None]:
    return {change.path: change.old for change in code.words.since(commit)}


def _files_at(code: Codebase, commit: str) -> Listing:
    return Listing(
        {path: None for path, blob in (code.repo.files | code.once(_old_blobs, commit)).items() if blob}
    )


def _text(code: Codebase, blob: str, path: str) -> str:
    data = code.repo.blobs([blob]).get(blob)
    if data is None:
        raise GitError(f"A version of {path} is missing from this clone, or is over 2 MB.")
    return decode(data).text.replace("\r\n", "\n")


def _live(code: Codebase, blob: str, path: str) -> str:
    return live_code(path, code.once(_text, blob, path))
