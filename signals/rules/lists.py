"""A list that named every member of a folder, an enum or a command group, and does so no more."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from signals import watches
from signals.anchors.entries import member_names
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.members import members_of, normal, sets_with
from signals.facts.places import places
from signals.git.history import Commit
from signals.rules.observe import observed
from signals.symbols.files import extension, is_test
from signals.symbols.tokens import find_word
from store.records import Claim, Evidence, Signal

_FEWEST = 4  # entries; a shorter list is whole by chance
_MOST = 200
_NAMED = 12  # in a message
_NO_MEMBER = ("index", "mod", "readme", "claude", "agents", "doc", "license")


def check_lists(facts: ClaimFacts) -> Iterator[Signal]:
    """The first entry speaks for its list."""
    claim = facts.claim
    if claim.kind not in ("item", "row", "tree", "command") or claim.file is None:
        return
    if claim.file not in facts.claim_set.notes:
        return
    with facts.code.reads.covered_by():  # an entry that becomes the first is assessed again anyway
        entries = facts.code.once(_lists, claim.file).get(claim.key, [])
    if not _FEWEST <= len(entries) <= _MOST:
        return
    facts.code.reads.add(watches.note_key(claim.file))
    if found := _of_folder(facts, entries) or _of_declarations(facts, entries):
        yield found


def _lists(code: Codebase, file: str) -> dict[str, list[Claim]]:
    """By the key of the first entry."""
    lists = defaultdict(list)
    for claim in code.neighbours.of_note(file):
        above = claim.context
        if claim.kind == "command":
            above = tuple(label for label in above if not label.startswith("#"))
        lists[claim.kind, above].append(claim)
    return {entries[0].key: entries for entries in lists.values()}


def _of_folder(facts: ClaimFacts, entries: Sequence[Claim]) -> Signal | None:
    code = facts.code
    if not any(facts.opens_entry(place.mention.start) for place in facts.once(places)):
        return None
    with code.reads.covered_by():
        listed = {path for entry in entries for path in _subjects(ClaimFacts(facts.neighbours, code, entry))}
    folders = Counter(map(posixpath.dirname, listed)).most_common(1)
    if not folders or not folders[0][0] or folders[0][1] < max(_FEWEST, len(entries) * 0.8):
        return None
    folder = folders[0][0]
    kinds = {_kind(code, path) for path in listed}
    has_tests = any(map(is_test, listed))

    def is_unlisted(path: str) -> bool:
        name = posixpath.basename(path)
        if name.startswith((".", "_")) or _stem(path).lower() in _NO_MEMBER:
            return False
        kind = _kind(code, path)
        if is_test(f"{path}/" if kind == "/" else path) and not has_tests:
            return False
        return path not in listed and kind in kinds

    unlisted = list(filter(is_unlisted, code.now.inside(folder)))
    missing = [path for path in unlisted if not _is_named(facts, _stem(path))]
    if not missing:
        return None
    former = [*unlisted, *filter(is_unlisted, code.gone.inside(folder))]
    for written in _writings(facts, entries):
        if not any(code.existed(path, written.sha) for path in former):
            names = [posixpath.basename(path) for path in missing]
            return _incomplete(f"{folder}/", written, names, list(map(code.evidence, missing)))
    return None


def _subjects(entry: ClaimFacts) -> list[str]:
    known = (place for place in places(entry) if place.state in ("present", "gone"))
    return [place.path for place in known if entry.opens_entry(place.mention.start) and len(place.paths) == 1]


def _kind(code: Codebase, path: str) -> str:
    return extension(path) if path in code.now.files or path in code.gone.files else "/"


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _of_declarations(facts: ClaimFacts, entries: Sequence[Claim]) -> Signal | None:
    code, names = facts.code, member_names(entries)
    if len(names) < _FEWEST:
        return None
    listed = set(map(normal, names))
    for shape, files in sets_with(code, names):
        now = members_of(code, shape, files)
        missing = [name for name in now if normal(name) not in listed and not _is_named(facts, name)]
        for written in _writings(facts, entries) if missing else ():
            then = set(map(normal, members_of(code, shape, files, written.sha)))
            if len(then) >= _FEWEST and then <= listed:
                homes = sorted(set(now.values()))
                home = homes[0] if len(homes) == 1 else f"{posixpath.commonpath(homes) or '.'}/"
                return _incomplete(
                    home, written, missing, [code.evidence(now[name], text=name) for name in missing]
                )
    return None


def _writings(facts: ClaimFacts, entries: Sequence[Claim]) -> Collection[Commit]:
    """When the list was last edited, and when it was begun."""
    written = [ClaimFacts(facts.neighbours, facts.code, entry).written() for entry in entries]
    written.sort(key=lambda commit: facts.code.history.position[commit.sha])
    return dict.fromkeys((written[-1], written[0]))


def _is_named(facts: ClaimFacts, name: str) -> bool:
    """Anywhere in the note: then the agent has heard of it."""
    text = facts.claim_set.notes[facts.claim.file or ""].text
    return any(find_word(text, spelling) >= 0 for spelling in (name, name.replace("_", "-"), name.lower()))


def _incomplete(home: str, written: Commit, missing: list[str], evidence: list[Evidence]) -> Signal:
    more = f" and {len(missing) - _NAMED:,} more" if len(missing) > _NAMED else ""
    names = ", ".join(missing[:_NAMED]) + more
    message = f"This list had every member of its kind in {home} at {written.short}. It now lacks {names}."
    return observed("list-incomplete", "outgrown", None, message, None, evidence[:_NAMED], subject=home)
