"""The sub-commands and flags that the project's own programs take."""

from signals import watches
from signals.facts.codebase import Codebase
from signals.symbols.files import is_product_source
from signals.symbols.interfaces import MARKERS, Declared, declared
from signals.symbols.tokens import words_in

Interface = dict[str, frozenset[Declared]]  # by file

_MAX_FILES = 150
_MAX_CHANGED = 1500


def interface(code: Codebase, word: str, commit: str | None) -> Interface:
    """What the files declare that parse a command line and may hold the word, in any spelling."""
    needle = max(words_in(word.replace("_", "-")), key=len, default="")
    with code.reads.covered_by(*map(watches.word_key, MARKERS)):
        holding = (p for p in code.once(_parsers, commit) if needle in code.parsed(_lowered, p, commit))
        return {path: code.parsed(declared, path, commit) for path in holding}


def declaring(found: Interface, word: str, parent: str) -> list[str]:
    """The files that declare the word, at the top or under `parent`."""
    name = "--" * word.startswith("-") + word.lstrip("-").replace("_", "-")
    return [
        path
        for path, entries in found.items()
        if any(entry.name == name and (not entry.group or is_under(entry, parent)) for entry in entries)
    ]


def has_entry(found: Interface, name: str) -> bool:
    """In any group."""
    return any(entry.name == name for entries in found.values() for entry in entries)


def is_under(entry: Declared, parent: str) -> bool:
    return bool(entry.group) and entry.group.rstrip("s") == parent.replace("_", "-").rstrip("s")


def may_be_handled(code: Codebase, found: Interface, word: str) -> bool:
    """In a way that `declared` does not know: then the word is still spelt out in some form."""
    name = word.lstrip("-")
    if has_entry(found, name):
        return False  # it is declared, and in another group
    parts = words_in(name.removeprefix("no-").replace("_", "-"))
    pascal = "".join(map(str.capitalize, parts))
    spellings = [f'"{name}"', f"'{name}'"]
    if word.startswith("-"):
        spellings += [f"--{name}", f"{'_'.join(parts)}:", f"{pascal[0].lower()}{pascal[1:]}:", f"\t{pascal} "]
    return any(spelling in text for text in map(code.live, found) for spelling in spellings)


def _parsers(code: Codebase, commit: str | None) -> list[str]:
    code.words.expect(MARKERS)
    holders = {path for marker in MARKERS for path in code.holders(marker)}
    changed = {change.path for change in code.words.since(commit) if change.old} if commit else set()
    paths = sorted(filter(is_product_source, holders | changed))
    code.preload(paths[:_MAX_CHANGED], commit)
    paths = [path for path in paths[:_MAX_CHANGED] if code.blob(path, commit)]
    return [path for path in paths if path in holders or code.parsed(_has_marker, path, commit)][:_MAX_FILES]


def _lowered(_: str, source: str) -> str:
    return source.lower()


def _has_marker(_: str, source: str) -> bool:
    return any(marker in source for marker in MARKERS)
