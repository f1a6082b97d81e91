"""Which paths git is told to ignore: those are made by builds and runs, so their absence says nothing."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from signals.git.snapshot import Snapshot
from signals.text.files import unicode_text
from signals.text.spelling import composed

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_PATTERN = 200
_NOT_LITERAL = re.compile(r"\[.*\]|[*?/!\\\s]")


class Ignores:
    def __init__(self, repo: Snapshot) -> None:
        self._repo = repo
        self._patterns: dict[str, list[tuple[str, str]]] = {}

    def __contains__(self, path: str) -> bool:
        parts = path.split("/")
        for depth in range(len(parts)):
            file, rest = "/".join([*parts[:depth], ".gitignore"]), composed("/".join(parts[depth:]))
            if file in self._repo.files and self._ignores(file, rest):
                return True
        return False

    def _ignores(self, file: str, path: str) -> bool:
        """Only patterns whose literal text is in the path are compiled: a long file takes 40 ms."""
        if file not in self._patterns:
            lines = composed(unicode_text(self._repo.read(file) or b"")).splitlines()
            self._patterns[file] = [(line, _literal(line)) for line in lines if _is_pattern(line)]
        inside = path + "/_"
        near = tuple(line for line, literal in self._patterns[file] if literal in inside)
        return bool(near) and any(map(_spec(near).match_file, (path, path + "/", inside)))


def _is_pattern(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _literal(pattern: str) -> str:
    """The longest text that every match holds."""
    return max(_NOT_LITERAL.split(pattern), key=len)


@lru_cache(maxsize=1000)
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(filter(_is_safe, patterns), backend="simple")


def _is_safe(pattern: str) -> bool:
    """Many stars make a slow expression, and one pattern that the library refuses must not spoil the rest."""
    from pathspec import GitIgnoreSpec

    if len(pattern) > _MAX_PATTERN or pattern.replace("**", "*").count("*") > 3:
        return False
    try:
        GitIgnoreSpec.from_lines([pattern], backend="simple")
    except (ValueError, re.error):
        return False
    return True
