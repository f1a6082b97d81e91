"""Which paths git is told to ignore: those are made by builds and runs, so their absence says nothing."""

import re
from typing import TYPE_CHECKING

from signals.git.snapshot import Snapshot
from signals.text.files import unicode_text
from signals.text.spelling import composed

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_PATTERN = 200


class Ignores:
    def __init__(self, repo: Snapshot) -> None:
        self._repo = repo
        self._specs: dict[str, GitIgnoreSpec] = {}

    def __contains__(self, path: str) -> bool:
        parts = path.split("/")
        for depth in range(len(parts)):
            file, rest = "/".join([*parts[:depth], ".gitignore"]), composed("/".join(parts[depth:]))
            if file in self._repo.files:
                spec = self._spec(file)
                if spec.match_file(rest) or spec.match_file(rest + "/") or spec.match_file(rest + "/_"):
                    return True
        return False

    def _spec(self, file: str) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        if file not in self._specs:
            lines = composed(unicode_text(self._repo.read(file) or b"")).splitlines()
            self._specs[file] = GitIgnoreSpec.from_lines(filter(_is_safe, lines), backend="simple")
        return self._specs[file]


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
