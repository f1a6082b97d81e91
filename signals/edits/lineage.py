"""Where a dead path is now. Its contents or its place must show that: a name alone proves nothing."""

import posixpath
import re

from signals.anchors.names import is_compound
from signals.anchors.paths import tail_of
from signals.edits.likeness import bare, letters, share_kept
from signals.facts.codebase import Codebase
from signals.facts.names import homes_now
from signals.git.changes import renames
from signals.git.command import GitError
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.tokens import find_word
from signals.text.english import stem
from store.records import Claim, Signal

COMMON_NAME = re.compile(
    r"(?i)(?:index|__init__|mod|readme|main|page|layout|route|claude|agents|skill|package|makefile|dockerfile)"
    r"\b|\."
)
_MOST, _NEARLY_ALL = 0.5, 0.8  # of a file's text, or of a folder's files
_OVERLAP = 14 * 86_400  # seconds
_MAX_CANDIDATES = 10


def new_path(code: Codebase, signal: Signal, written: str | None) -> str | None:
    """Relative to the checkout; a folder ends in a slash. `written` is the commit that dates the claim."""
    old = meant(code, signal)
    if signal.broke_in is None:
        return _in_its_place(code, old, None) or _misplaced(code, old)
    if code.gone.has_file(old):
        return _moved_file(code, old, signal.broke_in, signal.replacement)
    return _moved_folder(code, old, parent_of(code, signal.broke_in), written, signal.replacement)


def parent_of(code: Codebase, commit: str) -> str:
    known = code.history.by_sha.get(commit)
    if known is None or not known.parents:
        raise GitError(f"This clone lacks the commit before {commit[:7]}.")
    return known.parents[0]


def meant(code: Codebase, signal: Signal) -> str:
    """Where the dead path was, or would be. The rule may have looked below the note's folder in vain."""
    if signal.was_in:
        return signal.was_in
    path = signal.evidence[0].path.removeprefix(f"{code.repo.root}/") if signal.evidence else ""
    if not path or path in code.now:  # the evidence is a namesake
        return tail_of(signal.subject)
    endings = (path.split("/", start)[-1] for start in range(path.count("/")))
    return next((ending for ending in endings if code.now.has_folder(posixpath.dirname(ending))), path)


def files_of(code: Codebase, old: str, before: str, written: str | None) -> list[str]:
    """What a dead path held at its end, or when the claim was written: a folder may be emptied in steps."""
    commits = {before, written or before}
    return [file for file in code.gone.below(old) if any(code.existed(file, at) for at in commits)]


def _only(paths: list[str]) -> str | None:
    return paths[0] if len(paths) == 1 else None


def _moved_file(code: Codebase, old: str, commit: str, followed: str | None) -> str | None:
    """`followed` is where git's renames lead, or the folder that the commit made of the file."""
    if followed == posixpath.splitext(old)[0] + "/":
        return followed
    before = parent_of(code, commit)
    package = _in_its_place(code, old, before)
    if followed and package and followed.startswith(package) and len(code.now.below(package[:-1])) > 2:
        return package  # git follows only the largest of its parts
    candidates = [followed] if followed else _possible_copies(code, old, commit)
    moved = [new for new in candidates if _has_its_text(code, old, new, before)]
    if not moved and followed and _title(followed) == _title(old) and _renames_lead(code, old, followed):
        return followed
    return _only(moved) or package


def renamed_in(code: Codebase, commit: str) -> dict[str, str]:
    return renames(code.repo, code.cache, commit)


def _renames_lead(code: Codebase, old: str, new: str) -> bool:
    """Whether git itself saw each step. The rules also guess by a file's name."""
    path = old
    for _ in range(_MAX_CANDIDATES):
        if not code.gone.has_file(path):
            break
        path = code.once(renamed_in, code.changes(path)[-1].commit.sha).get(path, "")
    return path == new


def _possible_copies(code: Codebase, old: str, commit: str) -> list[str]:
    """Git sees no rename if a file is copied to its new place some commits before it is deleted."""
    homes = (home for home, _ in new_homes(code, [old], parent_of(code, commit)))
    found = dict.fromkeys([*code.now.ending(posixpath.basename(old)), *homes])
    kin = [path for path in found if code.now.has_file(path) and role(path) == role(old)]
    return [path for path in kin if _came_as_it_went(code, path, old)][:_MAX_CANDIDATES]


def _came_as_it_went(code: Codebase, new: str, old: str) -> bool:
    """A copy that stood beside the old file for long has a job of its own."""
    came, had = code.history.changes(new), code.history.changes(old)
    if (
        not came
        or not had
        or code.history.position[came[0].commit.sha] <= code.history.position[had[0].commit.sha]
    ):
        return False
    return came[0].commit.time > had[-1].commit.time - _OVERLAP


def new_homes(code: Codebase, files: list[str], before: str) -> list[tuple[str, str]]:
    """The files that now define the chief names of these deleted ones, each with such a name."""
    sources = [file for file in files if extension(file) in SOURCE_EXTENSIONS][:_MAX_CANDIDATES]
    defined = [one for file in sources for one in code.definitions(file, before) if one.end_line > one.line]
    public = [one for one in defined if not one.owner and is_compound(one.name) and one.name[0] != "_"]
    names = [one.name for one in sorted(public, key=lambda one: one.line - one.end_line)][:_MAX_CANDIDATES]
    code.words.expect(names)
    return [(home.path, name) for name in names for home in homes_now(code, name)]


def _has_its_text(code: Codebase, old: str, new: str, before: str) -> bool:
    """Git calls it a rename if half is kept. Under another name, that may be a split or a merger."""
    if role(new) == "other":  # no lines to compare
        return code.blob(new) == code.blob(old, before)
    arrivals = [change.commit.sha for change in code.changes(new) if change.status == "A"][-1:]
    text, versions = code.text(old, before), (code.text(new, at) for at in (None, *arrivals))
    if _title(new) == _title(old):
        return any(share_kept(text, version) >= _MOST for version in versions)
    return share_kept(text, code.text(new)) >= _MOST and any(
        share_kept(text, version) >= _NEARLY_ALL and share_kept(version, text) >= _MOST
        for version in versions
    )


def _title(path: str) -> str:
    """A file such as `index.ts` goes by the name of its folder."""
    folder, name = posixpath.split(path)
    return letters(posixpath.basename(folder) if COMMON_NAME.match(name) else bare(name))


def _moved_folder(
    code: Codebase, old: str, before: str, written: str | None, followed: str | None
) -> str | None:
    """The one folder that got its files. Under another name, it must be new and have got nearly all."""
    name = posixpath.basename(old)
    inner = {file.removeprefix(old) for file in files_of(code, old, before, written)}
    last = {file.removeprefix(old) for file in files_of(code, old, before, None)}
    new = followed.rstrip("/") if followed else None

    def got(folder: str) -> set[str]:
        return {file for file in inner if _came_as_it_went(code, folder + file, old + file)}

    shares = {folder: got(folder) for folder in (*code.now.ending(name), *filter(None, [new]))}
    new = new or _only([folder for folder, files in shares.items() if len(files) > 1])
    if new is None or not code.now.has_folder(new) or any(files - shares[new] for files in shares.values()):
        return None
    if posixpath.basename(new) == name:
        is_whole = len(shares[new]) > _MOST * len(inner) or (followed and shares[new] >= last)
    else:
        is_whole = len(shares[new]) >= _NEARLY_ALL * len(inner) and not code.existed(new, before)
    return new + "/" if is_whole else None


def _in_its_place(code: Codebase, old: str, before: str | None) -> str | None:
    """A newcomer beside it, of its name: with other punctuation or another extension, or as a folder."""
    suffix = extension(old)

    def is_of_its_kind(path: str) -> bool:
        if posixpath.basename(path).startswith(".") != posixpath.basename(old).startswith("."):
            return False
        if code.now.has_folder(path):
            return not extension(path)
        is_source = extension(path) in SOURCE_EXTENSIONS
        return bool(suffix) and role(path) == role(old) and is_source == (suffix in SOURCE_EXTENSIONS)

    beside = code.now.inside(posixpath.dirname(old))
    new = _only(
        [path for path in beside if letters(bare(path)) == letters(bare(old)) and is_of_its_kind(path)]
    )
    if new is None or new == old or (before and code.existed(new, before)):
        return None
    return new + "/" * code.now.has_folder(new)


def _misplaced(code: Codebase, old: str) -> str | None:
    """A path that never existed: the one file of its name, if the note has nearly the right folders."""
    folder, name = posixpath.split(old)
    new = _only(code.now.ending(name))
    if not folder or new is None or not code.now.has_file(new) or COMMON_NAME.match(name):
        return None
    said, real = ([stem(part) for part in path.split("/")[:-1]] for path in (old, new))
    return new if said[-1:] == real[-1:] or set(said) <= set(real) else None


def has_the_names(code: Codebase, claim: Claim, signal: Signal, new: str) -> bool:
    """Each name of the claim that the old file had is in the new one, and has not left it for another."""
    if extension(new) not in SOURCE_EXTENSIONS:
        return True
    old = signal.was_in if signal.broke_in else None
    before = parent_of(code, signal.broke_in) if signal.broke_in else None
    for name in {mention.value for mention in code.neighbours.reading(claim).of_kind("symbol")}:
        was_there = old is None or find_word(code.text(old, before), name) >= 0
        if find_word(code.text(new), name) < 0 and (was_there or not code.holders(name)):
            return False
        if old and was_there and not code.definitions(new, None, name):
            is_elsewhere = _title(new) != _title(old) and homes_now(code, name)
            if is_elsewhere or code.definitions(old, before, name):
                return False
    return True
