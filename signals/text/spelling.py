"""Unicode can spell `é` as one character or as two, and notes, git and disks each keep what they were given.

Names are compared composed, and kept as their owner spells them, so that git and the disk still know them.
"""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def as_in(path: str, tail: str) -> str:
    """`tail` as `path` spells it, if that is how `path` ends."""
    ending = "/".join(path.split("/")[-1 - tail.count("/") :])
    return ending if composed(ending) == composed(tail) else tail


def as_on_disk(path: Path) -> Path:
    """The path as the disk spells it, as far as it exists."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    found = Path()
    for part in path.parts:
        found /= part
        if not part.isascii() and not os.path.lexists(found):
            with suppress(OSError, ValueError):
                alike = (name for name in os.listdir(found.parent) if composed(name) == composed(part))
                found = found.parent / min(alike, default=part)
    return found
