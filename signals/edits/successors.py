"""What took a dead thing's place: what the rule that found it dead says, or else what history shows."""

import posixpath
import re
from collections import Counter
from difflib import SequenceMatcher

from signals.anchors.names import is_compound, parts_of
from signals.anchors.paths import tail_of
from signals.edits.likeness import bare
from signals.facts.builds import task_lists
from signals.facts.codebase import Codebase
from signals.facts.listing import Listing
from signals.facts.names import homes_now
from signals.facts.programs import interface
from signals.facts.reads import Reads
from signals.git import pickaxe
from signals.git.changes import renames
from signals.git.command import GitError
from signals.manifests.dependencies import canonical, dependencies, is_manifest
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.tokens import find_word
from store.records import Signal

COMMON_NAME = re.compile(
    r"(?i)(?:index|__init__|mod|readme|main|page|layout|route|claude|agents|package|makefile|dockerfile)\b|\."
)
_RENAMED_IN_PLACE = ("subcommand-missing", "literal-removed")
_MAX_DEFINITIONS = 8  # of one deleted file that are followed
_SLIP = 0.92  # the share of letters that a misspelt name has in common with the real one


def successor(code: Codebase, signal: Signal, words: str) -> str | None:
    """`words` are the false ones, as the note spells them. A path is relative to the checkout."""
    if signal.rule == "task-missing":
        return _task(code, signal, words)
    if signal.rule == "symbol-removed":
        return _symbol(code, signal, words)
    if signal.replacement:
        is_unclear = _is_scattered(code, signal) or _is_merged(code, signal)
        return None if is_unclear else _package_for(code, signal) or signal.replacement
    if signal.rule in ("path-missing", "path-deleted"):
        ways = (_namesake, _near_spelling, _referred_to, _heir)
        return next(filter(None, (way(code, signal) for way in ways)), None)
    if signal.rule == "subcommand-missing" and (other_number := _in_other_number(code, words)):
        return other_number
    if signal.broke_in is None:
        return None
    if signal.rule == "glob-empty":
        return _pattern(code, words, signal.broke_in)
    if signal.rule == "dependency-removed":
        return _package(code, words, signal.broke_in, signal.was_in or "")
    return code.once(_name, words, signal.broke_in) if signal.rule in _RENAMED_IN_PLACE else None


def _symbol(code: Codebase, signal: Signal, old: str) -> str | None:
    """A definition is succeeded by one of its kind. A library's name or a local one proves nothing."""
    if signal.broke_in is None or signal.was_in is None:
        return None
    new = signal.replacement or code.once(_name, old, signal.broke_in)
    if new is None or not code.holders(new):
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


def renamed_in(code: Codebase, commit: str) -> dict[str, str]:
    return renames(code.repo, code.cache, commit)


def _package_for(code: Codebase, signal: Signal) -> str | None:
    """A module that became a package: git follows only the largest of its parts."""
    folder, new = posixpath.splitext(signal.was_in or "")[0] + "/", signal.replacement or ""
    is_in_it = signal.rule == "path-renamed" and posixpath.dirname(new) + "/" == folder
    has_parts = is_in_it and len(code.now.inside(folder[:-1])) > 2
    return folder if has_parts and came_since(code, folder[:-1], signal) else None


def _is_scattered(code: Codebase, signal: Signal) -> bool:
    """A folder whose like now stands in several places has no one successor."""
    is_folder = signal.rule == "path-renamed" and (signal.replacement or "").endswith("/")
    ending = "/".join((signal.was_in or "").split("/")[-2:])
    return is_folder and "/" in ending and len(code.now.ending(ending)) > 1


def _is_merged(code: Codebase, signal: Signal) -> bool:
    """A folder whose files went into an older one of another name, which has a job of its own."""
    new = signal.replacement or ""
    if "*" in new:
        return _is_wider(new, signal.subject)
    if signal.rule != "path-renamed" or not new.endswith("/") or bare(new[:-1]) == bare(signal.was_in or ""):
        return False
    return not came_since(code, new[:-1], signal)


def _is_wider(new: str, glob: str) -> bool:
    return new.endswith("/**") and glob.startswith(new[:-2])


def _task(code: Codebase, signal: Signal, old: str) -> str | None:
    """A public name that differs only in punctuation, or a new one for the same commands."""
    new = _respelt_task(code, signal, old) or _renamed_task(code, signal, old)
    return None if new is None or new.startswith("_") else new


def parent_of(code: Codebase, commit: str) -> str:
    known = code.history.by_sha.get(commit)
    if known is None or not known.parents:
        raise GitError(f"This clone lacks the commit before {commit[:7]}.")
    return known.parents[0]


def came_since(code: Codebase, path: str, signal: Signal) -> bool:
    """What stood beside the dead thing all along is not what became of it."""
    return signal.broke_in is None or not code.existed(path, parent_of(code, signal.broke_in))


def meant(code: Codebase, signal: Signal) -> str:
    """Where the dead path was, or would be. The rule may have looked below the note's folder in vain."""
    if signal.was_in:
        return signal.was_in
    path = signal.evidence[0].path.removeprefix(f"{code.repo.root}/") if signal.evidence else ""
    if not path or path in code.now:  # the evidence is a namesake
        return tail_of(signal.subject)
    endings = (path.split("/", start)[-1] for start in range(path.count("/")))
    return next((ending for ending in endings if code.now.has_folder(posixpath.dirname(ending))), path)


def _near_spelling(code: Codebase, signal: Signal) -> str | None:
    """Beside it, with other punctuation. A path that never existed may also be a letter off."""
    old = meant(code, signal)

    def is_alike(path: str) -> bool:
        one, other = (letters(bare(each)) for each in (old, path))
        is_slip = signal.was_in is None and _is_a_letter_off(one, other)
        has_same_figures = re.findall(r"\d+", one) == re.findall(r"\d+", other)
        return extension(path) == extension(old) and has_same_figures and (one == other or is_slip)

    found = [path for path in code.now.inside(posixpath.dirname(old)) if is_alike(path) and path != old]
    if len(found) != 1 or not came_since(code, found[0], signal):
        return None
    return found[0] + "/" * code.now.has_folder(found[0])


def _is_a_letter_off(one: str, other: str) -> bool:
    """Two letters can make the opposite, as in `uninstall`."""
    matcher = SequenceMatcher(None, one, other)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    return max(len(one), len(other)) - shared <= 1 and matcher.ratio() >= _SLIP


def _referred_to(code: Codebase, signal: Signal) -> str | None:
    """The file that the deleting commit put in the old one's place wherever that was named."""
    name = posixpath.basename(signal.was_in or "")
    if signal.broke_in is None or "." not in name or COMMON_NAME.match(name):
        return None
    new = code.once(_name, name, signal.broke_in)
    if new is None or extension(new) != extension(name):
        return None
    if set(parts_of(bare(name))).isdisjoint(parts_of(bare(new))):
        return None  # a step may have been swapped for one that does something else
    found = code.now.ending(new)
    return found[0] if len(found) == 1 else None


def _namesake(code: Codebase, signal: Signal) -> str | None:
    """In its place with another extension, or as a folder; else the one file or folder of that name."""
    old = meant(code, signal)
    name, suffix = posixpath.basename(old), posixpath.splitext(old)[1]
    kin = [path for path in code.now.alike(name) if role(path) in (role(old), "code")]
    found = [path for path in kin if posixpath.basename(path) == name and not COMMON_NAME.match(name)]
    if any(code.now.has_file(path) != bool(suffix) for path in found):
        return None
    if len(parts_of(bare(name))) < 2 and extension(old) in SOURCE_EXTENSIONS:
        found = [path for path in found if _is_on_the_way(old, path)]  # one word may name many things
    if suffix and len(found) != 1 and "/" in old:
        found = code.now.ending("/".join(old.split("/")[-2:])) or found
    if suffix and not found and (signal.was_in or "/" in old):
        is_source = extension(old) in SOURCE_EXTENSIONS
        in_place = (
            path
            for path in kin
            if re.search(rf"(?:^|/){re.escape(old.removesuffix(suffix))}(?:\.[^/]*)?$", path)
        )
        found = [
            p for p in in_place if code.now.has_folder(p) or (extension(p) in SOURCE_EXTENSIONS) == is_source
        ]
    if len(found) != 1 or not came_since(code, found[0], signal):
        return None
    if not code.now.has_folder(found[0]):
        return found[0]
    is_sure = _has_its_files(code, found[0], old) if signal.was_in else len(parts_of(name)) > 1
    return found[0] + "/" if suffix or is_sure else None


def _has_its_files(code: Codebase, folder: str, old: str) -> bool:
    before, now = ({bare(file) for file in files} for files in (code.gone.below(old), code.now.below(folder)))
    return len(before & now) * 2 > len(before)


def _is_on_the_way(one: str, other: str) -> bool:
    """Whether one path is the other with some folders left out."""
    shorter, longer = sorted((set(one.split("/")), set(other.split("/"))), key=len)
    return shorter <= longer


def _heir(code: Codebase, signal: Signal) -> str | None:
    """The new file that defines most of what a deleted one did."""
    if not (signal.was_in and signal.broke_in):
        return None
    homes = code.once(moved_definitions, signal.was_in, signal.broke_in)
    defined = _own_names(code, signal.was_in, signal.broke_in)
    most = [path for path, count in homes.items() if count * 2 > len(defined)]
    if len(most) != 1 or extension(most[0]) != extension(signal.was_in):
        return None
    is_copy_for_tests = "test" in most[0].lower() and "test" not in signal.was_in.lower()
    return most[0] if _is_younger(code, most[0], signal.was_in) and not is_copy_for_tests else None


def moved_definitions(code: Codebase, path: str, commit: str) -> Counter[str]:
    """For each file that has since come to define names of a file that `commit` deleted: how many."""
    names, before = _own_names(code, path, commit), parent_of(code, commit)
    code.words.expect(names)
    homes = {
        (home.path, name) for name in names for home in homes_now(code, name) if not home.definition.owner
    }
    return Counter(
        home
        for home, name in homes
        if role(home) == role(path)
        if _is_younger(code, home, path) or not code.definitions(home, before, name)
    )


def _is_younger(code: Codebase, path: str, other: str) -> bool:
    """Code is often copied to its new place some commits before the old file is deleted."""
    first, second = (code.changes(each)[:1] for each in (path, other))
    return bool(first and second) and first[0].commit.sha in code.history.after(second[0].commit.sha)


def _own_names(code: Codebase, path: str, commit: str) -> list[str]:
    if extension(path) not in SOURCE_EXTENSIONS:
        return []
    defined = code.definitions(path, parent_of(code, commit))
    public = [one for one in defined if not one.owner and is_compound(one.name) and one.name[0] != "_"]
    largest = sorted(public, key=lambda one: one.line - one.end_line)
    return list(dict.fromkeys(one.name for one in largest if one.end_line > one.line))[:_MAX_DEFINITIONS]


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
    """A name that the commit brought in, and put in the old one's place in otherwise equal lines."""
    key = f"{commit}:{old}"
    if (saved := code.cache.get("successors-2", key)) is None:
        saved = (_swapped(code, old, commit) or "").encode()
        code.cache.put("successors-2", key, saved)
    return saved.decode() or None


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
    if count * 3 <= votes.total() * 2 or not (_shared(old, new) or count > 2):
        return None
    return new if find_word(code.text(paths[new], before), new) < 0 else None


def _package(code: Codebase, written: str, commit: str, manifest: str) -> str | None:
    """One package that the same commit added, if it has a like name or took over the imports."""
    if not is_manifest(manifest):
        return None
    before, after = (
        code.parsed(dependencies, manifest, at).keys() for at in (parent_of(code, commit), commit)
    )
    old, added = canonical(written), {new for new in after - before if not new.startswith("@types/")}
    if old not in before:
        return None
    alike = [new for new in added if _shared(old, new) * 2 > len(parts_of(old))]
    if len(alike) == 1 and len(before - after) == 1:
        return alike[0]
    imported = code.once(_name, written, commit)
    return imported if imported and canonical(imported) in added else None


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


def _in_other_number(code: Codebase, word: str) -> str | None:
    """As `tool` for `tools`."""
    other = word.removesuffix("s") if word.endswith("s") else word + "s"
    declared = code.once(interface, other.lstrip("-"), None).values()
    return other if any(entry.name == other for entries in declared for entry in entries) else None


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _shared(one: str, other: str) -> int:
    return len(set(parts_of(one)) & set(parts_of(other)))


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
