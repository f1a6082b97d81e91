"""Paths that the program itself reads or writes, and that need not be in its repository."""

import posixpath

from signals.facts.claim import ClaimFacts
from signals.facts.places import Place
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.tokens import words_in

_MAX_FILES = 150


def search_word(path: str) -> str:
    """The word by which to find the files that may spell out this path's last part."""
    return max(words_in(posixpath.basename(path.rstrip("/")).rsplit(".", 1)[0]), key=len, default="")


def is_made_at_run_time(facts: ClaimFacts, place: Place) -> bool:
    """Whether live code has the name in a string. Imports of source files do not count."""
    name, word = posixpath.basename(place.tail), search_word(place.tail)
    is_data = extension(name) not in SOURCE_EXTENSIONS and place.path not in facts.code.gone.folders
    if not word or (place.state == "gone" and (not is_data or "/" in place.tail)):
        return False
    is_listed = place.state == "gone" and place.mention.form == "entry"
    if is_listed or (
        not is_data and any(path in facts.code.now.files for path in facts.code.now.ending(name))
    ):
        return False  # a tree shows the repository itself, and the strings are imports of the namesake
    spellings = [before + name + after for before in "\"'`/" for after in "\"'`"]
    if not extension(name):
        spellings = [quote + place.tail + after for quote in "\"'`" for after in (quote, "/")]
    holders = [p for p in facts.holders(word) if role(p) == "code" and extension(p) in SOURCE_EXTENSIONS]
    facts.code.preload(holders[:_MAX_FILES])
    candidates = (path for path in holders[:_MAX_FILES] if name in facts.code.text(path))
    return any(spelling in facts.code.live(path) for path in candidates for spelling in spellings)
