"""One snapshot of a repository, with all that the rules have learnt about it so far."""

from collections.abc import Callable, Collection, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

import msgspec

from signals import watches
from signals.facts.dating import Dating
from signals.facts.ignores import Ignores
from signals.facts.listing import Listing
from signals.facts.neighbours import Neighbours
from signals.facts.reads import Reads
from signals.facts.words import Words
from signals.git.command import GitError
from signals.git.history import Change, History
from signals.git.snapshot import MAX_BLOB, Snapshot
from signals.symbols.comments import live_code
from signals.symbols.definitions import Definition, can_parse, definitions
from signals.symbols.files import extension, is_searched
from signals.symbols.tokens import find_word
from signals.text.files import read_bytes, unicode_text
from store.errors import UserError
from store.records import Evidence

T = TypeVar("T")

_DEFINITIONS = "definitions-2" if can_parse() else "definitions-by-keyword-2"
_MAX_DIRTY = 500  # uncommitted files that are read


class Codebase:
    """Where a method takes a commit, None means the snapshot's own. Any member may raise GitError."""

    def __init__(self, neighbours: Neighbours, repo: Snapshot) -> None:
        self.neighbours, self.claim_set = neighbours, neighbours.claim_set
        self.repo, self.cache = repo, self.claim_set.cache
        self.reads = neighbours.reads
        self.words = Words(repo, self.cache)
        self.ignores = Ignores(repo)
        repo.read_ahead()
        self._by_version: dict[Hashable, Any] = {}
        self._parsed: dict[str, bytes] = {}

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, worked out the first time only. So is its failure."""
        return self.reads.once(work, self, *arguments)

    @cached_property
    def history(self) -> History:
        return self.once(_history)

    @cached_property
    def dating(self) -> Dating:
        return Dating(self.repo, self.history, self.claim_set.notes, self.cache)

    @cached_property
    def now(self) -> Listing:
        return self._listing(_present)

    @cached_property
    def gone(self) -> Listing:
        """The files that some commit held, and this one does not."""
        return self._listing(_gone)

    def _listing(self, files: Callable[["Codebase"], Collection[str]]) -> Listing:
        return self.repo.derived(files, lambda: Listing(files(self), Reads())).recording_in(self.reads)

    def spelling(self, path: str) -> str:
        """The path in the Unicode form that git has, or last had, for it."""
        if path.isascii():
            return path
        return self.now.spelling(path) or self.gone.spelling(path) or path

    def is_being_edited(self, *paths: str) -> bool:
        """Whether one of these files has uncommitted changes."""
        return self._waits(not self.repo.uncommitted.isdisjoint(paths))

    def has_uncommitted(self, search: Callable[[Listing, str], list[str]], name: str) -> bool:
        """Whether a search, such as `Listing.ending`, finds an uncommitted file."""
        return self._waits(bool(search(self._dirty, name)))

    def is_in_uncommitted_code(self, literal: str) -> bool:
        return self._waits(any(find_word(text, literal) >= 0 for text in self._dirty_code.values()))

    def _waits(self, is_uncommitted: bool) -> bool:
        if is_uncommitted:
            self.reads.add(watches.WAITING)
        return is_uncommitted

    @cached_property
    def _dirty(self) -> Listing:
        return Listing(self.repo.uncommitted, self.reads)

    @cached_property
    def _dirty_code(self) -> dict[str, str]:
        """The live code of the uncommitted files."""
        found = {}
        for path in sorted(filter(is_searched, self.repo.uncommitted))[:_MAX_DIRTY]:
            file = self.repo.root / path
            try:
                if not file.is_symlink():
                    found[path] = live_code(path, unicode_text(read_bytes(file, MAX_BLOB)))
            except (FileNotFoundError, UserError):
                continue
        return found

    def blob(self, path: str, commit: str | None = None) -> str | None:
        if commit is None:
            self.reads.add(watches.name_key(path))
            return self.repo.files.get(path)
        return self.once(_old_blobs, commit).get(path, self.repo.files.get(path))

    def holders(self, word: str, commit: str | None = None) -> list[str]:
        """The files that hold the word."""
        if commit:
            return self.words.holders_at(word, commit)
        self.reads.add(watches.word_key(word))
        return self.words.holders(word)

    def changes(self, path: str, after: str | None = None) -> list[Change]:
        """The commits to a file, oldest first."""
        self.reads.add(watches.name_key(path))
        return self.history.changes_after(path, after) if after else self.history.changes(path)

    def existed(self, path: str, commit: str) -> bool:
        """Whether that commit had the file or folder."""
        later = self.history.after(commit)
        with self.reads.covered_by():
            files = self.now.below(path) + self.gone.below(path)
        for file in files:
            changes = self.history.changes(file)
            if earlier := [change for change in changes if change.commit.sha not in later]:
                if earlier[-1].status != "D":
                    return True
            elif not changes or changes[0].status != "A":
                return True  # it came in a merge, or before the oldest commit that is read
        return False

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
        if key not in self._by_version:
            self._by_version[key] = parser(path, self.text(path, commit))
        return cast(T, self._by_version[key])

    def preload(self, paths: list[str], commit: str | None = None) -> None:
        """Read these files in one batch."""
        if len(paths) > 1:
            with self.reads.covered_by():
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
    return code.repo.derived("history", lambda: History(code.repo, code.cache))


def _present(code: Codebase) -> Collection[str]:
    repo = code.repo
    return repo.files.keys() | repo.submodules if repo.submodules else repo.files


def _gone(code: Codebase) -> Collection[str]:
    return dict.fromkeys(sorted(path for path in code.history.paths if path not in code.now.files))


def _old_blobs(code: Codebase, commit: str) -> dict[str, str | None]:
    return {change.path: change.old for change in code.words.since(commit)}


def _text(code: Codebase, blob: str, path: str) -> str:
    data = code.repo.blobs([blob]).get(blob)
    if data is None:
        raise GitError(f"A version of {path} is missing from this clone, or is over 2 MB.")
    return unicode_text(data).replace("\r\n", "\n")


def _live(code: Codebase, blob: str, path: str) -> str:
    return code.repo.derived(("live", blob, path), lambda: live_code(path, code.once(_text, blob, path)))
