"""Whether a dead name's thing may live on, under another name or in another place.

Then what the note says of it may still be true, so it is not removed. A trace is enough for that.
"""

import posixpath
import re

from signals.anchors.names import parts_of
from signals.edits.likeness import bare, like_names, like_paths, likeness, telling_parts
from signals.edits.successors import (
    COMMON_NAME,
    came_since,
    letters,
    meant,
    moved_definitions,
    parent_of,
    task_names,
)
from signals.facts.codebase import Codebase
from signals.facts.programs import interface
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.tokens import find_word
from signals.text.english import stem
from store.records import Claim, Signal

_MAX_SHARING = 2  # a word that more names of a folder share says nothing about any of them
_MAX_ALIKE = 40  # names or paths whose age is looked up
_LIKE_NAME, _LIKE_PATH = 0.4, 0.65


def may_live_on(code: Codebase, claim: Claim, signal: Signal, words: str, section: str) -> bool:
    if signal.rule in ("path-missing", "path-deleted", "module-removed"):
        return _path_lives_on(code, claim, signal, section)
    if signal.rule == "glob-empty":
        return True  # a pattern names a kind of file, and the kind outlives any spelling
    if signal.rule == "task-missing":
        return _task_lives_on(code, posixpath.basename(words), signal, section)
    if signal.rule == "subcommand-missing":
        return True  # programs declare them in too many ways to be sure
    if signal.rule in ("symbol-removed", "symbol-missing", "literal-removed"):
        return _name_lives_on(code, words, signal, section)
    return False


def _name_lives_on(code: Codebase, name: str, signal: Signal, section: str) -> bool:
    """A like name that the section lacks has come since. If the name never existed, any like one counts."""
    homes = like_names(code, name, _LIKE_NAME)
    alike = [other for other in homes if find_word(section, other) < 0]
    if signal.broke_in is None or len(alike) > _MAX_ALIKE:
        return bool(alike)
    before = parent_of(code, signal.broke_in)
    return any(find_word(code.text(homes[other], before), other) < 0 for other in alike)


def _path_lives_on(code: Codebase, claim: Claim, signal: Signal, section: str) -> bool:
    old = meant(code, signal)
    name = posixpath.basename(old)
    namesakes = [] if COMMON_NAME.match(name) else code.now.alike(name)
    beside = code.now.inside(posixpath.dirname(old))
    for path in namesakes:
        is_same_kind = path in beside or code.now.has_file(path) == ("." in name)
        is_kin = is_same_kind and role(path) in (role(old), "code")
        is_copy = posixpath.basename(path) == name and code.now.has_file(path)  # it may have been made early
        if is_kin and (is_copy or came_since(code, path, signal)) and path not in section:
            return True
    if signal.broke_in and code.once(moved_definitions, old, signal.broke_in):
        return True
    if signal.broke_in and _was_replaced(code, old, signal.broke_in, section):
        return True
    if signal.broke_in and _was_taken_in(code, old, signal.broke_in, section):
        return True
    said = telling_parts(bare(name)) | telling_parts(claim.text.replace(signal.subject, " "))
    for path in (path for path in beside if came_since(code, path, signal) and _is_unlisted(path, section)):
        is_later = signal.broke_in is not None and not code.existed(path, signal.broke_in)
        for part in (telling_parts(bare(name)) if is_later else said) & telling_parts(bare(path)):
            if sum(part in telling_parts(bare(other)) for other in beside) <= _MAX_SHARING:
                return True
    alike = (path for path in like_paths(code, old, _LIKE_PATH)[:_MAX_ALIKE] if role(path) == role(old))
    return any(
        _is_unlisted(path, section) and came_since(code, path, signal) and _is_near(code, path, old, signal)
        for path in alike
    )


def _was_replaced(code: Codebase, old: str, commit: str, section: str) -> bool:
    """The commit that deleted code brought other code beside it, which the section does not name."""
    before = parent_of(code, commit)
    kinds = {extension(file) for file in code.gone.below(old) if role(file) == "code"} & SOURCE_EXTENSIONS
    for path in code.now.inside(posixpath.dirname(old)) if kinds else ():
        is_like = any(extension(file) in kinds for file in code.now.below(path))
        if (
            is_like
            and _is_unlisted(path, section)
            and code.existed(path, commit)
            and not code.existed(path, before)
        ):
            return True
    return False


def _was_taken_in(code: Codebase, old: str, commit: str, section: str) -> bool:
    """By a file that the section does not name: its twin beside it, or a like one that the commit changed."""
    for path in like_paths(code, old, _LIKE_PATH)[:_MAX_ALIKE]:
        if extension(path) != extension(old) or not _is_unlisted(path, section):
            continue
        is_twin = posixpath.dirname(path) == posixpath.dirname(old) and likeness(bare(path), bare(old)) == 1
        if is_twin or any(change.commit.sha == commit for change in code.changes(path)):
            return True
    return False


def _is_near(code: Codebase, path: str, old: str, signal: Signal) -> bool:
    """Below the dead path's folder, or brought by the commit that took it."""
    is_below = path.startswith(posixpath.dirname(old) + "/")
    return is_below or (signal.broke_in is not None and code.existed(path, signal.broke_in))


def _is_unlisted(path: str, section: str) -> bool:
    """If the section already names what took the thing's place, nothing is lost with the old entry."""
    name = posixpath.basename(path)
    return (
        find_word(section, name) < 0
        if "." in name
        else not re.search(rf"(?<![\w-]){re.escape(name)}/", section)
    )


def _task_lives_on(code: Codebase, name: str, signal: Signal, section: str) -> bool:
    """In another build file, under a longer, a like or a brand-new name, or as a sub-command."""
    wanted = set(parts_of(name))
    offered = {task for names in code.once(task_names, None).values() for task in names}
    if any(wanted <= set(parts_of(task)) for task in offered):
        return True
    for file, tasks in code.once(task_names, None).items():  # as `test` in web/ for `test:web`
        folder = set(parts_of(posixpath.dirname(file)))
        if wanted & folder and any(wanted - folder <= set(parts_of(task)) for task in tasks):
            return True
    last = parts_of(name)[-1:]
    if not signal.broke_in and any(parts_of(task)[-1:] == last for task in offered):
        return True  # a name that never existed may be a slip for this one
    if signal.broke_in:
        before, after = (
            code.once(task_names, at).values() for at in (parent_of(code, signal.broke_in), signal.broke_in)
        )
        brought = offered & set[str]().union(*after).difference(*before)
        if any(telling_parts(name) & telling_parts(task) for task in brought):
            return True
        known = {letters(task) for tasks in before for task in tasks}
        beside = brought & code.once(task_names, None).get(signal.was_in or "", set())
        if any(letters(task) not in known and find_word(section, task) < 0 for task in beside):
            return True
    is_program = posixpath.basename(signal.was_in or "") in ("pyproject.toml", "Cargo.toml")
    return is_program and any(_is_subcommand(code, part) for part in wanted)


def _is_subcommand(code: Codebase, word: str) -> bool:
    """In any group, in the singular or the plural, alone or as a part."""
    name = word.lstrip("-")
    declared = code.once(interface, name.removesuffix("s"), None).values()
    wanted = {stem(part) for part in parts_of(name)}
    return any(wanted <= set(map(stem, parts_of(entry.name))) for entries in declared for entry in entries)
