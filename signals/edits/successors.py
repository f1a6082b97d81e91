"""What took a dead thing's place, where the rule that found it dead does not say."""

import posixpath
import re
from collections import Counter
from functools import cached_property

from signals.anchors.names import parts_of
from signals.facts.listing import Listing
from signals.facts.reads import Reads
from signals.git import pickaxe
from signals.git.changes import differences, renames
from signals.git.command import git
from signals.git.snapshot import Snapshot
from signals.manifests.dependencies import canonical, dependencies, is_manifest
from signals.manifests.tasks import is_task_file, tasks
from signals.symbols.files import role
from signals.text.files import decode
from store.cache import Cache
from store.records import Signal

_COMMON_NAME = re.compile(
    r"(?i)(?:index|__init__|mod|readme|main|page|layout|route|claude|agents|package|makefile|dockerfile)\b|\."
)
_RENAMED_IN_PLACE = ("symbol-removed", "task-missing", "subcommand-missing", "literal-removed")
_MAX_TASK_FILES = 200


class Successors:
    """Any method may raise GitError."""

    def __init__(self, repo: Snapshot, cache: Cache) -> None:
        self._repo, self._cache = repo, cache
        self.files = Listing(repo.files, Reads())

    def of(self, signal: Signal, words: str) -> str | None:
        """`words` are the false ones, as the note spells them. A path is relative to the checkout."""
        if signal.rule in ("path-missing", "path-deleted"):
            return self._namesake(signal)
        if signal.rule == "task-missing" and (respelt := self._respelt_task(words)):
            return respelt
        if signal.broke_in is None:
            return None
        if signal.rule == "glob-empty":
            return self._pattern(words, signal.broke_in)
        if signal.rule == "dependency-removed":
            return self._package(words, signal.broke_in, signal.was_in or "")
        return self._name(words, signal.broke_in) if signal.rule in _RENAMED_IN_PLACE else None

    def lives_elsewhere(self, signal: Signal, words: str) -> bool:
        """Then what the note says of it may still be true, and only its place is wrong."""
        if signal.rule == "task-missing":
            return words in self._tasks
        if signal.rule == "path-missing":
            name = posixpath.basename(signal.subject.rstrip("/"))
            return not _COMMON_NAME.match(name) and bool(self._named(name, signal.subject))
        return False

    def _named(self, name: str, like: str) -> list[str]:
        return [path for path in self.files.ending(name) if role(path) in (role(like), "code")]

    def _namesake(self, signal: Signal) -> str | None:
        """The one file or folder of that name. If the old one was deleted, it must have come since."""
        old = (signal.was_in or signal.subject).strip("/")
        name, suffix = posixpath.basename(old), posixpath.splitext(old)[1]
        found = [] if _COMMON_NAME.match(name) else self._named(name, old)
        if not found and suffix:  # written anew in another language or format
            alike = (path for path in self.files.alike(old) if path in self.files.files)
            found = [
                path
                for path in alike
                if f"/{posixpath.splitext(path)[0]}".endswith("/" + old[: -len(suffix)])
            ]
        if len(found) != 1 or (found[0] in self.files.files) != bool(suffix):
            return None
        if signal.broke_in and git(self._repo.root, "ls-tree", f"{signal.broke_in}^", "--", found[0]):
            return None
        return found[0] if suffix else found[0] + "/"

    def _pattern(self, glob: str, commit: str) -> str | None:
        """The change that most of the matching files went through, made to the pattern."""
        moved = renames(self._repo, self._cache, commit)
        matched = [path for path in Listing(moved, Reads()).matching(glob) if path in moved]
        guesses = {guess for old in matched[:20] for guess in _changed_alike(glob, old, moved[old])}
        targets = Listing([moved[old] for old in matched], Reads())
        fitting = [
            g for g in guesses if len(targets.matching(g)) * 2 > len(matched) and self.files.matching(g)
        ]
        return min(
            fitting, key=lambda guess: (-len(targets.matching(guess)), -len(guess), guess), default=None
        )

    def _name(self, old: str, commit: str) -> str | None:
        """A name that the commit brought in, and put in the old one's place in otherwise equal lines."""
        key = f"{commit}:{old}"
        if (saved := self._cache.get("successors-1", key)) is None:
            saved = (self._swapped(old, commit) or "").encode()
            self._cache.put("successors-1", key, saved)
        return saved.decode() or None

    def _swapped(self, old: str, commit: str) -> str | None:
        votes = Counter[str]()
        paths: dict[str, str] = {}
        for hunk in pickaxe.edits(self._repo, old, f"{commit}^", commit, []):
            for new in _swaps(old, hunk.removed, hunk.added):
                votes[new] += 1
                paths.setdefault(new, hunk.path)
        if not votes:
            return None
        [(new, count)] = votes.most_common(1)
        is_related = not set(parts_of(old)).isdisjoint(parts_of(new))
        if count * 3 <= votes.total() * 2 or not (is_related or count > 2):
            return None
        search = ("-l", "-w", "-F", "-e", new, f"{commit}^", "--", paths[new])
        return None if git(self._repo.root, "grep", *search, ok=(0, 1)) else new

    def _package(self, written: str, commit: str, manifest: str) -> str | None:
        """One package that the same commit added, if it has a like name or took over the imports."""
        changes = differences(self._repo, f"{commit}^", commit)
        change = next((one for one in changes if one.path == manifest and is_manifest(manifest)), None)
        if change is None or change.old is None or change.new is None:
            return None
        blobs = self._repo.blobs([change.old, change.new])
        before, after = (
            dependencies(manifest, decode(blobs.get(blob, b"")).text).keys()
            for blob in (change.old, change.new)
        )
        old, added = canonical(written), after - before
        if old not in before:
            return None
        alike = [
            new
            for new in added
            if _shared(old, new) * 2 >= len(parts_of(old)) and not new.startswith("@types/")
        ]
        if len(alike) == 1 and len(before - after) == 1:
            return alike[0]
        imported = self._name(written, commit)
        return imported if imported and canonical(imported) in added else None

    def _respelt_task(self, name: str) -> str | None:
        """As `typecheck` for `type-check`."""
        alike = [task for task in self._tasks if _letters(task) == _letters(name)]
        return alike[0] if len(alike) == 1 and alike[0] != name else None

    @cached_property
    def _tasks(self) -> set[str]:
        paths = list(filter(is_task_file, self._repo.files))[:_MAX_TASK_FILES]
        files = self._repo.read_many(paths).items()
        return {
            name for path, data in files for listed in tasks(path, decode(data).text) for name in listed.names
        }


def _letters(name: str) -> str:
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
