"""Paths that builds and runs make, and that need not be in the repository."""

import posixpath

from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.places import Place
from signals.facts.usage import live_with
from signals.symbols.files import SOURCE_EXTENSIONS, extension, is_product_source
from signals.symbols.tokens import words_in

_MAX_FILES = 150
_MAX_IGNORE_FILES = 50
_DATA = ("json", "jsonl", "txt", "log", "db", "lock")


def search_word(path: str) -> str:
    """The word by which to find the files that may spell out this path's last part."""
    return max(words_in(posixpath.basename(path.rstrip("/")).rsplit(".", 1)[0]), key=len, default="")


def is_ignored(code: Codebase, place: Place) -> bool:
    """For a path that no commit had, any package's `.gitignore` will do: the note may mean that package."""
    if any(path in code.ignores for path in place.paths):
        return True
    if place.state == "missing":
        return any(posixpath.join(top, place.tail) in code.ignores for top in code.once(_ignoring_folders))
    return code.gone.has_folder(place.path) and code.once(_has_ignored_part, place.path)


def _ignoring_folders(code: Codebase) -> list[str]:
    folders = (posixpath.dirname(path) for path in code.now.ending(".gitignore")[:_MAX_IGNORE_FILES])
    return [folder for folder in folders if posixpath.join(folder, "any.name") not in code.ignores]


def _has_ignored_part(code: Codebase, folder: str) -> bool:
    """Whether what a deleted folder held is now ignored by name, so that it lives on outside git."""
    lines = code.text(".gitignore").split("\n")
    named = any(line.lstrip("/").startswith(f"{folder}/") for line in lines)
    return named and any(file in code.ignores for file in code.gone.below(folder)[:_MAX_FILES])


def is_tool_state(files: list[str]) -> bool:
    """Tools keep their data in hidden folders, and make it again when they run."""
    is_hidden = all(file.startswith(".") and "/" in file for file in files)
    return is_hidden and any(extension(file) in _DATA for file in files) and not any(map(_is_program, files))


def _is_program(path: str) -> bool:
    return extension(path) in SOURCE_EXTENSIONS or extension(path) in ("yml", "yaml")


def is_made_at_run_time(facts: ClaimFacts, place: Place) -> bool:
    """Whether live code has the name in a string."""
    code, name, word = facts.code, posixpath.basename(place.tail), search_word(place.tail)
    if not word or not _may_be_made(code, place):
        return False
    spellings = [before + name + after for before in "\"'`/" for after in "\"'`"]
    if not extension(name):
        spellings = [quote + place.tail + after for quote in "\"'`" for after in (quote, "/")]
    holders = list(filter(is_product_source, code.holders(word)))
    code.preload(holders[:_MAX_FILES])
    texts = (live_with(code, name, path) for path in holders[:_MAX_FILES])
    return any(spelling in text for text in texts for spelling in spellings)


def _may_be_made(code: Codebase, place: Place) -> bool:
    is_source = extension(place.tail) in SOURCE_EXTENSIONS
    if place.state == "missing":  # with a namesake, the strings are imports of that
        return not (is_source and code.now.ending(posixpath.basename(place.tail)))
    if is_source or code.gone.has_folder(place.path):
        return False
    return "/" not in place.tail and place.mention.form != "entry"
