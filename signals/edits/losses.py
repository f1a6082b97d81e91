"""Whether history shows that a thing is gone for good. Only then may what a note says of it go too.

The proof is the same for every kind of thing: the commit that took it brought nothing that could do its
job, and nothing like it has come since. What the claim's section names does not count: the note has it.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from signals.anchors.commands import tasks_in
from signals.anchors.extract import read_claim
from signals.anchors.names import parts_of
from signals.edits.likeness import bare, letters, like_paths, likeness, share_kept, telling_parts
from signals.edits.lineage import COMMON_NAME, files_of, meant, new_homes, parent_of, renamed_in
from signals.edits.successors import task_names
from signals.facts.builds import requirements
from signals.facts.codebase import Codebase
from signals.git.changes import Difference, differences
from signals.symbols.files import SOURCE_EXTENSIONS, extension, is_test, role
from store.records import Claim, Signal

_LIKE = 0.65  # of two names
_SLIP = 0.75  # of their letters
_TAKEN_IN = 0.25  # of a file's text
_MAX_COMMITS = 6  # that emptied a folder
_MAX_NEWCOMERS = 10  # among more, one may have taken the job under any name
_MAX_READ = 40  # files


@dataclass(frozen=True)
class _Loss:
    code: Codebase
    commit: str
    before: str  # its parent
    start: str  # that parent or the claim's own commit, whichever is older
    section: Sequence[Claim]


def is_gone_for_good(
    code: Codebase, signal: Signal, words: str, section: Sequence[Claim], written: str | None
) -> bool:
    """`written` is the commit that dates the claim."""
    if signal.broke_in is None or signal.was_in is None:
        return signal.rule == "path-missing" and _is_like_nothing(code, meant(code, signal), section)
    before = parent_of(code, signal.broke_in)
    start = written if written and signal.broke_in in code.history.after(written) else before
    loss = _Loss(code, signal.broke_in, before, start, section)
    match signal.rule:
        case "path-deleted" | "module-removed":
            return _path_is_gone(loss, signal.was_in)
        case "task-missing":
            return _task_is_gone(loss, posixpath.basename(words), signal.was_in)
        case "symbol-removed":  # on its own, a name is too easily replaced
            return code.gone.has_file(signal.was_in) and _path_is_gone(loss, signal.was_in)
        case "dependency-removed":
            return code.once(requirements, loss.commit).keys() <= code.once(requirements, start).keys()
    return False


def _is_like_nothing(code: Codebase, path: str, section: Sequence[Claim]) -> bool:
    """A path that never existed, and that cannot be a slip for one that does."""
    beside = {bare(other): other for other in code.now.inside(posixpath.dirname(path))}
    slips = [beside[name] for name in get_close_matches(bare(path), beside, cutoff=_SLIP)]
    alike = [*slips, *like_paths(code, path, _LIKE)]
    return not code.now.alike(path) and all(_is_listed(other, path, section) for other in alike)


def _path_is_gone(loss: _Loss, old: str) -> bool:
    code = loss.code
    files = files_of(code, old, loss.before, loss.start)
    commits = {code.history.changes(file)[-1].commit.sha for file in files}
    if not files or len(commits) > _MAX_COMMITS:
        return False
    kinds = set(map(_kind, files))
    changes = [
        one for commit in sorted(commits) for one in _changes(code, commit) if _kind(one.path) in kinds
    ]
    added = [one.path for one in changes if one.old is None and not _is_listed(one.path, old, loss.section)]
    if added:  # another file that only moved is no newcomer
        renames = (pair for commit in commits for pair in code.once(renamed_in, commit).items())
        moved = {new for source, new in renames if not f"{source}/".startswith(f"{old}/")}
        added = [path for path in added if path not in moved]
    if len(added) > _MAX_NEWCOMERS or any(_is_near(path, old) for path in added):
        return False
    changed = [one.path for one in changes if code.now.has_file(one.path)]
    alike = [path for path in _named_like(code, old) if not _is_listed(path, old, loss.section)]
    alike = [path for path in alike if not kinds.isdisjoint(map(_kind, code.now.below(path)))]
    if any(path in changed or _may_have_replaced(loss, path, old) for path in alike[:_MAX_READ]):
        return False
    others = [*added, *alike, *sorted(changed, key=lambda path: -len(posixpath.commonprefix([path, old])))]
    return not _is_taken_in(loss, files, [path for path in others if code.now.has_file(path)][:_MAX_READ])


def _changes(code: Codebase, commit: str) -> list[Difference]:
    """The files that the commit added or changed."""
    return [one for one in differences(code.repo, parent_of(code, commit), commit) if one.new]


def _kind(path: str) -> tuple[str, bool]:
    """Code may be succeeded by code in any language, and a document by any other."""
    if extension(path) in SOURCE_EXTENSIONS:
        return "source", is_test(path)
    return "prose" if role(path) == "prose" else extension(path), False


def _is_listed(path: str, dead: str, section: Sequence[Claim]) -> bool:
    """If the two have one name, it takes the folder to tell which is meant."""
    name = posixpath.basename(path)
    needs_folder = COMMON_NAME.match(name) or name == posixpath.basename(dead)
    words = "/".join(path.split("/")[-2:]) if needs_folder else name
    if f"/{dead}".endswith(f"/{words}"):
        return False
    end = r"(?![\w-]|\.\w)" if "." in name else "/"
    pattern = re.compile(rf"(?<![\w-]){re.escape(words)}{end}")
    return any(pattern.search(claim.text) for claim in section)


def _is_near(path: str, old: str) -> bool:
    """By its place, or by a word of its name or folders."""
    folder = posixpath.dirname(old)
    is_below = path.startswith(folder + "/") if folder else "/" not in path
    return is_below or not telling_parts(bare(old)).isdisjoint(telling_parts(path))


def _named_like(code: Codebase, old: str) -> list[str]:
    name = posixpath.dirname(old) if COMMON_NAME.match(posixpath.basename(old)) else old
    return list(dict.fromkeys([*code.now.alike(name), *like_paths(code, name, _LIKE)])) if name else []


def _may_have_replaced(loss: _Loss, path: str, old: str) -> bool:
    """A file's namesake; one beside it with all the words of its name; a like newcomer."""
    if loss.code.gone.has_file(old) and bare(path) == bare(old):
        return True
    folder = posixpath.dirname(old)
    if posixpath.dirname(path) == folder and telling_parts(bare(old)) <= telling_parts(bare(path)):
        return True
    is_twin = bare(path).lower() == bare(old).lower() or likeness(bare(path), bare(old)) == 1
    return (is_twin or path.startswith(folder + "/")) and not loss.code.existed(path, loss.start)


def _is_taken_in(loss: _Loss, files: list[str], others: list[str]) -> bool:
    """Whether one of the `others` has much of their text, or any file has come to define their names."""
    code = loss.code
    last = [file for file in files if role(file) != "other" and code.existed(file, loss.before)][:_MAX_READ]
    code.preload(last, loss.before)
    code.preload(others)
    text = "\n".join(code.text(file, loss.before) for file in last)
    if any(share_kept(text, code.text(path)) > _TAKEN_IN for path in others if role(path) != "other"):
        return True
    homes = new_homes(code, last, loss.before)
    return any(not is_test(home) and not code.definitions(home, loss.start, name) for home, name in homes)


def _task_is_gone(loss: _Loss, name: str, file: str) -> bool:
    if posixpath.basename(file) in ("pyproject.toml", "Cargo.toml"):
        return False  # a program may have become a sub-command, and a feature the default
    start, before, after, now = (_tasks(loss.code, at) for at in (loss.start, loss.before, loss.commit, None))
    newcomers = [
        *(task for _, task in after - before),
        *(task for _, task in now - start if likeness(name, task)),
    ]
    known = {letters(task) for _, task in before}  # it may only be spelt in another way
    unnamed = {task for task in newcomers if letters(task) not in known} - _named_tasks(loss.section)
    return not unnamed and not _is_offered(name, now)


def _tasks(code: Codebase, commit: str | None) -> set[tuple[str, str]]:
    """Each with its build file."""
    return {(path, task) for path, tasks in code.once(task_names, commit).items() for task in tasks}


def _is_offered(name: str, tasks: set[tuple[str, str]]) -> bool:
    """In any build file, also under a longer name, or as `test` in web/ for `test:web`."""
    wanted = set(parts_of(name))
    return any(wanted <= set(parts_of(f"{posixpath.dirname(path)}/{task}")) for path, task in tasks)


def _named_tasks(section: Sequence[Claim]) -> set[str]:
    commands = (command for claim in section for command in read_claim(claim).commands)
    return {task.name for command in commands for task in tasks_in(command)}
