"""Whether the list or tree that a claim stands in describes things that are really in the repository."""

from collections import defaultdict
from collections.abc import Callable

from signals.anchors.mention import Mention
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import homes, names
from signals.facts.places import places
from store.records import Claim

_OPENING = 4  # characters of mark-up that may come before the subject of an entry
_MAX_SIBLINGS = 40

Group = tuple[str | None, str, tuple[str, ...]]
# Whether the subject of an entry is real. None if it has none of the kind.
Test = Callable[[ClaimFacts], bool | None]


def is_listed_with_real_paths(facts: ClaimFacts, mention: Mention) -> bool:
    claim = facts.claim
    if mention.start > _OPENING or claim.kind not in ("tree", "item", "row"):
        return False
    real, judged = _count(facts, _group(claim), _opens_with_real_path)
    if real >= 2 and real * 2 >= judged:
        return True
    if claim.kind != "tree" or claim.context[-1] == "./":
        return False
    # A short branch is judged by its whole tree.
    real, judged = _count(facts, (claim.file, "forest", claim.context[:-1]), _opens_with_real_path)
    return real >= 4 and real * 3 >= judged * 2


def is_listed_with_own_names(facts: ClaimFacts, mention: Mention) -> bool:
    if mention.start > _OPENING or facts.claim.kind not in ("item", "row"):
        return False
    real, judged = _count(facts, _group(facts.claim), _opens_with_own_name)
    return real >= 2 and real * 2 >= judged


def _opens_with_real_path(sibling: ClaimFacts) -> bool | None:
    states = [place.state for place in places(sibling)[:1] if place.mention.start <= _OPENING]
    return {"present": True, "gone": True, "untracked": True, "missing": False}.get("".join(states))


def _opens_with_own_name(sibling: ClaimFacts) -> bool | None:
    for name in names(sibling)[:1]:
        word = name.mention.value
        if name.mention.start <= _OPENING and name.mention.form == "span":
            return bool(name.definition or sibling.code.once(homes, word, tuple(sibling.holders(word))))
    return None


def _count(facts: ClaimFacts, group: Group, test: Test) -> tuple[int, int]:
    real, judged, keys = facts.code.once(_tally, group, test)
    facts.watch(*keys)
    return real, judged


def _group(claim: Claim) -> Group:
    return claim.file, claim.kind, claim.context


def _groups(code: Codebase) -> dict[Group, list[Claim]]:
    groups = defaultdict(list)
    for claim in code.claim_set.claims:
        if claim.file:
            groups[_group(claim)].append(claim)
        if claim.kind == "tree":
            groups[claim.file, "forest", claim.context[:-1]].append(claim)
    return groups


def _tally(code: Codebase, group: Group, test: Test) -> tuple[int, int, set[str]]:
    siblings = [
        ClaimFacts(code.neighbours, code, claim) for claim in code.once(_groups)[group][:_MAX_SIBLINGS]
    ]
    code.words.expect(mention.value for sibling in siblings for mention in sibling.reading.of_kind("symbol"))
    results = [result for sibling in siblings if (result := test(sibling)) is not None]
    return sum(results), len(results), {key for sibling in siblings for key in sibling.watched}
