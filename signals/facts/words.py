"""Which files hold a word, now or at an earlier commit. One scan serves every claim, and later ones read
only the files that differ."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec

from signals.git.changes import Difference, differences
from signals.git.command import GitError
from signals.git.snapshot import Snapshot
from signals.symbols.files import is_searched
from signals.symbols.tokens import tokens
from store.cache import Cache

_BATCH = 4000  # blobs in memory at once
_RESAVE_AFTER = 200  # changed files


class _Saved(msgspec.Struct, array_like=True):
    commit: str
    paths: list[str]


class Words:
    def __init__(self, repo: Snapshot, cache: Cache) -> None:
        self._repo, self._cache = repo, cache
        self._expected: set[str] = set()
        self._now: dict[str, list[str]] = {}
        self._in_blob: dict[str, frozenset[str]] = {}
        self._differences: dict[str, list[Difference]] = {}
        self._then: dict[str, dict[str, list[str]]] = {}
        self._unsaved: dict[str, bytes] = {}

    def expect(self, words: Iterable[str]) -> None:
        """Name words that may be asked for, so that one scan finds them all."""
        if new := set(words) - self._expected:
            self._expected |= new
            self._in_blob.clear()
            self._then.clear()

    def holders(self, word: str) -> list[str]:
        """The files that hold the word now, comments included and documents not."""
        if word not in self._now:
            self.expect([word])
            self._load(self._expected - self._now.keys())
        return self._now[word]

    def holders_at(self, word: str, commit: str) -> list[str]:
        now = self.holders(word)
        if commit not in self._then:
            if saved := self._cache.get("words-then-1", f"{commit}:{word}"):
                return msgspec.msgpack.decode(saved, type=list[str])
            self._then[commit] = self._scan({c.path: c.old for c in self.since(commit) if c.old})
        changed = {change.path for change in self.since(commit)} if now else set()
        found = sorted([*(path for path in now if path not in changed), *self._then[commit].get(word, ())])
        self._unsaved[f"{commit}:{word}"] = msgspec.msgpack.encode(found)
        return found

    def since(self, commit: str) -> list[Difference]:
        if commit not in self._differences:
            self._differences[commit] = differences(self._repo, commit, self._repo.commit)
        return self._differences[commit]

    def save(self) -> None:
        self._cache.put_many("words-then-1", self._unsaved)

    def _load(self, words: set[str]) -> None:
        namespace = f"words-1:{self._repo.root}"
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
            changed = {change.path for change in changes}
            fresh = self._scan({change.path: change.new for change in changes if change.new})
            for word, paths in known.items():
                self._now[word] = sorted([*(p for p in paths if p not in changed), *fresh.get(word, ())])
            if len(changes) <= _RESAVE_AFTER:
                unsaved -= known.keys()
        if unknown := words - self._now.keys():
            found = self._scan(self._repo.files)
            self._now |= {word: found.get(word, []) for word in unknown}
        rows = {word: msgspec.msgpack.encode(_Saved(self._repo.commit, self._now[word])) for word in unsaved}
        self._cache.put_many(namespace, rows)

    def _scan(self, files: Mapping[str, str]) -> dict[str, list[str]]:
        """The paths by expected word, given the blob of each path."""
        searched = {path: blob for path, blob in files.items() if is_searched(path)}
        unread = list(set(searched.values()) - self._in_blob.keys())
        wanted = {word.encode() for word in self._expected}
        for start in range(0, len(unread), _BATCH):
            # A snapshot keeps what it reads, so a large scan goes through ones that are thrown away.
            reader = self._repo if len(unread) <= _BATCH else Snapshot(self._repo.root, self._repo.commit)
            for blob, data in reader.blobs(unread[start : start + _BATCH]).items():
                self._in_blob[blob] = frozenset(map(bytes.decode, wanted.intersection(tokens(data))))
        found = defaultdict(list)
        for path, blob in searched.items():
            for word in self._in_blob.get(blob, ()):
                found[word].append(path)
        return found
