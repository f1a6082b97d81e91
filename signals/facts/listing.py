"""A set of files and their folders, searchable by how a path ends."""

import re
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property


class Listing:
    def __init__(self, files: Collection[str]) -> None:
        self.files = files

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.children

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """The paths directly in each folder. The top folder is ""."""
        children: dict[str, list[str]] = {}
        for file in self.files:
            path = file
            while (folder := path.rpartition("/")[0]) not in children:
                children[folder] = [path]
                if not (path := folder):
                    break
            else:
                children[folder].append(path)
        return children

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for paths in self.children.values():
            for path in paths:
                found[stem(path)].append(path)
        return found

    def alike(self, path: str) -> list[str]:
        """The files and folders of the same name, letter case and extensions aside."""
        return self._by_stem.get(stem(path), [])

    def ending(self, tail: str) -> list[str]:
        return [path for path in self.alike(tail) if path == tail or path.endswith("/" + tail)]

    def below(self, folder: str) -> list[str]:
        """The files at any depth. A file is below itself."""
        found, pending = [], [folder]
        while pending:
            path = pending.pop()
            if path in self.files:
                found.append(path)
            pending += self.children.get(path, ())
        return found

    def matching(self, glob: str) -> list[str]:
        """The files and folders whose path ends in a match of `glob`."""
        parts = [part for part in glob.strip("/").split("/") if part][:12]
        needle = max(re.split(r"[*/]+", glob), key=len)
        paths = (path for paths in self.children.values() for path in paths if needle in path)
        return [path for path in paths if _ends_in(path.split("/"), parts)]


def stem(path: str) -> str:
    return path.rpartition("/")[2].lower().lstrip(".").partition(".")[0]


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
