"""What each path of a claim refers to, and whether that is still there."""

import posixpath
from typing import Literal

from msgspec import Struct

from signals import watches
from signals.anchors.mention import Mention
from signals.anchors.paths import has_extension
from signals.facts.bases import context_bases, join, own_bases
from signals.facts.claim import ClaimFacts
from signals.facts.listing import Listing
from signals.facts.moves import last_removal
from signals.git.history import Commit
from signals.symbols.files import PROSE_EXTENSIONS, SOURCE_EXTENSIONS, extension
from signals.text.spelling import as_in, composed

# untracked: on the disk only. gone: a commit held it. missing: none did. outside: beyond the repository.
State = Literal["present", "untracked", "gone", "missing", "outside", "pattern", "unknown"]

_SYSTEM_FOLDERS = ("app", "bin", "dev", "etc", "home", "mnt", "opt", "run", "srv", "tmp", "usr", "var")
_COMPILED = {"js": ("ts", "tsx"), "mjs": ("mts",), "cjs": ("cts",), "jsx": ("tsx",)}


class Place(Struct, frozen=True):
    mention: Mention
    state: State
    tail: str  # the path as written, tidied; for a tree entry, with the folders above it
    paths: tuple[str, ...] = ()  # what it is, was, or would be
    removed_in: Commit | None = None
    is_exact: bool = False  # found from a folder that the note gives, not merely by how it ends

    @property
    def path(self) -> str:
        return self.paths[0]


def places(facts: ClaimFacts) -> list[Place]:
    found = [_place(facts, mention) for mention in facts.reading.of_kind("path")]
    for place in found:
        facts.checked |= place.state in ("present", "untracked", "gone")
        if place.state == "present" and any(path in facts.code.uncommitted for path in place.paths):
            facts.wait()
    return found


def _place(facts: ClaimFacts, mention: Mention) -> Place:
    written = _written_path(facts, mention)
    if written.startswith(("~", "$")):
        return Place(mention, "outside", written)
    tail = posixpath.normpath(written).strip("/")
    if "*" in tail:
        return Place(mention, "pattern", tail)
    if not tail.strip("./"):
        return Place(mention, "unknown", tail)
    facts.watch(watches.name_key(tail))
    bases = _bases(facts, mention)
    joined = dict.fromkeys(join(base, tail) for base in bases)
    exact = [facts.code.spelling(path) for path in joined if not path.startswith("..")]
    if not exact:
        return Place(mention, "outside", written)
    if here := [path for path in exact if path in facts.code.now]:
        return Place(mention, "present", as_in(here[0], tail), (here[0],), is_exact=True)
    return _search(facts, mention, tail, exact)


def _search(facts: ClaimFacts, mention: Mention, tail: str, exact: list[str]) -> Place:
    """For a path that is not where the note puts it."""
    code, loose = facts.code, tail.rpartition("../")[2]
    elsewhere = _loosely(code.now, loose)
    was = _last_removed(facts, mention, tail, [path for path in exact if path in code.gone], is_exact=True)
    if elsewhere and not (was and _has_moved_away(facts, was, elsewhere)):
        return Place(mention, "present", as_in(elsewhere[0], tail), tuple(elsewhere))
    if any(_is_on_disk(facts, path) for path in exact[:4]) or code.dirty.ending(loose):
        if code.dirty.ending(loose):
            facts.wait()
        return Place(mention, "untracked", tail)
    if opaque := [top for top in code.repo.submodules | code.repo.symlinks if _passes(tail, exact, top)]:
        facts.unknown.append(f"{tail} lies in {min(opaque)}, which is a submodule or a link")
        return Place(mention, "unknown", tail)
    olds = [
        path for path in _loosely(code.gone, loose) if composed(loose).rpartition(".")[0] in composed(path)
    ]
    olds = [
        path
        for path in olds
        if composed(path).endswith(composed(loose)) or extension(path) in SOURCE_EXTENSIONS | PROSE_EXTENSIONS
    ]
    if was := was or _last_removed(facts, mention, tail, olds, is_exact=False):
        return was
    if mention.value.startswith("/") and not _starts_at_top(facts, tail):
        return Place(mention, "outside", mention.value)
    if not code.history.complete:
        if mention.form != "prose" or has_extension(tail):
            facts.unknown.append(f"{tail} is not there, and this clone lacks the history to say if it was")
        return Place(mention, "unknown", tail)
    return Place(mention, "missing", tail, tuple(exact))


def _starts_at_top(facts: ClaimFacts, tail: str) -> bool:
    """Whether a leading slash means the repository, and not a machine's own `/var` or `/app`."""
    parts = tail.split("/")
    top = "/".join(parts[: 2 if parts[0] in _SYSTEM_FOLDERS else 1])
    return facts.code.spelling(top) in facts.code.now


def _is_on_disk(facts: ClaimFacts, path: str) -> bool:
    """A checkout that stands on another commit has that commit's files, which do not count here."""
    code = facts.code
    return facts.on_disk(code.repo.root / path) and (code.repo.ref == "HEAD" or path in code.ignores)


def _written_path(facts: ClaimFacts, mention: Mention) -> str:
    root = str(facts.code.repo.root)
    value = mention.value
    for top in (root, facts.claim_set.project.root):
        start = "/".join(value.split("/")[: top.count("/") + 1])
        if composed(start) == composed(top):
            value = value.removeprefix(start + "/")
    if mention.form == "entry":
        entry = value.lstrip("/")
        value = _tree_parent(facts, entry) + entry
    return value.removeprefix("@/").removeprefix("@") if has_extension(value) or "@/" in value else value


def _tree_parent(facts: ClaimFacts, entry: str) -> str:
    """The folders above a tree entry, without a first one that only stands for the project itself."""
    parent = facts.claim.context[-1].removeprefix("./").removeprefix(f"{facts.code.repo.root}/")
    if parent.startswith(("~", "$")):
        return parent
    top, _, rest = parent.lstrip("/").partition("/")
    code, child = facts.code, (rest or entry).partition("/")[0]
    if not (code.now.ending(top) or code.gone.ending(top)):
        return rest
    if rest and top in code.repo.root.name and f"{top}/{child}" not in code.now:
        return rest
    # A Java or Python package deep in the tree often has the project's name.
    is_namesake = top not in code.now and (child in code.now or child in code.ignores)
    return rest if is_namesake and not code.gone.ending(f"{top}/{child}") else parent.lstrip("/")


def _bases(facts: ClaimFacts, mention: Mention) -> list[str]:
    own = facts.once(own_bases)
    if mention.form == "link":
        return [posixpath.dirname(facts.note_path or ""), *own]
    named = [
        base for base in facts.once(context_bases) if not f"/{base}".endswith("/" + mention.value.strip("./"))
    ]
    return [*named, *own]


def _loosely(listing: Listing, tail: str) -> list[str]:
    """What a reader finds: letter case aside, with the extension left out, or as an import spells it."""
    if found := listing.ending(tail):
        return found
    wanted, suffix = "/" + composed(tail).lower(), extension(tail)
    endings = [wanted, *(f"{wanted.rpartition('.')[0]}.{source}" for source in _COMPILED.get(suffix, ()))]
    found = []
    for path in listing.alike(tail):
        spelt = "/" + composed(path).lower()
        # This also finds the template or the encrypted twin of a file, such as `.env.example`.
        is_module = suffix not in SOURCE_EXTENSIONS and spelt.rpartition(".")[0].endswith(wanted)
        if is_module or spelt.endswith(tuple(endings)):
            found.append(path)
    return found


def _last_removed(
    facts: ClaimFacts, mention: Mention, tail: str, paths: list[str], is_exact: bool
) -> Place | None:
    removal = last_removal(facts.code, paths[:20])
    if removal is None:
        return None
    path, commit = removal
    return Place(mention, "gone", as_in(path, tail), (path,), commit, is_exact)


def _has_moved_away(facts: ClaimFacts, was: Place, elsewhere: list[str]) -> bool:
    """Whether the note meant the place that is gone, although a path with the same ending lives on."""
    assert was.removed_in is not None
    if not facts.is_later(was.removed_in, was.mention):
        return False
    base = was.path.removesuffix(was.tail).rstrip("/")
    named = [folder for folder in facts.once(context_bases) if folder != was.path]
    is_placed = "/" in was.tail or was.mention.form in ("link", "entry") or base in named
    folders = (
        {posixpath.dirname(was.path)} if "/" in was.tail else {*named, posixpath.dirname(was.path)} - {""}
    )
    is_near = any(path.startswith(folder + "/") for path in elsewhere for folder in folders)
    return is_placed and not is_near and was.path in facts.code.files_at(facts.written(was.mention).sha)


def _passes(tail: str, exact: list[str], top: str) -> bool:
    tail, exact, top = composed(tail), list(map(composed, exact)), composed(top)
    return any(path.startswith(top + "/") for path in exact) or tail.startswith(posixpath.basename(top) + "/")
