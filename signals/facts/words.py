"""Which files hold a word, now or at an earlier commit.

One scan serves every claim. Its result is cached, so that the next audit reads only the files that differ.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import msgspec

from signals.git.changes import Difference, differences
from signals.git.command import GitError, fields, git
from signals.git.snapshot import Snapshot
from signals.symbols.files import SOURCE_EXTENSIONS, extension, is_searched, role
from signals.symbols.tokens import holds, tokens
from store.cache import Cache

UNREADABLE = "?"  # the word that the source files hold which are missing from the clone, or too large

_BATCH = 5000  # blobs in memory at once
_FEW = 8  # words, for which a search of the bytes is quicker than splitting them
_LARGE = 500_000  # bytes; an old file of this size was generated
_TEST_DATA = ("snap", "json", "jsonl", "txt", "html", "ipynb", "xml", "golden")
_RESAVE_AFTER = 200  # changed files


class _Saved(msgspec.Struct, array_like=True):
    commit: str
    paths: list[str]


class Words:
    """Comments are searched too, and documents are not."""

    def __init__(self, repo: Snapshot, cache: Cache) -> None:
        self._repo, self._cache = repo, cache
        self._expected = {UNREADABLE}
        self._now: dict[str, list[str]] = {}
        self._then: dict[str, bytes] = {}
        self._old: dict[str, dict[str, str]] = {}  # by commit and path, the blobs that differ from today's
        self._contents: dict[str, bytes] = {}
        self._searched: dict[
            str, tuple[set[str], set[str]]
        ] = {}  # by word: the blobs, and those that hold it
        self._differences: dict[str, list[Difference]] = {}

    def expect(self, words: Iterable[str]) -> None:
        """Name words that may be asked for, so that one scan finds them all."""
        self._expected.update(words)

    def holders(self, word: str) -> list[str]:
        if word not in self._now:
            self._load({word, *self._expected} - self._now.keys())
            self._expected.clear()
        return self._now[word]

    def holders_at(self, word: str, commit: str) -> list[str]:
        key = f"{commit}:{word}"
        if saved := self._then.get(key) or self._cache.get("words-then-2", key):
            return msgspec.msgpack.decode(saved, type=list[str])
        now, changes = self.holders(word), self.since(commit)
        if len(changes) > _BATCH:
            listed = git(self._repo.root, "grep", "-lIzwF", "-e", word, commit, "--", ok=(0, 1))
            found = sorted(filter(is_searched, (entry.partition(":")[2] for entry in fields(listed))))
        else:
            found = _updated(now, changes, self._old_holders(word, commit))
        self._then[key] = msgspec.msgpack.encode(found)
        return found

    def _old_holders(self, word: str, commit: str) -> list[str]:
        """Among the files that have changed since. Commits share most blobs, and each is searched once."""
        if commit not in self._old:
            changes = self.since(commit)
            self._old[commit] = {c.path: c.old for c in changes if c.old and _is_worth_recalling(c.path)}
            for blob, data in self._repo.blobs(
                set(self._old[commit].values()) - self._contents.keys()
            ).items():
                self._contents[blob] = data if len(data) < _LARGE else b""
        blobs = set(self._old[commit].values())
        searched, holding = self._searched.setdefault(word, (set(), set()))
        needle = word.encode()
        for blob in blobs - searched:
            if holds(self._contents.get(blob, b""), needle):
                holding.add(blob)
        searched |= blobs
        return [path for path, blob in self._old[commit].items() if blob in holding] if holding else []

    def since(self, commit: str) -> list[Difference]:
        if commit not in self._differences:
            self._differences[commit] = differences(self._repo, commit, self._repo.commit)
        return self._differences[commit]

    def save(self) -> None:
        self._cache.put_many("words-then-2", self._then)

    def _load(self, words: set[str]) -> None:
        namespace = f"words-2:{self._repo.root}"
        by_commit: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for word, data in self._cache.get_many(namespace, words).items():
            saved = msgspec.msgpack.decode(data, type=_Saved)
            by_commit[saved.commit][word] = saved.paths
        unsaved = set(words)
        for commit, known in by_commit.items():
            try:
                changes = self.since(commit)
            except GitError:
                continue  # that commit was rewritten and collected
            fresh = self._scan({change.path: change.new for change in changes if change.new}, known)
            self._now |= {word: _updated(paths, changes, fresh[word]) for word, paths in known.items()}
            if len(changes) <= _RESAVE_AFTER:
                unsaved -= known.keys()
        if unknown := words - self._now.keys():
            found = self._scan(self._repo.files, unknown)
            self._now |= {word: sorted(found[word]) for word in unknown}
        rows = {word: msgspec.msgpack.encode(_Saved(self._repo.commit, self._now[word])) for word in unsaved}
        self._cache.put_many(namespace, rows)

    def _scan(self, files: Mapping[str, str], words: Collection[str]) -> defaultdict[str, list[str]]:
        """The paths by word, given the blob of each path."""
        searched = [(path, blob) for path, blob in files.items() if is_searched(path)]
        wanted = {word.encode() for word in words}
        found = defaultdict(list)
        for start in range(0, len(searched), _BATCH):
            # A snapshot keeps what it reads, so a large scan goes through ones that are thrown away.
            reader = self._repo if len(searched) <= _BATCH else Snapshot(self._repo.root, self._repo.commit)
            batch = searched[start : start + _BATCH]
            contents = reader.blobs(blob for _, blob in batch)
            for path, blob in batch:
                data = contents.get(blob, b"")
                if blob not in contents and extension(path) in SOURCE_EXTENSIONS:
                    found[UNREADABLE].append(path)
                if len(wanted) > _FEW or any(word in data for word in wanted) or b"\0" in data[:4]:
                    for word in wanted.intersection(tokens(data)):
                        found[word.decode()].append(path)
        return found


def _updated(paths: list[str], changes: list[Difference], fresh: list[str]) -> list[str]:
    changed = {change.path for change in changes} if paths else set()
    return sorted([*(path for path in paths if path not in changed), *fresh])


def _is_worth_recalling(path: str) -> bool:
    """The data files of tests are many and large, and no name is defined in them."""
    return role(path) == "code" or (role(path) == "aside" and extension(path) not in _TEST_DATA)
