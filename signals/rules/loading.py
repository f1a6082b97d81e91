"""Text that is meant to reach an agent, and does not: dead patterns, imports and links, and conflicts."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from signals import watches
from signals.anchors.mention import Mention
from signals.anchors.paths import has_extension, is_placeholder, tail_of
from signals.facts.bases import join, own_bases
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.dating import relative
from signals.facts.moves import last_removal, successor
from signals.facts.places import places
from signals.git.history import Commit
from signals.notes.conflicts import OPENING
from signals.notes.imports import MAX_HOPS, follows_imports, imported_names, imports_of, target_of
from signals.notes.markup import prose_only
from signals.notes.patterns import choices_of
from signals.rules.observe import cite, observed
from signals.symbols.files import PROSE_EXTENSIONS, extension
from store.records import Signal

_FIXED_PART = re.compile(r"(?:[^*?{\[/]+(?:/|$))+")
_RUN_ON = re.compile(r"(.+?\.md)([^\w/-].*|[^\x00-\x7f].*)")


def check_conflict(facts: ClaimFacts) -> Iterator[Signal]:
    if OPENING not in facts.claim.text:
        return  # a fix that is tried in its place
    message = "A merge conflict was left here, so the agent is sent both sides and the markers."
    yield observed("merge-conflict", "malformed", None, message, subject="merge conflict", strength=0.9)


def check_pattern(facts: ClaimFacts) -> Iterator[Signal]:
    """The claim is one pattern of the front matter."""
    if not facts.has_code or facts.claim.text.startswith("!"):
        return
    code, pattern = facts.code, facts.claim.text
    code.reads.add(watches.LAYOUT)
    if _is_alive(facts, pattern):
        facts.checked = True
        return
    last = last_removal(code, _matching(facts, pattern, code.gone.files))
    if last is None or last[0] in code.ignores:
        return
    path, commit = last
    others = (
        claim.text for claim in facts.neighbours.of_note(facts.claim.file or "") if claim.kind == "pattern"
    )
    still_loads = any(_is_alive(facts, other) for other in others)
    mention = Mention("value", pattern, 0, len(pattern), "span")
    new = _moved_pattern(facts, pattern, path, commit)
    if not _FIXED_PART.match(pattern) and (still_loads or "/" not in pattern.replace("**/", "")):
        proof = "changed" if still_loads else "likely-unloaded"  # such files may be written again
    else:
        proof = "unloaded" if new or facts.held_until(commit, mention) else "likely-unloaded"
    effect = "" if still_loads else ", so this note never loads"
    message = f"{pattern} matches no file{effect}. The last one, {path}, went in {cite(commit)}."
    yield observed("pattern-dead", proof, mention, message, commit, [code.evidence(path)], path, new)


def _is_alive(facts: ClaimFacts, pattern: str) -> bool:
    code = facts.code
    if _matching(facts, pattern, code.now.files):
        return True
    return code.has_uncommitted(lambda dirty, _: _matching(facts, pattern, dirty.files), pattern)


def _matching(facts: ClaimFacts, pattern: str, files: Iterable[str]) -> list[str]:
    """As in .gitignore, from the folder that the note serves or from the top. Letter case plays no part."""
    from pathspec import GitIgnoreSpec

    choices = [choice.lower().removeprefix("./").replace("[", r"\[") for choice in choices_of(pattern)]
    try:
        spec = GitIgnoreSpec.from_lines(choices)
    except ValueError:
        return []
    base = facts.once(own_bases)[0].lower() + "/"
    needles = {max(re.split(r"[*?/\\]+", choice), key=len) for choice in choices}
    return [
        path
        for path, lowered in ((path, path.lower()) for path in files)
        if any(needle in lowered for needle in needles)
        if spec.match_file(lowered) or (lowered.startswith(base) and spec.match_file(lowered[len(base) :]))
    ]


def _moved_pattern(facts: ClaimFacts, pattern: str, last: str, commit: Commit) -> str | None:
    """The pattern with the new name of the folder or file that it starts with."""
    fixed = _FIXED_PART.match(pattern)
    old = fixed[0].removeprefix("./").strip("/") if fixed else ""
    if not old or old not in last:
        return None
    base = last[: last.index(old)]
    new = facts.code.once(successor, base + old, commit)
    if not new or not new.startswith(base):
        return None
    moved = pattern.replace(old, new.removeprefix(base), 1)
    return moved if _is_alive(facts, moved) else None


def check_imports(facts: ClaimFacts) -> Iterator[Signal]:
    claim = facts.claim
    may_import = "@" in claim.text and claim.kind not in ("code", "command", "tree", "description")
    if not may_import or not facts.note_path:
        return
    for name, start in imported_names(prose_only(facts.reading.claim_parts.text)):
        mention = Mention("value", name, start, start + len(name), "span")
        signal = _dead_import(facts, mention)
        if signal and _is_importer(facts):
            yield signal


def _dead_import(facts: ClaimFacts, mention: Mention) -> Signal | None:
    code, note, name = facts.code, Path(facts.claim.file or ""), mention.value
    run_on = _RUN_ON.fullmatch(name)
    if run_on and _loads(facts, target_of(note, run_on[1])) and not _loads(facts, target_of(note, name)):
        message = f"@{run_on[1]} loads nothing: the agent takes the {run_on[2][0]} for a part of the name."
        return observed("import-dead", "unloaded", mention, message, replacement=f"{run_on[1]} {run_on[2]}")
    if not has_extension(name) or is_placeholder(name) or "*" in name or _loads(facts, target_of(note, name)):
        return None
    if any(place.removed_in and place.mention.end == mention.end for place in facts.once(places)):
        return None  # the path rules name the commit, and follow a rename
    is_prose = extension(name) in PROSE_EXTENSIONS
    meant = [path for path in code.now.ending(tail_of(name)) if path != facts.note_path]
    from_top = [path for path in meant if path in (join(base, name) for base in facts.once(own_bases))]
    if not is_prose and not from_top:
        return None  # a package, or a path alias such as `@/lib/db.ts`
    target = relative(target_of(note, name), code.repo.root)
    if target is None and not meant and not facts.is_private:
        return None  # it may be on its writer's machine
    if not meant and posixpath.basename(name).startswith("."):
        return None  # a tool keeps its state in hidden files, and writes them when it runs
    message = f"@{name} loads nothing: there is no {target or target_of(note, name)}."
    new = _from_note(facts, from_top[:1] or meant or _namesakes(code, name))
    if new:
        message += f" An import starts from its own file's folder, so write @{new}."
    evidence = [code.evidence(path) for path in meant[:3] or filter(None, [target])]
    # Below the top, such a line may only point the way, and an agent can follow it by hand.
    is_pointer = from_top and facts.once(own_bases)[0]
    proof = "unloaded" if new and not is_pointer else "likely-unloaded"
    return observed("import-dead", proof, mention, message, None, evidence, replacement=new)


def _loads(facts: ClaimFacts, target: Path) -> bool:
    """Or may: what git ignores or a submodule holds is in other people's checkouts."""
    code = facts.code
    path = relative(target, code.repo.root)
    if path is None:
        return facts.on_disk(target)
    if code.spelling(path) in code.now or path in code.ignores:
        facts.checked = True
        return True
    is_opaque = any(path.startswith(f"{top}/") for top in code.repo.submodules | code.repo.symlinks)
    return is_opaque or (code.repo.ref == "HEAD" and facts.on_disk(target))


def _is_importer(facts: ClaimFacts) -> bool:
    file = facts.claim.file or ""
    return follows_imports(Path(file)) or file in facts.code.once(_imported_notes)


def _imported_notes(code: Codebase) -> set[str]:
    notes = code.claim_set.notes
    frontier = {file for file, note in notes.items() if follows_imports(note.path) and not note.is_on_request}
    found: set[str] = set()
    for _ in range(MAX_HOPS - 1):
        code.reads.add(*map(watches.note_key, frontier))
        targets = (path for file in frontier for path in imports_of(notes[file].path, notes[file].text))
        frontier = {os.path.realpath(path) for path in targets} & notes.keys() - found
        found |= frontier
    return found


def check_links(facts: ClaimFacts) -> Iterator[Signal]:
    """A link starts from its own file's folder. The path rules are content if its target is anywhere."""
    if "](" not in facts.claim.text or not facts.note_path or facts.claim.kind in ("code", "command"):
        return
    code, folder = facts.code, posixpath.dirname(facts.note_path)
    for place in facts.once(places):
        link = place.mention
        is_bare = facts.claim.text.endswith(("](", "](<"), 0, link.start)
        is_relative = is_bare and not link.value.startswith("/")
        # An agent finds what is linked from the top of the project, though no other reader does.
        if link.form != "link" or not is_relative or place.state != "present" or place.is_exact:
            continue
        target = join(folder, link.value)
        if not has_extension(target) or is_placeholder(target) or _loads(facts, code.repo.root / target):
            continue
        ending = "/" + tail_of(link.value).lower()
        meant = [path for path in place.paths if f"/{path}".lower().endswith(ending)]
        new = _from_note(facts, meant)
        if not new or " " in new:
            continue
        message = f"The link leads to {target}, which does not exist. The file is {meant[0]}."
        mention = Mention("value", link.value, link.start, link.end, "link")
        evidence = [code.evidence(meant[0])]
        yield observed("link-misplaced", "misplaced", mention, message, None, evidence, replacement=new)


def _namesakes(code: Codebase, name: str) -> list[str]:
    base = posixpath.basename(name).lower()
    return [path for path in code.now.alike(name) if posixpath.basename(path).lower() == base]


def _from_note(facts: ClaimFacts, paths: list[str]) -> str | None:
    """The way from the note's folder, if there is just one file."""
    folder = posixpath.dirname(facts.note_path or "")
    return posixpath.relpath(f"/{paths[0]}", f"/{folder}") if len(paths) == 1 else None
