"""A set of files and their folders, searchable by how a path ends."""

import re
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property

from signals import watches
from signals.facts.reads import Reads
from signals.git.snapshot import folders_of
from signals.text.spelling import composed


class _Index:
    def __init__(self, files: Collection[str]) -> None:
        self._files = files

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self._files)

    @cached_property
    def paths(self) -> list[str]:
        return [*self._files, *sorted(self.folders - {""})]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.paths:
            found[path.rpartition("/")[0]].append(path)
        return found

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.paths:
            found[stem(path)].append(path)
        return found


class Listing:
    def __init__(self, files: Collection[str], reads: Reads) -> None:
        self.files, self._reads = files, reads
        self._index = _Index(files)

    def recording_in(self, reads: Reads) -> "Listing":
        """The same listing for other work, which need not index it again."""
        other = Listing(self.files, reads)
        other._index = self._index
        return other

    def __contains__(self, path: str) -> bool:
        return self.has_file(path) or path in self._index.folders

    def has_file(self, path: str) -> bool:
        self._reads.add(watches.name_key(path))
        return path in self.files

    def has_folder(self, path: str) -> bool:
        self._reads.add(watches.name_key(path))
        return path in self._index.folders

    def alike(self, path: str) -> list[str]:
        """The files and folders of the same name, letter case and extensions aside."""
        self._reads.add(watches.name_key(path))
        return sorted(self._index.by_stem.get(stem(path), ()))

    def ending(self, tail: str) -> list[str]:
        ending = "/" + composed(tail)
        return [path for path in self.alike(tail) if f"/{composed(path)}".endswith(ending)]

    def spelling(self, path: str) -> str | None:
        """The file or folder of that path, in whichever Unicode form it is listed."""
        if path in self:
            return path
        return next((own for own in self.alike(path) if composed(own) == composed(path)), None)

    def inside(self, folder: str) -> list[str]:
        """The files and folders directly in a folder."""
        self._reads.add(watches.name_key(folder) if folder else watches.LAYOUT)
        return self._index.children.get(folder, [])

    def below(self, folder: str) -> list[str]:
        """The files at any depth. A file is below itself."""
        if self.has_file(folder):
            return [folder]
        found, pending = [], list(self.inside(folder))
        while pending:
            path = pending.pop()
            if path in self.files:
                found.append(path)
            pending += self._index.children.get(path, ())
        return found

    def matching(self, glob: str) -> list[str]:
        """The files and folders whose path ends in a match of `glob`."""
        self._reads.add(watches.LAYOUT)
        glob = composed(glob)
        parts = [part for part in glob.split("/") if part][:12]
        needle = max(re.split(r"[*/]+", glob), key=len)
        pairs = zip(self._index.paths, map(composed, self._index.paths), strict=True)
        return [path for path, name in pairs if needle in name and _ends_in(name.split("/"), parts)]


def stem(path: str) -> str:
    return composed(path.rpartition("/")[2]).lower().lstrip(".").partition(".")[0]


def _ends_in(segments: list[str], parts: list[str]) -> bool:
    ends = {len(segments)}
    for part in reversed(parts):
        if part == "**":
            ends = set(range(max(ends) + 1))
        else:
            pattern = part.replace("[", "[[]")
            ends = {end - 1 for end in ends if end and fnmatchcase(segments[end - 1], pattern)}
        if not ends:
            return False
    return True
