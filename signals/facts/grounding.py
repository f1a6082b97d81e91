"""Whether a text describes this repository at all: how many of its anchors resolved when it was written.

Plans, borrowed advice and other tools' manuals score low, in any language.
"""

import posixpath
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice

from msgspec import Struct

from signals.anchors.commands import needs_build_file
from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.anchors.paths import has_extension, is_placeholder
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.places import loosely
from store.records import Claim

FEW = 5  # anchors; fewer say nothing about a text
_GROUNDED = 0.5  # the share of them that must have resolved
_MAX_CLAIMS = 60  # that are looked at, of one note, section or list
_MAX_NAMESAKES = 40


class Anchor(Struct, frozen=True):
    kind: str  # as in a mention; or "build", for a command that needs a certain build file
    value: str
    resolved: bool
    opens_entry: bool


class Tally(Struct, frozen=True):
    """Of distinct anchors."""

    resolved: frozenset[str]
    unresolved: frozenset[str]

    def without(self, value: str) -> "Tally":
        return Tally(self.resolved - {value}, self.unresolved - {value})

    @property
    def size(self) -> int:
        return len(self.resolved) + len(self.unresolved)

    @property
    def share(self) -> float:
        return len(self.resolved) / max(self.size, 1)

    @property
    def is_low(self) -> bool:
        return self.size >= FEW and self.share < _GROUNDED


def of_note(facts: ClaimFacts) -> Tally:
    return _tally(facts.code.once(_anchors_in, _outline_of(facts).whole))


def of_section(facts: ClaimFacts, kind: str = "") -> Tally:
    """From the claim's heading to the next."""
    anchors = facts.code.once(_anchors_in, _outline_of(facts).sections.get(facts.claim.key) or _Part([]))
    return _tally([anchor for anchor in anchors if kind in ("", anchor.kind)])


def of_list(facts: ClaimFacts, kind: str) -> Tally:
    """What the entries of the claim's list, table or tree are about."""
    anchors = facts.code.once(_anchors_in, _outline_of(facts).lists.get(facts.claim.key) or _Part([]))
    return _tally([anchor for anchor in anchors if anchor.opens_entry and anchor.kind == kind])


def _tally(anchors: Sequence[Anchor]) -> Tally:
    resolved = frozenset(anchor.value for anchor in anchors if anchor.resolved)
    return Tally(resolved, frozenset(anchor.value for anchor in anchors) - resolved)


class _Part(Struct, frozen=True, eq=False):
    """Some claims of one note."""

    claims: list[Claim]


class _Outline(Struct, frozen=True):
    whole: _Part
    sections: dict[str, _Part]  # by the key of each claim
    lists: dict[str, _Part]


def _outline_of(facts: ClaimFacts) -> _Outline:
    return facts.code.once(_outline, facts.claim.file or "")


def _outline(code: Codebase, file: str) -> _Outline:
    claims = [claim for claim in code.neighbours.of_note(file) if not claim.entry_id]
    outline, section = _Outline(_Part(claims), {}, {}), _Part([])
    lists: dict[tuple[object, ...], _Part] = {}
    for claim in claims:
        if claim.kind == "heading":
            section = _Part([])
        above = claim.context[:-1] if claim.kind == "tree" else claim.context
        listed = lists.setdefault((section, claim.kind, above), _Part([]))
        section.claims.append(claim)
        listed.claims.append(claim)
        outline.sections[claim.key], outline.lists[claim.key] = section, listed
    return outline


def _anchors_in(code: Codebase, part: _Part) -> list[Anchor]:
    """A long part is sampled by the claims' keys, so that an edit hardly changes the sample."""
    eligible = (claim for claim in part.claims if _may_have_anchors(claim))
    sample = nsmallest(_MAX_CLAIMS, eligible, key=lambda claim: claim.key)
    readings = map(code.neighbours.reading, sample)
    code.words.expect(mention.value for reading in readings for mention in reading.of_kind("symbol"))
    return [anchor for claim in sample for anchor in code.once(_anchors_of, claim)]


def _may_have_anchors(claim: Claim) -> bool:
    if claim.kind in ("tree", "command", "code"):
        return claim.kind != "code"
    return "`" in claim.text or "/" in claim.text


def _anchors_of(code: Codebase, claim: Claim) -> list[Anchor]:
    facts = ClaimFacts(code.neighbours, code, claim)
    commits: list[str | None] = [facts.written().sha]
    if not code.dating.committed_in(claim, claim.line_start):
        commits.append(None)  # it may tell of work that was committed afterwards
        return list(_anchors(facts, commits))
    with code.reads.covered_by():
        return list(_anchors(facts, commits))


def _anchors(facts: ClaimFacts, commits: list[str | None]) -> Iterator[Anchor]:
    code = facts.code
    for mention in facts.reading.mentions:
        if not _is_telling(facts, mention):
            continue
        find = _holding if mention.kind == "symbol" else _named
        found = [path for commit in commits for path in find(code, mention.value, commit)]
        if _says_nothing(facts, mention, found):
            continue
        yield Anchor(mention.kind, mention.value, bool(found), facts.opens_entry(mention.start))
    for command in facts.reading.commands:
        if files := needs_build_file(command):
            resolved = any(_named(code, file, commit) for file in files for commit in commits)
            yield Anchor("build", files[0], resolved, False)


def _is_telling(facts: ClaimFacts, mention: Mention) -> bool:
    if mention.kind == "symbol":
        return mention.form == "span" and is_compound(mention.value)
    if mention.kind == "value":  # it may be a module
        return not mention.owner and facts.opens_entry(mention.start)
    return mention.kind == "path" and _is_literal_path(mention)


def _says_nothing(facts: ClaimFacts, mention: Mention, found: list[str]) -> bool:
    if found:  # a tool's manual resolves in the tool's own hidden folder, in every repository
        return all(path.startswith(".") for path in found)
    if mention.form == "entry" and facts.claim.context[-1] == "./" and mention.value.endswith("/"):
        return True  # it may stand for the project
    if mention.kind == "value" or mention.value.strip("/") in facts.code.ignores:
        return True
    return Stance.DENIED in facts.stance(mention)


def _is_literal_path(mention: Mention) -> bool:
    value = mention.value
    if mention.form in ("snippet", "module") or value.startswith(("~", "/")):
        return False
    if "*" in value or is_placeholder(value):
        return False
    if mention.form == "prose":
        return "/" in value and has_extension(value)
    return has_extension(value) or value.endswith("/")


def _named(code: Codebase, value: str, commit: str | None) -> list[str]:
    tail = posixpath.normpath(value).rpartition("../")[2].removeprefix("@").strip("/")
    if commit is None:
        return loosely(code.now, tail)
    paths = loosely(code.now, tail)[:_MAX_NAMESAKES] + loosely(code.gone, tail)[:_MAX_NAMESAKES]
    return [path for path in paths if code.existed(path, commit)]


def _holding(code: Codebase, name: str, commit: str | None) -> list[str]:
    """Some files that held the name. One that has not changed since spares reading old versions."""
    if commit is None:
        return code.holders(name)
    unchanged = (path for path in reversed(code.holders(name)) if not code.changes(path, commit))
    return list(islice(unchanged, 1)) or code.holders(name, commit)
