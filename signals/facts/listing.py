"""A set of files and their folders, searchable by how a path ends."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from signals import watches
from signals.facts.reads import Reads
from signals.git.snapshot import folders_of
from signals.text.spelling import composed

# After one commit only a few names are looked up, and searching for them is far quicker than indexing all.
_INDEX_AFTER = 25


class Listing:
    def __init__(self, files: Collection[str], reads: Reads) -> None:
        self.files, self._reads = files, reads
        self._found: dict[str, list[str]] = {}

    def __contains__(self, path: str) -> bool:
        return self.has_file(path) or path in self._folders

    def has_file(self, path: str) -> bool:
        self._reads.add(watches.name_key(path))
        return path in self.files

    def has_folder(self, path: str) -> bool:
        self._reads.add(watches.name_key(path))
        return path in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return folders_of(self.files)

    def alike(self, path: str) -> list[str]:
        """The files and folders of the same name, letter case and extensions aside."""
        self._reads.add(watches.name_key(path))
        wanted = stem(path)
        if len(self._found) >= _INDEX_AFTER:
            return self._by_stem.get(wanted, [])
        if wanted not in self._found:
            self._found[wanted] = sorted(path for path in self._holding(wanted) if stem(path) == wanted)
        return self._found[wanted]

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
        return self._children.get(folder, [])

    def below(self, folder: str) -> list[str]:
        """The files at any depth. A file is below itself."""
        if self.has_file(folder):
            return [folder]
        found, pending = [], list(self.inside(folder))
        while pending:
            path = pending.pop()
            if path in self.files:
                found.append(path)
            pending += self._children.get(path, ())
        return found

    def matching(self, glob: str) -> list[str]:
        """The files and folders whose path ends in a match of `glob`."""
        self._reads.add(watches.LAYOUT)
        glob = composed(glob)
        parts = [part for part in glob.split("/") if part][:12]
        needle = max(re.split(r"[*/]+", glob), key=len)
        pairs = zip(self._paths, map(composed, self._paths), strict=True)
        return [path for path, name in pairs if needle in name and _ends_in(name.split("/"), parts)]

    @cached_property
    def _paths(self) -> list[str]:
        return [*self.files, *sorted(self._folders - {""})]

    def _holding(self, text: str) -> Iterator[str]:
        """The paths that hold this lower-case text."""
        lowered, index, position = self._lowered, 0, 0
        while (at := lowered.find(text, position)) >= 0 and position < len(lowered):
            index += lowered.count("\0", position, at)
            yield self._paths[index]
            index, position = index + 1, lowered.index("\0", at) + 1

    @cached_property
    def _lowered(self) -> str:
        return "\0".join([*map(composed, self._paths), ""]).lower()

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[path.rpartition("/")[0]].append(path)
        return found

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self._paths):
            found[stem(path)].append(path)
        return found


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
