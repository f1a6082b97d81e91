"""Which files cannot hold a word, so that the search for a new one reads few of them.

Blobs are indexed in groups, by the checksums of their words. No word is kept, since one may be a secret.
A blob never changes, so the index serves every commit.
"""

from array import array
from collections.abc import Collection, Iterable
from itertools import chain
from zlib import crc32

import msgspec

from signals.git.snapshot import Snapshot
from store.cache import Cache

_NAMESPACE = "word-index-1"
_GROUP = 100  # blobs
_MIN_FILES = 2000  # fewer are searched so quickly that an index would only slow the first audit
_MAX_SIZE = 64 * 1024 * 1024  # bytes of checksums; the blobs that do not fit are read in every search


class _Group(msgspec.Struct, array_like=True):
    blobs: list[str]
    checksums: bytes


class WordIndex:
    def __init__(self, repo: Snapshot, cache: Cache) -> None:
        self._cache, self._key = cache, str(repo.root)
        saved = cache.get(_NAMESPACE, self._key)
        groups = msgspec.msgpack.decode(saved, type=list[_Group]) if saved else []
        current = set(repo.files.values() if groups else ())
        self._groups = [group for group in groups if len(current.intersection(group.blobs)) * 2 > _GROUP]
        self._indexed = set(chain.from_iterable(group.blobs for group in self._groups))
        self._size = self._saved_size = sum(len(group.checksums) for group in self._groups)
        self._is_worthwhile = len(repo.files) >= _MIN_FILES
        self._new_blobs: list[str] = []
        self._new_words: set[bytes] = set()

    def without(self, words: Iterable[str]) -> set[str]:
        """The blobs that are known to hold none of the words."""
        wanted = {crc32(word.encode()) for word in words}
        groups = (group for group in self._groups if wanted.isdisjoint(array("I", group.checksums)))
        return set(chain.from_iterable(group.blobs for group in groups))

    def wants(self, blob: str) -> bool:
        return self._is_worthwhile and blob not in self._indexed and self._size < _MAX_SIZE

    def add(self, blob: str, words: Collection[bytes]) -> None:
        """Blobs that do not fill a group are left for a later search."""
        self._new_blobs.append(blob)
        self._new_words.update(words)
        if len(self._new_blobs) == _GROUP:
            checksums = array("I", map(crc32, self._new_words)).tobytes()
            self._groups.append(_Group(self._new_blobs, checksums))
            self._size += len(checksums)
            self._new_blobs, self._new_words = [], set()

    def save(self) -> None:
        if self._size > self._saved_size:
            self._cache.put(_NAMESPACE, self._key, msgspec.msgpack.encode(self._groups))
