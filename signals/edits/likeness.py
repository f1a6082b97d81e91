"""The names and paths in today's code that look like a dead one. A successor is likely to be among them."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from signals.anchors.names import is_compound, parts_of
from signals.facts.codebase import Codebase
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.text.english import stem

_NAME = re.compile(rb"[A-Za-z]\w{2,60}+(?:-[a-z]{2,20}+){0,4}")
_MAX_SOURCES = 5_000  # files that are read
_MIN_PART = 3  # letters
_EMPTY_PARTS = {"test", "spec", "the", "and", "for", "with", "get", "set", "use", "file", "index", "main"}


@lru_cache(maxsize=100_000)
def telling_parts(name: str) -> frozenset[str]:
    """The stems of those words of a name that say what it is about."""
    parts = (part for part in parts_of(name) if len(part) >= _MIN_PART and part not in _EMPTY_PARTS)
    return frozenset(map(stem, parts))


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of their telling parts that two names have in common."""
    first, second = telling_parts(one), telling_parts(other)
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0


def bare(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def share_kept(old: str, new: str) -> float:
    """From 0 to 1: how much of the old text is in the new one, line by line. Long lines count for more."""
    before, after = (set(map(str.strip, text.split("\n"))) for text in (old, new))
    return sum(map(len, before & after)) / (sum(map(len, before)) or 1)


def like_names(code: Codebase, name: str, least: float) -> dict[str, str]:
    """Each with a file that holds it, the likest first."""
    known = code.once(_vocabulary)
    found = sorted(_holding_a_part(known, name), key=lambda other: (-likeness(name, other), other))
    return {other: known[other] for other in found if likeness(name, other) >= least}


def like_paths(code: Codebase, path: str, least: float) -> list[str]:
    """Files and folders: the likest first, and then the nearest."""
    name = bare(path)
    paths = {above for file in _holding_a_part(code.repo.files, name) for above in _with_folders(file)}
    found = [other for other in paths if likeness(name, bare(other)) >= least and role(other) != "other"]
    return sorted(
        found,
        key=lambda other: (-likeness(name, bare(other)), -len(posixpath.commonprefix([path, other])), other),
    )


def _holding_a_part(texts: Iterable[str], name: str) -> list[str]:
    """A quick first test. A stem may end otherwise than its word does."""
    starts = [re.escape(part[: max(len(part) - 1, _MIN_PART)]) for part in telling_parts(name)]
    pattern = re.compile("|".join(starts), re.IGNORECASE)
    return list(filter(pattern.search, texts)) if starts else []


def _with_folders(file: str) -> list[str]:
    parts = file.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _vocabulary(code: Codebase) -> dict[str, str]:
    files = code.repo.files
    sources = sorted(path for path in files if extension(path) in SOURCE_EXTENSIONS and role(path) == "code")
    blobs = code.repo.blobs(files[path] for path in sources[:_MAX_SOURCES])
    homes: dict[bytes, str] = {}
    for path in reversed(sources[:_MAX_SOURCES]):
        homes.update(dict.fromkeys(_NAME.findall(blobs.get(files[path], b"")), path))
    names = ((name.decode(), path) for name, path in homes.items())
    return {name: path for name, path in names if "-" in name or is_compound(name)}
