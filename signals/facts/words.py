"""Which files hold a word, now or at an earlier commit.

One scan serves every claim. Its result is cached, so that the next audit reads only the files that differ.
For a word that is not cached, an index rules out most files.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec

from signals.facts.word_index import WordIndex
from signals.git.changes import Difference, differences
from signals.git.command import GitError
from signals.git.snapshot import Snapshot
from signals.symbols.files import SOURCE_EXTENSIONS, extension, is_searched, role
from signals.symbols.interfaces import MARKERS
from signals.symbols.tokens import tokens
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
        self._namespace = f"words-2:{repo.root}"
        self._expected = {UNREADABLE, *MARKERS}
        self._uncached: set[str] = set()  # expected words that wait for the next scan
        self._now: dict[str, list[str]] = {}
        self._then: dict[str, bytes] = {}
        self._old: dict[str, dict[str, list[str]]] = {}  # by commit and blob, the files that differ today
        self._unsplit: dict[str, bytes] = {}  # old blobs that no word was found in so far
        self._vocabularies: dict[str, bytes] = {}  # of the other old blobs: the words, each between spaces
        self._searched: defaultdict[str, dict[str, bool]] = defaultdict(dict)  # by word and old blob
        self._differences: dict[str, list[Difference]] = {}

    def expect(self, words: Iterable[str]) -> None:
        """Name words that may be asked for, so that one scan finds them all."""
        self._expected.update(words)

    def holders(self, word: str) -> list[str]:
        if word not in self._now:
            wanted = {word, *self._expected} - self._now.keys()
            self._expected.clear()
            self._recall(wanted)
            self._uncached |= wanted
        if word not in self._now:
            self._search(self._uncached - self._now.keys())
            self._uncached.clear()
        return self._now[word]

    def holders_at(self, word: str, commit: str) -> list[str]:
        key = f"{commit}:{word}"
        if saved := self._then.get(key) or self._cache.get("words-then-2", key):
            return msgspec.msgpack.decode(saved, type=list[str])
        found = _updated(self.holders(word), self.since(commit), self._old_holders(word, commit))
        self._then[key] = msgspec.msgpack.encode(found)
        return found

    def _old_holders(self, word: str, commit: str) -> list[str]:
        """Among the files that have changed since. Commits share most blobs, and each is read once."""
        if commit not in self._old:
            paths = defaultdict(list)
            for change in self.since(commit):
                if change.old and _is_worth_recalling(change.path):
                    paths[change.old].append(change.path)
            self._read_old(paths.keys() - self._unsplit.keys() - self._vocabularies.keys())
            self._old[commit] = paths
        holds, needle = self._searched[word], word.encode()
        holds |= {blob: self._old_blob_holds(blob, needle) for blob in self._old[commit] if blob not in holds}
        return [path for blob, paths in self._old[commit].items() if holds[blob] for path in paths]

    def _read_old(self, blobs: Collection[str]) -> None:
        for blob, data in self._contents(blobs):
            if data is None or len(data) >= _LARGE:
                self._vocabularies[blob] = b""
            elif len(self._unsplit) < _BATCH:
                self._unsplit[blob] = data
            else:
                self._vocabularies[blob] = _vocabulary(data)

    def _old_blob_holds(self, blob: str, word: bytes) -> bool:
        if blob in self._unsplit:
            if not _may_hold(self._unsplit[blob], [word]):
                return False
            self._vocabularies[blob] = _vocabulary(self._unsplit.pop(blob))
        return b" %b " % word in self._vocabularies[blob]

    def _contents(self, blobs: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        ids = list(blobs)
        for start in range(0, len(ids), _BATCH):
            # A snapshot keeps what it reads, so a large scan goes through ones that are thrown away.
            reader = self._repo if len(ids) <= _BATCH else Snapshot(self._repo.root, self._repo.commit)
            batch = ids[start : start + _BATCH]
            contents = reader.blobs(batch)
            yield from ((blob, contents.get(blob)) for blob in batch)

    def since(self, commit: str) -> list[Difference]:
        if commit not in self._differences:
            self._differences[commit] = differences(self._repo, commit, self._repo.commit)
        return self._differences[commit]

    def save(self) -> None:
        self._cache.put_many("words-then-2", self._then)

    def _recall(self, words: set[str]) -> None:
        """Take from the cache what it has, and bring that up to this commit."""
        by_commit: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for word, data in self._cache.get_many(self._namespace, words).items():
            saved = msgspec.msgpack.decode(data, type=_Saved)
            by_commit[saved.commit][word] = saved.paths
        for commit, known in by_commit.items():
            try:
                changes = self.since(commit)
            except GitError:
                continue  # that commit was rewritten and collected
            fresh = self._scan({change.path: change.new for change in changes if change.new}, known)
            self._now |= {word: _updated(paths, changes, fresh[word]) for word, paths in known.items()}
            if len(changes) > _RESAVE_AFTER:
                self._remember(known)

    def _search(self, words: set[str]) -> None:
        index = WordIndex(self._repo, self._cache)
        ruled_out = index.without(words)
        files = {path: blob for path, blob in self._repo.files.items() if blob not in ruled_out}
        found = self._scan(files, words, index)
        index.save()
        self._now |= {word: sorted(found[word]) for word in words}
        self._remember(words)

    def _remember(self, words: Iterable[str]) -> None:
        rows = {word: msgspec.msgpack.encode(_Saved(self._repo.commit, self._now[word])) for word in words}
        self._cache.put_many(self._namespace, rows)

    def _scan(
        self, files: Mapping[str, str], words: Collection[str], index: WordIndex | None = None
    ) -> defaultdict[str, list[str]]:
        """The paths by word, given the blob of each path. What is read goes into the index."""
        paths = defaultdict(list)
        for path in filter(is_searched, files):
            paths[files[path]].append(path)
        wanted = {word.encode() for word in words}
        found: defaultdict[str, list[str]] = defaultdict(list)
        for blob, data in self._contents(paths):
            if data is None:
                found[UNREADABLE] += [path for path in paths[blob] if extension(path) in SOURCE_EXTENSIONS]
                continue
            if index and index.wants(blob):
                held = tokens(data)
                index.add(blob, held)
            else:
                held = tokens(data) if len(wanted) > _FEW or _may_hold(data, wanted) else []
            for word in wanted.intersection(held):
                found[word.decode()] += paths[blob]
        return found


def _may_hold(data: bytes, words: Iterable[bytes]) -> bool:
    """Far quicker than splitting the file into words."""
    is_utf16 = b"\0" in data[:4]
    return is_utf16 or any(word in data for word in words)


def _vocabulary(data: bytes) -> bytes:
    return b" %b " % b" ".join(set(tokens(data)))


def _updated(paths: list[str], changes: list[Difference], fresh: list[str]) -> list[str]:
    changed = {change.path for change in changes} if paths else set()
    return sorted([*(path for path in paths if path not in changed), *fresh])


def _is_worth_recalling(path: str) -> bool:
    """The data files of tests are many and large, and no name is defined in them."""
    return role(path) == "code" or (role(path) == "aside" and extension(path) not in _TEST_DATA)
