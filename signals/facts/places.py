"""What each path of a claim refers to, and whether that is still there."""

import posixpath
from typing import Literal

from msgspec import Struct

from signals.anchors.mention import Mention
from signals.anchors.paths import has_extension, is_placeholder, tail_of
from signals.facts.bases import context_bases, join, own_bases
from signals.facts.claim import ClaimFacts
from signals.facts.listing import Listing
from signals.facts.moves import last_removal, successor
from signals.git.history import Commit
from signals.symbols.files import PROSE_EXTENSIONS, SOURCE_EXTENSIONS, extension, is_product_source
from signals.text.spelling import as_in, composed

# untracked: on the disk only. gone: a commit held it. missing: none did. outside: beyond the repository.
State = Literal["present", "untracked", "gone", "missing", "outside", "pattern", "unknown"]

_SYSTEM_FOLDERS = ("app", "bin", "dev", "etc", "home", "mnt", "opt", "run", "srv", "tmp", "usr", "var")
_COMPILED = {"js": ("ts", "tsx"), "mjs": ("mts",), "cjs": ("cts",), "jsx": ("tsx",)}
_MAX_FILES = 100  # of a deleted folder, that are looked at
_AUTHORED = SOURCE_EXTENSIONS | PROSE_EXTENSIONS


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
    found = [_place(facts, mention) for mention in _readings(facts)]
    for place in found:
        facts.checked |= place.state in ("present", "untracked", "gone")
        if place.state == "present":
            facts.code.is_being_edited(*place.paths)  # then the claim waits for the commit
    return found


def loosely(listing: Listing, tail: str) -> list[str]:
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


def _readings(facts: ClaimFacts) -> list[Mention]:
    """Words with spaces between them are one path if the repository ever had it, and else several."""
    mentions = facts.reading.of_kind("path")
    for whole in facts.reading.spaced_paths:
        tail = tail_of(whole.value)
        if facts.code.now.ending(tail) or facts.code.gone.ending(tail):
            mentions = [whole, *(m for m in mentions if not whole.start <= m.start < whole.end)]
    return sorted(mentions, key=lambda mention: mention.start)


def _place(facts: ClaimFacts, mention: Mention) -> Place:
    written = _written_path(facts, mention)
    if written.startswith(("~", "$")):
        return Place(mention, "outside", written)
    tail = posixpath.normpath(written).strip("/")
    if "*" in tail:
        return Place(mention, "pattern", tail)
    if not tail.strip("./"):
        return Place(mention, "unknown", tail)
    joined = dict.fromkeys(join(base, tail) for base in _bases(facts, mention))
    exact = [facts.code.spelling(path) for path in joined if not path.startswith("..")]
    if not exact:
        return Place(mention, "outside", written)
    if here := [path for path in exact if path in facts.code.now]:
        return Place(mention, "present", as_in(here[0], tail), (here[0],), is_exact=True)
    return _search(facts, mention, tail, exact)


def _search(facts: ClaimFacts, mention: Mention, tail: str, exact: list[str]) -> Place:
    """For a path that is not where the note puts it."""
    code, loose = facts.code, tail.rpartition("../")[2]
    was = _last_removed(facts, mention, tail, [path for path in exact if path in code.gone], is_exact=True)
    was = was or _last_removed(facts, mention, tail, _former(code.gone, loose), is_exact=False)
    elsewhere = loosely(code.now, loose)
    if elsewhere and not (was and _is_meant(facts, was, elsewhere)):
        return Place(mention, "present", as_in(elsewhere[0], tail), tuple(elsewhere))
    is_on_disk = any(_is_on_disk(facts, path) for path in exact[:4]) and not _is_emptied_package(facts, was)
    if code.has_uncommitted(Listing.ending, loose) or is_on_disk:
        return Place(mention, "untracked", tail)
    if opaque := [top for top in code.repo.submodules | code.repo.symlinks if _passes(tail, exact, top)]:
        facts.unknown.append(f"{tail} lies in {min(opaque)}, which is a submodule or a link")
        return Place(mention, "unknown", tail)
    first = tail.partition("/")[0]
    may_be_outside = not was or (first in _SYSTEM_FOLDERS and first not in code.now)
    if may_be_outside and mention.value.startswith("/") and not _starts_at_top(facts, tail):
        return Place(mention, "outside", mention.value)
    if was:
        return was
    if code.history.complete:
        return Place(mention, "missing", tail, tuple(exact))
    if mention.form != "prose" or has_extension(tail):
        facts.unknown.append(f"{tail} is not there, and this clone lacks the history to say if it was")
    return Place(mention, "unknown", tail)


def _former(gone: Listing, tail: str) -> list[str]:
    """A loose match may excuse, but not accuse: only the extension may have been left out."""
    if has_extension(tail):
        return gone.ending(tail)
    spelt = [path for path in loosely(gone, tail) if composed(tail) in composed(path)]
    return gone.ending(tail) or [path for path in spelt if extension(path) in _AUTHORED]


def _starts_at_top(facts: ClaimFacts, tail: str) -> bool:
    """Whether a leading slash means the repository, and not a machine's own `/var` or `/app`."""
    parts = tail.split("/")
    top = "/".join(parts[: 2 if parts[0] in _SYSTEM_FOLDERS else 1])
    return facts.code.spelling(top) in facts.code.now


def _is_on_disk(facts: ClaimFacts, path: str) -> bool:
    """A checkout that stands on another commit has that commit's files, which do not count here."""
    code = facts.code
    return facts.on_disk(code.repo.root / path) and (code.repo.ref == "HEAD" or path in code.ignores)


def _is_emptied_package(facts: ClaimFacts, was: Place | None) -> bool:
    """When git deletes a folder of source files, an ignored `__pycache__` keeps it on the disk."""
    code = facts.code
    if was is None or not code.gone.has_folder(was.path):
        return False
    files = code.gone.below(was.path)[:_MAX_FILES]
    return any(map(is_product_source, files)) and not any(file in code.ignores for file in files)


def _written_path(facts: ClaimFacts, mention: Mention) -> str:
    value = mention.value
    for top in (str(facts.code.repo.root), facts.claim_set.project.root):
        start = "/".join(value.split("/")[: top.count("/") + 1])
        if composed(start) == composed(top):
            value = value.removeprefix(start + "/")
    if mention.form == "entry":
        value = _in_tree(facts, value.lstrip("/"))
    if has_extension(value) or "@/" in value:
        return value.removeprefix("@/").removeprefix("@")
    return value


def _in_tree(facts: ClaimFacts, entry: str) -> str:
    """With the folders above it. The first may only stand for the project, even if a folder has its name."""
    code = facts.code
    parent = facts.claim.context[-1].removeprefix("./").removeprefix(f"{code.repo.root}/").lstrip("/")
    if parent.startswith(("~", "$")):
        return parent + entry
    top, _, rest = parent.partition("/")
    if is_placeholder(top) and not _is_known(facts, rest.partition("/")[0] or entry.strip("/")):
        return parent + entry  # some other project's tree
    if not top:
        return entry
    child = (rest + entry).partition("/")[0]
    bases = facts.once(own_bases)
    is_top_real = any(join(base, top) in code.now for base in bases)
    is_there = any(join(base, rest + entry) in code.now for base in bases)
    if is_there and not is_top_real and not code.now.ending((parent + entry).rstrip("/")):
        return rest + entry
    for path in ((parent + entry).rstrip("/"), f"{top}/{child}"):
        if code.now.ending(path) or code.gone.ending(path):
            return parent + entry
        inner = path.partition("/")[2]
        if any(_is_known(facts, join(base, inner)) for base in bases):
            return rest + entry
    return parent + entry if code.now.ending(top) or code.gone.ending(top) else rest + entry


def _is_known(facts: ClaimFacts, path: str) -> bool:
    return path in facts.code.now or path in facts.code.ignores


def _bases(facts: ClaimFacts, mention: Mention) -> list[str]:
    own = facts.once(own_bases)
    if mention.form == "link":
        return [posixpath.dirname(facts.note_path or ""), *own]
    itself = "/" + mention.value.strip("./")
    return [*(base for base in facts.once(context_bases) if not f"/{base}".endswith(itself)), *own]


def _last_removed(
    facts: ClaimFacts, mention: Mention, tail: str, paths: list[str], is_exact: bool
) -> Place | None:
    removal = last_removal(facts.code, paths[:20])
    if removal is None:
        return None
    path, commit = removal
    return Place(mention, "gone", as_in(path, tail), (path,), commit, is_exact)


def _is_meant(facts: ClaimFacts, was: Place, elsewhere: list[str]) -> bool:
    """Whether the note meant the place that is gone, although a path with the same ending lives on."""
    assert was.removed_in is not None
    code, written = facts.code, facts.written(was.mention).sha
    if not code.existed(was.path, written):
        return False
    if not was.is_exact:
        return _was_split(facts, was, elsewhere)
    named = [folder for folder in facts.once(context_bases) if folder != was.path]
    near = {posixpath.dirname(was.path)}
    if "/" not in was.tail:
        base = was.path.removesuffix(was.tail).rstrip("/")
        if was.mention.form not in ("link", "entry") and base not in named:
            return False
        near = {*near, *named} - {""}
    return not any(path.startswith(folder + "/") for path in elsewhere for folder in near)


def _was_split(facts: ClaimFacts, was: Place, elsewhere: list[str]) -> bool:
    """A file that became a folder: it had no namesake, or it is listed with the files that lay beside it."""
    assert was.removed_in is not None
    code, claim, written = facts.code, facts.claim, facts.written(was.mention).sha
    if not has_extension(was.tail):
        return False
    if code.once(successor, was.path, was.removed_in) != posixpath.splitext(was.path)[0]:
        return False
    if not any(code.existed(path, written) for path in elsewhere):
        return True
    listed = [other for other in facts.neighbours.of_note(claim.file or "") if other.context == claim.context]
    named = {m.value for other in listed[:20] for m in facts.neighbours.reading(other).of_kind("path")}

    def count_beside(path: str) -> int:
        return sum(join(posixpath.dirname(path), name) in code.now for name in named - {was.mention.value})

    return count_beside(was.path) > max(map(count_beside, elsewhere))


def _passes(tail: str, exact: list[str], top: str) -> bool:
    tail, exact, top = composed(tail), list(map(composed, exact)), composed(top)
    return any(path.startswith(top + "/") for path in exact) or tail.startswith(posixpath.basename(top) + "/")
