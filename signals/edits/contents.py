"""Whether the file in a dead one's place is still what the note says of it."""

import posixpath
import re
from collections.abc import Sequence

from signals.anchors.extract import read_claim
from signals.edits.likeness import bare
from signals.edits.successors import COMMON_NAME, came_since, parent_of
from signals.facts.codebase import Codebase
from signals.git.changes import differences
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.tokens import find_word
from store.records import Claim, Signal

_MIN_LINE = 20  # characters; shorter lines are in every file
_MAX_OTHERS = 60  # files that are read
_SPLIT = 0.1  # of a file's lines, that are now in other new files


def carries_on(code: Codebase, claim: Claim, signal: Signal, new: str) -> bool:
    """Git calls it a rename if half of a file is kept. A claim may be about the other half."""
    if not (signal.was_in and signal.broke_in and code.now.has_file(new)):
        return True
    old = code.text(signal.was_in, parent_of(code, signal.broke_in))
    keeps_name = _title(new) == _title(signal.was_in)
    if not old.strip():  # all empty files are alike
        return keeps_name
    if signal.replacement and not keeps_name and _is_another(_lines(old), _lines(code.text(new))):
        return False
    return role(new) == "other" or (
        _has_the_names(code, claim, signal, new) and not _was_split(code, signal, old, new)
    )


def strands_others(code: Codebase, fix: str, old: str, mended: Sequence[str]) -> bool:
    """Whether the corrected claim still puts something that is not there in the folder that was left."""
    folder = posixpath.dirname(old)
    paths = re.findall(rf"(?<![\w/.-]){re.escape(folder)}/[\w./-]*\w(?![\w/.-]*[*<{{])", fix)
    return bool(folder) and any(path not in mended and not code.now.ending(path) for path in paths)


def _is_another(old: set[str], new: set[str]) -> bool:
    """Most of the old lines are gone, or they are a small part of a larger whole."""
    kept = len(old & new)
    return kept * 2 < len(old) or kept * 3 < len(new)


def _title(path: str) -> str:
    """A file such as `index.ts` goes by the name of its folder."""
    folder, name = posixpath.split(path)
    is_common = COMMON_NAME.match(name) or name == "SKILL.md"
    return posixpath.basename(folder) if is_common else bare(name)


def _has_the_names(code: Codebase, claim: Claim, signal: Signal, new: str) -> bool:
    """Each name of the claim is used and defined in the new file if it was so in the old one."""
    assert signal.was_in is not None
    assert signal.broke_in is not None
    if extension(new) not in SOURCE_EXTENSIONS:
        return True
    old, before = signal.was_in, parent_of(code, signal.broke_in)
    for name in {mention.value for mention in read_claim(claim).of_kind("symbol")}:
        is_lacking = find_word(code.text(new), name) < 0
        if is_lacking and (find_word(code.text(old, before), name) >= 0 or not code.holders(name)):
            return False
        if code.definitions(old, before, name) and not code.definitions(new, None, name):
            return False
    return True


def _was_split(code: Codebase, signal: Signal, old: str, new: str) -> bool:
    lines = _lines(old)
    lost = lines - _lines(code.text(new))
    if len(lost) <= _SPLIT * len(lines):
        return False
    others = _newcomers(code, signal, new)
    code.preload(others)
    elsewhere = set[str]().union(*(lost & _lines(code.text(path)) for path in others))
    return len(elsewhere) > _SPLIT * len(lines)


def _newcomers(code: Codebase, signal: Signal, new: str) -> list[str]:
    """Files of its type that the breaking commit added, or that have since come near it. Nearest first."""
    assert signal.broke_in is not None
    changes = differences(code.repo, parent_of(code, signal.broke_in), signal.broke_in)
    added = {change.path for change in changes if change.old is None and change.path in code.repo.files}
    paths = (added | set(code.now.below(posixpath.dirname(new)))) - {new}
    nearest = sorted(
        (path for path in paths if extension(path) == extension(new)),
        key=lambda path: (-len(posixpath.commonprefix([path, new])), path),
    )
    return [path for path in nearest[:_MAX_OTHERS] if path in added or came_since(code, path, signal)]


def _lines(text: str) -> set[str]:
    return {line for line in map(str.strip, text.split("\n")) if len(line) >= _MIN_LINE}
