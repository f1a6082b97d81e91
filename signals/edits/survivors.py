"""Whether a dead name's thing may live on, under another name or in another place.

Then what the note says of it may still be true, so it is not removed. A trace is enough for that.
"""

import posixpath
import re

from signals.anchors.names import is_compound, parts_of
from signals.edits.successors import COMMON_NAME, came_since, moved_definitions, parent_of, task_names
from signals.facts.codebase import Codebase
from signals.facts.programs import interface
from signals.git.changes import differences
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.tokens import find_word, words_in
from signals.text.english import stem
from store.records import Claim, Signal

_MAX_CHANGED = 300  # files of one commit that are read
_MAX_SHARING = 2  # a word that more names of a folder share says nothing about any of them
_MIN_PART = 3  # letters
_EMPTY_PARTS = {"test", "spec", "the", "and", "for", "with", "get", "set", "use", "file", "index", "main"}


def may_live_on(code: Codebase, claim: Claim, signal: Signal, words: str, note: str) -> bool:
    if signal.rule in ("path-missing", "path-deleted", "module-removed"):
        return _path_lives_on(code, claim, signal, note)
    if signal.rule == "task-missing":
        return _task_lives_on(code, posixpath.basename(words), signal)
    if signal.rule == "subcommand-missing":
        return _is_subcommand(code, words)
    if signal.rule in ("symbol-removed", "literal-removed") and signal.broke_in:
        brought = code.once(_names_brought, signal.broke_in)
        return any(_are_alike(words, new) and new not in note and code.holders(new) for new in brought)
    return False


def _parts(name: str) -> set[str]:
    return {stem(part) for part in parts_of(name) if len(part) >= _MIN_PART and part not in _EMPTY_PARTS}


def _are_alike(old: str, new: str) -> bool:
    before, after = set(parts_of(old)), set(parts_of(new))
    shared = len(before & after)
    return shared >= 2 and shared * 2 >= max(len(before), len(after)) and bool(_parts(old) & _parts(new))


def _names_brought(code: Codebase, commit: str) -> frozenset[str]:
    """The names that a commit put into source files which had not held them."""
    changes = differences(code.repo, parent_of(code, commit), commit)
    sources = [
        c for c in changes if c.new and extension(c.path) in SOURCE_EXTENSIONS and role(c.path) == "code"
    ]
    sources = sources[:_MAX_CHANGED]
    blobs = code.repo.blobs(blob for change in sources for blob in (change.old, change.new) if blob)

    def names(blob: str | None) -> set[str]:
        return set(words_in(blobs.get(blob or "", b"").decode(errors="replace")))

    before = set[str]().union(*(names(change.old) for change in sources))
    return frozenset(name for change in sources for name in names(change.new) - before if is_compound(name))


def _path_lives_on(code: Codebase, claim: Claim, signal: Signal, note: str) -> bool:
    old = signal.was_in or _meant(code, signal)
    name = posixpath.basename(old)
    namesakes = [] if COMMON_NAME.match(name) else code.now.alike(name)
    beside = code.now.inside(posixpath.dirname(old))
    for path in namesakes:
        is_same_kind = path in beside or code.now.has_file(path) == ("." in name)
        is_kin = is_same_kind and role(path) in (role(old), "code")
        if is_kin and came_since(code, path, signal) and path not in note:
            return True
    if signal.broke_in and code.once(moved_definitions, old, signal.broke_in):
        return True
    said = _parts(_bare(name)) | _parts(claim.text.replace(signal.subject, " "))
    for path in (path for path in beside if came_since(code, path, signal) and _is_unlisted(path, note)):
        is_later = signal.broke_in is not None and not code.existed(path, signal.broke_in)
        for part in (_parts(_bare(name)) if is_later else said) & _parts(_bare(path)):
            if sum(part in _parts(_bare(other)) for other in beside) <= _MAX_SHARING:
                return True
    added = code.once(_files_added, signal.broke_in) if signal.broke_in else []
    return any(_are_alike(_bare(name), _bare(path)) and _is_unlisted(path, note) for path in added)


def _meant(code: Codebase, signal: Signal) -> str:
    """Where a path that never existed would be."""
    return signal.evidence[0].path.removeprefix(f"{code.repo.root}/") if signal.evidence else signal.subject


def _bare(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _is_unlisted(path: str, note: str) -> bool:
    """If the note already names what took the thing's place, nothing is lost with the old entry."""
    name = posixpath.basename(path)
    return find_word(note, name) < 0 if "." in name else not re.search(rf"(?<![\w-]){re.escape(name)}/", note)


def _files_added(code: Codebase, commit: str) -> list[str]:
    changes = differences(code.repo, parent_of(code, commit), commit)
    return [change.path for change in changes if change.old is None and change.path in code.repo.files]


def _task_lives_on(code: Codebase, name: str, signal: Signal) -> bool:
    """In another build file, under a longer or a like name, or as a sub-command."""
    wanted = set(parts_of(name))
    offered = {task for names in code.once(task_names, None).values() for task in names}
    if any(wanted <= set(parts_of(task)) for task in offered):
        return True
    if signal.broke_in:
        before, after = (
            code.once(task_names, at).values() for at in (parent_of(code, signal.broke_in), signal.broke_in)
        )
        brought = offered & set[str]().union(*after).difference(*before)
        if any(_parts(name) & _parts(task) for task in brought):
            return True
    is_program = posixpath.basename(signal.was_in or "") in ("pyproject.toml", "Cargo.toml")
    return is_program and any(_is_subcommand(code, part) for part in wanted)


def _is_subcommand(code: Codebase, word: str) -> bool:
    """In any group, in the singular or the plural, alone or as a part."""
    name = word.lstrip("-")
    declared = code.once(interface, name.removesuffix("s"), None).values()
    wanted = {stem(part) for part in parts_of(name)}
    return any(wanted <= set(map(stem, parts_of(entry.name))) for entries in declared for entry in entries)
