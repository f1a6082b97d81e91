"""What took a dead thing's place, where history proves it."""

import posixpath
import re
from collections import Counter

from signals.anchors.names import parts_of
from signals.anchors.paths import tail_of
from signals.edits.likeness import letters
from signals.edits.lineage import new_path, parent_of, renamed_in
from signals.facts.builds import task_lists
from signals.facts.codebase import Codebase
from signals.facts.listing import Listing
from signals.facts.reads import Reads
from signals.facts.usage import is_in_product
from signals.git import pickaxe
from signals.symbols.tokens import find_word
from store.records import Signal


def successor(code: Codebase, signal: Signal, words: str, written: str | None) -> str | None:
    """`words` are the false ones, as the note spells them. A path is relative to the checkout."""
    new = signal.replacement
    match signal.rule:
        case "path-renamed" | "path-deleted" | "path-missing":
            return new_path(code, signal, written)
        case "task-missing":
            return _task(code, signal, words)
        case "symbol-removed":
            return _symbol(code, signal, words)
        case "literal-removed" if signal.broke_in:
            return _name(code, words, signal.broke_in)
        case "glob-empty" if signal.broke_in:
            return _pattern(code, words, signal.broke_in)
        case "pattern-dead" if new and _is_wider(new, signal.subject):
            return None
        case "import-dead" if new and signal.evidence and not _is_the_import(code, signal):
            return None
    return new


def _is_the_import(code: Codebase, signal: Signal) -> bool:
    """It gives the file's path, from another folder or in another case. A name alone is not enough."""
    tail, target = tail_of(signal.subject), signal.evidence[0].path.removeprefix(f"{code.repo.root}/")
    files = (file for file in code.now.alike(target) if file.lower() == target.lower())
    return any("/" in tail or "/" not in file for file in files)


def _symbol(code: Codebase, signal: Signal, old: str) -> str | None:
    """A definition is succeeded by one of its kind. A library's name or a local one proves nothing."""
    if signal.broke_in is None or signal.was_in is None:
        return None
    new = signal.replacement or _name(code, old, signal.broke_in)
    if new is None or not is_in_product(code, new):
        return None
    if old.isupper():  # a constant or a variable of the environment
        return new
    before = parent_of(code, signal.broke_in)
    kinds = {one.kind for one in code.definitions(signal.was_in, before, old) if one.name == old}
    if not kinds:
        is_key = re.search(rf"[\"']{re.escape(old)}[\"']", code.text(signal.was_in, before))
        return new if is_key else None
    homes = (signal.was_in, code.once(renamed_in, signal.broke_in).get(signal.was_in, signal.was_in))
    now = (one for home in homes for one in code.definitions(home, signal.broke_in, new))
    return new if any(one.name == new and one.kind in kinds for one in now) else None


def _is_wider(new: str, glob: str) -> bool:
    return new.endswith("/**") and glob.startswith(new[:-2])


def _task(code: Codebase, signal: Signal, old: str) -> str | None:
    """A public name that differs only in punctuation, or a new one for the same commands."""
    new = _respelt_task(code, signal, old) or _renamed_task(code, signal, old)
    return None if new is None or new.startswith("_") else new


def _pattern(code: Codebase, glob: str, commit: str) -> str | None:
    """The change that most of the matching files went through, made to the pattern."""
    moved = code.once(renamed_in, commit)
    matched = [path for path in Listing(moved, Reads()).matching(glob) if path in moved]
    guesses = {guess for old in matched[:20] for guess in _changed_alike(glob, old, moved[old])}
    targets = Listing([moved[old] for old in matched], Reads())
    fitting = [
        g
        for g in guesses
        if not _is_wider(g, glob) and len(targets.matching(g)) * 2 > len(matched) and code.now.matching(g)
    ]
    return min(fitting, key=lambda guess: (-len(targets.matching(guess)), -len(guess), guess), default=None)


def _name(code: Codebase, old: str, commit: str) -> str | None:
    """A like name that the commit brought in and put in the old one's place, and that is still in use."""
    key = f"{commit}:{old}"
    if (saved := code.cache.get("successors-3", key)) is None:
        saved = (_swapped(code, old, commit) or "").encode()
        code.cache.put("successors-3", key, saved)
    return saved.decode() if saved and is_in_product(code, saved.decode()) else None


def _swapped(code: Codebase, old: str, commit: str) -> str | None:
    votes, before = Counter[str](), parent_of(code, commit)
    paths: dict[str, str] = {}
    for hunk in pickaxe.edits(code.repo, old, before, commit, []):
        for new in _swaps(old, hunk.removed, hunk.added):
            votes[new] += 1
            paths.setdefault(new, hunk.path)
    if not votes:
        return None
    [(new, count)] = votes.most_common(1)
    if count * 3 <= votes.total() * 2 or set(parts_of(old)).isdisjoint(parts_of(new)):
        return None
    return new if find_word(code.text(paths[new], before), new) < 0 else None


def task_names(code: Codebase, commit: str | None) -> dict[str, set[str]]:
    """By build file."""
    names: dict[str, set[str]] = {}
    for files in code.once(task_lists, commit).values():
        for path, listed in files.items():
            names.setdefault(path, set()).update(listed.names)
    return names


def _renamed_task(code: Codebase, signal: Signal, old: str) -> str | None:
    if signal.broke_in is None or signal.was_in is None:
        return None
    file, parent = signal.was_in, parent_of(code, signal.broke_in)
    commits = (parent, signal.broke_in, None)
    before, after, now = (code.once(task_names, at).get(file, set()) for at in commits)
    recipe = _recipe(code.text(file, parent), old)
    if not recipe:
        return signal.replacement if signal.replacement not in before else None
    same = [new for new in (after & now) - before if _recipe(code.text(file, signal.broke_in), new) == recipe]
    return same[0] if len(same) == 1 else None


def _recipe(text: str, task: str) -> list[str]:
    """The lines under a task's name. Where a task takes one line, the rule has compared those."""
    head = rf'([ \t]*)(?:@|\[tasks\."?)?{re.escape(task)}(?:(?: [^:\n]*)?:.*|"?\])'
    found = re.search(rf"(?m)^{head}\n((?:(?:\1[ \t]+\S|\w+ = ).*\n?)*)", text)
    lines = found[2].splitlines() if found else []
    return [line for line in lines if not re.search(r"echo|^\s*desc", line)]


def task_folder(code: Codebase, signal: Signal, task: str) -> str | None:
    """The one folder whose build file has taken the task over from that at the top."""
    if signal.rule != "task-missing" or signal.broke_in is None:
        return None
    homes = [file for file, names in code.once(task_names, None).items() if task in names]
    if len(homes) != 1 or posixpath.basename(homes[0]) != signal.was_in:
        return None
    had_it = task in code.once(task_names, parent_of(code, signal.broke_in)).get(homes[0], ())
    return None if had_it else posixpath.dirname(homes[0])


def _respelt_task(code: Codebase, signal: Signal, name: str) -> str | None:
    """As `typecheck` for `type-check`, in the same build file."""
    file = signal.evidence[0].path.removeprefix(f"{code.repo.root}/") if signal.evidence else ""
    alike = [task for task in code.once(task_names, None).get(file, ()) if letters(task) == letters(name)]
    return alike[0] if len(alike) == 1 and alike[0] != name else None


def _swaps(old: str, removed: list[str], added: list[str]) -> list[str]:
    name = r"[\w.:@/-]+" if re.search(r"\W", old) else r"[\w-]+"
    found: list[str] = []
    for line in removed:
        first, *rest = map(re.escape, re.split(rf"(?<!\w){re.escape(old)}(?!\w)", line.strip()))
        if rest and re.search(r"\w\w", first + "".join(rest)):  # a bare name on its line matches any other
            pattern = re.compile(rf"{first}({name})" + r"(?:\1)".join(rest))
            matches = {match[1] for other in added if (match := pattern.fullmatch(other.strip()))}
            found += matches if len(matches) == 1 else ()
    return found


def _changed_alike(glob: str, old: str, new: str) -> list[str]:
    """The pattern with a change of the file's name, of its folder, or of both."""
    folder, _, name = glob.rpartition("/")
    changed = []
    for part, split in ((folder, posixpath.dirname), (name, posixpath.basename)):
        before, after = (re.findall(r"[^\W_]+|.", split(path)) for path in (old, new))
        head = len(posixpath.commonprefix([before, after]))
        tail = len(posixpath.commonprefix([before[head:][::-1], after[head:][::-1]]))
        if before != after and head + tail == len(before):  # something was put in: take a neighbour along
            head, tail = (max(head - 2, 0), tail) if head else (head, max(tail - 2, 0))
        gone, came = ("".join(words[head : len(words) - tail]) for words in (before, after))
        changed.append(part.replace(gone, came) if gone and part.count(gone) == 1 else part)
    return [guess for guess in {posixpath.join(*changed)} if guess != glob]
