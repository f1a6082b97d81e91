"""Files and folders: by path, by pattern, or by the bare name of a module."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from signals.anchors.mention import Mention
from signals.anchors.names import is_compound
from signals.anchors.paths import has_extension, is_placeholder, tail_of
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.listing import Listing
from signals.facts.moves import is_comparable, last_removal, successor
from signals.facts.names import names
from signals.facts.places import Place, places
from signals.facts.runtime import is_ignored, is_made_at_run_time, is_tool_state
from signals.facts.usage import is_in_product
from signals.git.history import MAX_COMMITS, Commit
from signals.notes.locations import ON_REQUEST
from signals.rules.observe import cite, observed, proof_of_loss
from signals.symbols.files import (
    DATA_EXTENSIONS,
    PROSE_EXTENSIONS,
    SOURCE_EXTENSIONS,
    extension,
    is_product_source,
    role,
)
from store.records import Proof, Signal

_RECENT = 30 * 86_400  # seconds
_MAX_MATCHES = 40


def check_paths(facts: ClaimFacts) -> Iterator[Signal]:
    for place in facts.once(places):
        if place.removed_in:
            yield from _gone(facts, place, place.removed_in)
        elif place.state == "missing":
            yield from _missing(facts, place)
        elif place.state == "pattern":
            yield from _unmatched(facts, place.mention, place.tail)


def _gone(facts: ClaimFacts, place: Place, commit: Commit) -> Iterator[Signal]:
    code, mention, old = facts.code, place.mention, place.path
    if _is_coincidence(facts, place):
        return
    new = code.once(successor, old, commit)
    if not new and is_ignored(code, place):
        return
    if new and _moved_with_its_folder(facts, place, new, commit):
        return
    proof = _proof_of_going(facts, place, commit, is_moved=new is not None)
    if new:
        is_split = code.gone.has_file(old) and not code.now.has_file(new)
        verb = f"was split into {new}/" if is_split else f"was renamed to {new}"
        message, evidence = f"{old} {verb} in {cite(commit)}.", [code.evidence(new)]
        new += "/" * code.now.has_folder(new)
        yield observed("path-renamed", proof, mention, message, commit, evidence, old, new)
        return
    message = f"{old} was deleted in {cite(commit)}."
    if not is_comparable(code, commit):
        message = f"{old} was deleted or moved in {cite(commit)}."
        facts.unknown.append(f"This clone lacks the contents to say whether {old} was moved")
    evidence = [code.evidence(old, text=f"deleted in {commit.short}")]
    yield observed("path-deleted", proof, mention, message, commit, evidence, was_in=old)


def _moved_with_its_folder(facts: ClaimFacts, place: Place, new: str, commit: Commit) -> bool:
    """A heading or a tree gives the folder, and all of it moved. Only the line that names it is wrong."""
    written = f"/{tail_of(place.mention.value)}"
    folder = place.path.removesuffix(written)
    if folder == place.path or folder in facts.code.now or not new.endswith(written):
        return False
    named = facts.code.once(_paths_of_note, facts.claim.file or "")
    is_named = any(folder.split("/", depth)[-1] in named for depth in range(folder.count("/") + 1))
    return is_named and facts.code.once(successor, folder, commit) == new.removesuffix(written)


def _paths_of_note(code: Codebase, file: str) -> set[str]:
    """Those that are plainly stated, and so get an alert of their own. The `app` of `cd app` gets none."""
    readings = map(code.neighbours.reading, code.neighbours.of_note(file))
    paths = ((reading, mention) for reading in readings for mention in reading.of_kind("path"))
    return {tail_of(mention.value) for reading, mention in paths if not reading.stance(mention)}


def _proof_of_going(facts: ClaimFacts, place: Place, commit: Commit, is_moved: bool) -> Proof:
    code, mention = facts.code, place.mention
    if not is_moved and is_tool_state(code.gone.below(place.path)):
        return "unseen"
    held = facts.held_until(commit, mention)
    may_mean_another = not is_moved and _may_mean_another(facts, place)
    if may_mean_another or is_ignored(code, place) or not _is_unmistakable(facts, place, held):
        is_set_apart = mention.form != "prose" or facts.opens_entry(mention.start)
        return proof_of_loss(held and is_set_apart, is_sure=False)
    if held:
        return "broke"
    if _is_to_be_used(facts, place) or (is_moved and mention.form == "span"):
        return "contradicted"
    return "predates"


def _may_mean_another(facts: ClaimFacts, place: Place) -> bool:
    """A path with the same ending lives on, or a package's note gives a bare name from outside it."""
    if "/" not in place.tail:
        return not place.is_exact and not facts.covers(place.path)
    return place.mention.form == "span" and bool(facts.code.now.ending(place.tail))


def _is_to_be_used(facts: ClaimFacts, place: Place) -> bool:
    """A link is there to be followed and a command to be run, so neither tells history."""
    mention = place.mention
    if mention.form == "link" or facts.reading.runs(mention):
        return True
    return facts.claim.kind == "command" and _holds_source(facts.code.gone.below(place.path))


def _is_coincidence(facts: ClaimFacts, place: Place) -> bool:
    """The words happen to spell an old path, and are a route, a folder or an attribute."""
    mention = place.mention
    if mention.form == "module":
        return is_in_product(facts.code, mention.value.replace("/", "."))
    if mention.value.endswith("/"):
        return facts.code.gone.has_file(place.path)
    if has_extension(place.tail) or not mention.value.startswith("/"):
        return False
    return not place.is_exact or "/" not in place.tail


def _is_unmistakable(facts: ClaimFacts, place: Place, held: bool) -> bool:
    mention, is_bare = place.mention, "/" not in place.tail
    if is_made_at_run_time(facts, place):
        return False
    if facts.file_kind in ON_REQUEST and _held_no_code(facts, place):
        return False  # a command writes its results there, and git keeps no empty folder
    if place.path.startswith(".") and _held_no_code(facts, place):
        return False  # a tool writes there
    is_in_running_text = mention.form == "prose" and not facts.opens_entry(mention.start)
    if is_bare and is_in_running_text and extension(place.tail) in DATA_EXTENSIONS:
        return False  # a kind of file, such as yarn.lock
    if _is_given_to_an_option(facts, mention) and extension(place.tail) in DATA_EXTENSIONS:
        return False  # the reader gives a file of their own there
    if place.is_exact and mention.form not in ("snippet", "module"):
        return True
    if mention.form == "link":
        return True
    if mention.form == "entry":
        return not is_bare or has_extension(place.tail)
    if not held:
        return extension(place.tail) in SOURCE_EXTENSIONS and _is_recent(facts, place)
    if mention.form in ("snippet", "module"):
        return not is_bare and not mention.value.startswith(".")
    if is_bare:  # many programs have a `config.json` or a `data/`
        return extension(place.tail) in SOURCE_EXTENSIONS
    return mention.form != "prose" or has_extension(place.tail) or mention.value.endswith("/")


def _is_given_to_an_option(facts: ClaimFacts, mention: Mention) -> bool:
    before = facts.claim.text[: mention.start]
    return mention.form == "argument" and bool(re.search(r" --[\w-]{1,40}[ =]$", before[-50:]))


def _held_no_code(facts: ClaimFacts, place: Place) -> bool:
    gone = facts.code.gone
    is_folder = not gone.has_file(place.path)
    return is_folder and all(role(path) == "prose" for path in gone.below(place.path))


def _is_recent(facts: ClaimFacts, place: Place) -> bool:
    """Whether the path went so shortly before the note was committed that its writer may have seen it."""
    assert place.removed_in is not None
    return facts.written(place.mention).time - place.removed_in.time < _RECENT


def _missing(facts: ClaimFacts, place: Place) -> Iterator[Signal]:
    code = facts.code
    if not _is_meant_literally(place):
        return
    if is_ignored(code, place) or is_made_at_run_time(facts, place):
        return
    namesakes = code.now.ending(posixpath.basename(place.tail))
    never = f"none of the last {MAX_COMMITS:,} commits" if code.history.capped else "no commit ever"
    message = f"{place.tail} does not exist, and {never} had it."
    if len(namesakes) == 1:
        message += f" There is {namesakes[0]}."
    evidence = list(map(code.evidence, namesakes[:3] or place.paths[:1]))
    proof = _proof_of_absence(facts, place)
    yield observed("path-missing", proof, place.mention, message, None, evidence, strength=0.35)


def _is_meant_literally(place: Place) -> bool:
    mention, tail = place.mention, place.tail
    if mention.form == "snippet" or is_placeholder(tail) or "[" in tail:
        return False
    if any(map(has_extension, tail.split("/")[:-1])):
        return False  # as in "read.py/write.py"
    if "/" not in tail and tail.startswith((".", "_")):
        return False  # how names end, as in `_test.go`
    if mention.form != "prose":
        return has_extension(tail) or mention.value.endswith("/")
    return has_extension(tail) and ("/" in tail or tail[0].islower())


def _proof_of_absence(facts: ClaimFacts, place: Place) -> Proof:
    mention, suffix = place.mention, extension(place.tail)
    if mention.form == "link":
        return "unseen" if facts.is_private or mention.value.startswith("/") else "contradicted"
    if not _has_a_place(facts, place):
        return "unseen"
    if mention.form == "entry" and _is_drawn_at_another_depth(facts, place):
        return "probably-never"  # a slip of the drawing
    if suffix not in SOURCE_EXTENSIONS and place.tail.startswith("."):
        return "unseen"  # a tool may make it
    if not suffix:  # git keeps no empty folder
        return "never-by-name" if _is_described_package(facts, place) else "unseen"
    if suffix not in SOURCE_EXTENSIONS | PROSE_EXTENSIONS:
        return "probably-never"  # a run may make it
    if mention.form == "argument" and not facts.reading.runs(mention):
        return "probably-never"  # the command may write it
    if mention.form == "argument" and "/" in place.tail:
        return "contradicted"
    return "never" if "/" in place.tail else "never-by-name"


def _is_drawn_at_another_depth(facts: ClaimFacts, place: Place) -> bool:
    """It lies further down in its folder, or one level up."""
    written = tail_of(place.mention.value)
    folder = place.tail.removesuffix(written)
    is_below = any(f"/{folder}" in f"/{path}" for path in facts.code.now.ending(written))
    above = posixpath.join(posixpath.dirname(folder.rstrip("/")), written)
    return is_below or ("/" in above and bool(facts.code.now.ending(above)))


def _is_described_package(facts: ClaimFacts, place: Place) -> bool:
    """A folder among source code, whose role the note explains."""
    if not facts.reading.claim_parts.prose.strip():
        return False
    parents = filter(None, map(posixpath.dirname, place.paths))
    return any(_holds_source(facts.code.now.below(parent)) for parent in parents)


def _holds_source(files: list[str]) -> bool:
    return any(map(is_product_source, files))


def _has_a_place(facts: ClaimFacts, place: Place) -> bool:
    """Whether the note puts the path in a folder or a list that is this repository's."""
    code, mention = facts.code, place.mention
    if mention.form == "entry":
        if facts.claim.context[-1] == "./":
            return has_extension(place.tail)  # a folder at the top may stand for the project
        # A missing folder is reported once, on its own line.
        folder = posixpath.dirname(place.tail.removesuffix(mention.value.strip("/")))
        return not folder or bool(code.now.ending(folder))
    if "/" not in place.tail:
        return mention.form != "prose" and facts.opens_entry(mention.start)
    tops = (path.removesuffix(place.tail) + place.tail.partition("/")[0] for path in place.paths)
    return any(map(code.now.has_folder, [*tops, *map(posixpath.dirname, place.paths)]))


def _unmatched(facts: ClaimFacts, mention: Mention, glob: str) -> Iterator[Signal]:
    code = facts.code
    is_of_files = has_extension(glob) or ("/" in glob and not mention.value.startswith("/"))
    if not is_of_files or is_placeholder(glob) or mention.form == "snippet":
        return
    if code.now.matching(glob) or code.has_uncommitted(Listing.matching, glob):
        facts.checked = True
        return
    if any(glob.startswith(f"{top}/") for top in code.repo.submodules | code.repo.symlinks):
        return
    last = last_removal(code, [path for path in code.gone.matching(glob) if path in code.gone.files])
    if last is None or last[0] in code.ignores:
        return
    path, commit = last
    written = facts.written(mention).sha
    held = any(code.existed(match, written) for match in code.gone.matching(glob)[:_MAX_MATCHES])
    # A pattern with no folder may be a convention, which holds until its files get other names.
    is_file_type = glob.replace("**/", "").startswith("*.") and glob.count(".") == 1
    was_given_up = not is_file_type and code.once(successor, path, commit) is not None
    proof = proof_of_loss(held, is_sure=was_given_up or "/" in glob.replace("**/", ""))
    message = f"{glob} matches no file. The last one, {path}, went in {cite(commit)}."
    yield observed("glob-empty", proof, mention, message, commit, [code.evidence(path)], was_in=path)


def check_modules(facts: ClaimFacts) -> Iterator[Signal]:
    code = facts.code
    for mention in _module_names(facts):
        name = mention.value
        olds = [path for path in code.gone.alike(name) if posixpath.basename(path).partition(".")[0] == name]
        last = last_removal(code, [path for path in olds if path not in code.ignores])
        if last is None or code.now.alike(name) or is_in_product(code, name):
            continue
        if code.has_uncommitted(Listing.alike, name) or code.is_in_uncommitted_code(name):
            continue
        old, commit = last
        proof = proof_of_loss(facts.held_until(commit, mention), is_sure=_holds_source(code.gone.below(old)))
        new = code.once(successor, old, commit)
        message = f"{old} was {f'renamed to {new}' if new else 'deleted'} in {cite(commit)}."
        evidence = [code.evidence(new or old)]
        yield observed("module-removed", proof, mention, message, commit, evidence, was_in=old)


def _module_names(facts: ClaimFacts) -> Iterator[Mention]:
    for name in facts.once(names):
        if name.state == "unseen" and name.mention.form == "span" and is_compound(name.mention.value):
            yield name.mention
    for mention in facts.reading.of_kind("value"):
        if not mention.owner and mention.value.replace("-", "").isalnum():
            yield mention


def check_outside_paths(facts: ClaimFacts) -> Iterator[Signal]:
    for mention in facts.reading.of_kind("path"):
        path = _on_this_machine(facts, mention.value)
        if path is None or facts.stance(mention):
            continue
        facts.checked = True
        if not facts.on_disk(path):
            message = f"{mention.value} does not exist on this machine."
            yield observed("outside-path-missing", "not-on-disk", mention, message, strength=0.4)


def _on_this_machine(facts: ClaimFacts, value: str) -> Path | None:
    if not value.startswith(("~/", "/")) or "*" in value or is_placeholder(value):
        return None
    path = Path(os.path.normpath(os.path.expanduser(value)))
    if not facts.is_private or (facts.has_code and path.is_relative_to(facts.claim_set.project.root)):
        return None
    if path.is_relative_to(Path.home()):
        return path
    # Anything else that starts with a slash is as likely a route, or a path on some server.
    return path if len(path.parts) > 3 and os.path.isdir(path.parents[1]) else None
