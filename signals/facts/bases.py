"""The folders against which a reader would resolve a claim's paths."""

import posixpath
import re

from signals.anchors.paths import MARKS
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.notes.locations import served_folder

_FOLDER = re.compile(
    rf"(?<![\w{MARKS}.~/-])/?([\w{MARKS}.@-]{{1,80}}(?:/[\w{MARKS}.@\[\]()-]{{1,80}}){{0,12}})(/?)"
)
_SKILL = re.compile(r"^(?:.*/)?skills?/[^/]+")
_MAX_BASES = 12


def own_bases(facts: ClaimFacts) -> list[str]:
    """The folder that the note serves, the one that it lies in, and those above."""
    folder = posixpath.dirname(facts.note_path or "")
    served = served_folder(folder)
    parts = served.split("/")
    skill = _SKILL.findall(folder)  # the files that it ships name each other from its top
    return list(
        dict.fromkeys([served, folder, *skill, *("/".join(parts[:n]) for n in reversed(range(len(parts))))])
    )


def context_bases(facts: ClaimFacts) -> list[str]:
    """The folders that the claim itself, its parent items and its headings name, nearest first."""
    own = tuple(facts.once(own_bases))
    labels = facts.claim.context[:-1] if facts.claim.kind == "tree" else facts.claim.context
    found: list[str] = []
    for label in (*labels, facts.claim.text[:300]):
        found = [*facts.code.once(_folders_named, label, (*found[:3], *own)), *found]
    return list(dict.fromkeys(found))[:_MAX_BASES]


def join(base: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(base, path))
    return "" if joined == "." else joined


def _folders_named(code: Codebase, label: str, bases: tuple[str, ...]) -> list[str]:
    folders = []
    for found in _FOLDER.finditer(label):
        name = found[1].removeprefix("./").rstrip(".")
        is_marked = "/" in found[0] or label.endswith(("`", "cd "), 0, found.start())
        if not name or not is_marked:
            continue
        exact = [path for base in bases if _is_folder(code, path := code.spelling(join(base, name)))]
        folders += exact[:1] or list(filter(code.now.has_folder, code.now.ending(name)))[:3]
    return folders


def _is_folder(code: Codebase, path: str) -> bool:
    return bool(path) and (code.now.has_folder(path) or code.gone.has_folder(path))
