"""The `@path` imports of a note."""

import os
import re
from pathlib import Path

from signals.notes.front_matter import body_start
from signals.notes.markup import prose_only

MAX_HOPS = 4

_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\\\0]){1,1000})")


def imports_of(path: Path, text: str) -> list[Path]:
    """The absolute paths that the note at `path` imports, in order. They need not exist."""
    return _targets(path, prose_only(text[body_start(text) :])) if _IMPORT.search(text) else []


def may_import_a_file(path: Path, text: str) -> bool:
    """A quick test that spares most notes the Markdown parser: `@name` is common in code."""
    words = re.sub(r"`|<!--|-->", " ", text)
    return any(map(os.path.isfile, _targets(path, text) + _targets(path, words)))


def _targets(path: Path, text: str) -> list[Path]:
    names = (name.partition("#")[0] for name in _IMPORT.findall(text))
    targets = (_target(path, name.replace("\\ ", " ")) for name in names if re.match(r"[\w.]|~?/.", name))
    return list(dict.fromkeys(targets))


def _target(note: Path, name: str) -> Path:
    return Path(os.path.normpath(Path.home() / name[2:] if name.startswith("~/") else note.parent / name))
