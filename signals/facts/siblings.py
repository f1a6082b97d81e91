"""Whether the list or tree that a claim stands in describes real files."""

from collections import defaultdict

from signals.anchors.extract import read_claim
from signals.facts.codebase import Codebase
from signals.facts.inquiry import Inquiry
from signals.facts.places import Place, places
from store.records import Claim

_MAX_SIBLINGS = 40

Group = tuple[str | None, str, tuple[str, ...]]


def is_among_real_paths(inquiry: Inquiry, place: Place) -> bool:
    """At least two, and half, of the entries beside this one open with a path that some commit held."""
    real, judged, keys = inquiry.code.once(_tally, _group(inquiry.claim))
    inquiry.watch(*keys)
    if real >= 2 and real * 2 >= judged:
        return True
    if place.mention.form != "entry" or inquiry.claim.context[-1] == "./":
        return False
    # A short branch of a tree is judged by the whole tree, if the folder that it hangs from is real.
    real, judged, keys = inquiry.code.once(_tally, (inquiry.claim.file, "forest", inquiry.claim.context[:-1]))
    inquiry.watch(*keys)
    return real >= 4 and real * 3 >= judged * 2


def _group(claim: Claim) -> Group:
    return claim.file, claim.kind, claim.context


def _groups(code: Codebase) -> dict[Group, list[Claim]]:
    groups = defaultdict(list)
    for claim in code.scene.claims:
        groups[_group(claim)].append(claim)
        if claim.kind == "tree":
            groups[claim.file, "forest", claim.context[:-1]].append(claim)
    return groups


def _tally(code: Codebase, group: Group) -> tuple[int, int, set[str]]:
    states, keys = [], set()
    for claim in code.once(_groups)[group][:_MAX_SIBLINGS]:
        sibling = Inquiry(code.scene, code, claim, read_claim(claim))
        states += [place.state for place in places(sibling)[:1] if place.mention.start <= 4]
        keys |= sibling.watched
    real = sum(state in ("present", "gone", "untracked") for state in states)
    return real, real + states.count("missing"), keys
