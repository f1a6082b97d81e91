"""The `@path` imports of a note."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from signals.notes.front_matter import body_start
from signals.notes.markup import prose_only

MAX_HOPS = 4

# It may open bold or italic text, or the label of a link. With `@` first, `re` skips to the next one.
_IMPORT = re.compile(r"@(?<![^\s*_\[]@)(?<!\w[*_\[]@)((?:\\ |[^\s\\\0]){1,1000})")
_CLOSING = ".,:;!?)*_"  # what ends a sentence or the mark-up around an import


def follows_imports(note: Path) -> bool:
    """Whether an agent that reads this note also loads what it imports."""
    is_named = note.name.lower().startswith(("claude", "agents", "gemini", "qwen")) and note.suffix != ".mdc"
    return is_named or "/.claude/rules/" in str(note)


def imports_of(path: Path, text: str) -> list[Path]:
    """The absolute paths that the note at `path` imports, in order. They need not exist."""
    return _targets(path, prose_only(text[body_start(text) :])) if _IMPORT.search(text) else []


def may_import_a_file(path: Path, text: str) -> bool:
    """A quick test that spares most notes the Markdown parser: `@name` is common in code."""
    words = re.sub(r"`|<!--|-->", " ", text)
    return any(map(os.path.isfile, _targets(path, text) + _targets(path, words)))


def _targets(path: Path, text: str) -> list[Path]:
    return list(dict.fromkeys(target_of(path, name) for name, _ in imported_names(text)))


def imported_names(prose: str) -> Iterator[tuple[str, int]]:
    """Each path as it is written, and where it starts."""
    for found in _IMPORT.finditer(prose):
        name = found[1].partition("#")[0].partition("](")[0].rstrip(_CLOSING)
        if re.match(r"[\w.]|~?/.", name):
            yield name, found.start(1)


def target_of(note: Path, name: str) -> Path:
    name = name.replace("\\ ", " ")
    return Path(os.path.normpath(Path.home() / name[2:] if name.startswith("~/") else note.parent / name))
