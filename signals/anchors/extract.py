"""Everything that a claim names."""

from dataclasses import dataclass, replace

from signals.anchors.mention import Mention, Stance
from signals.anchors.names import commit_mentions, symbol_mentions
from signals.anchors.paths import path_mentions
from signals.anchors.pieces import Pieces, pieces_of
from signals.anchors.stance import stance_at, stance_of_claim
from store.records import Anchor, AnchorKind, Claim

MAX_MENTIONS = 80


@dataclass(frozen=True, slots=True)
class Reading:
    pieces: Pieces
    stance: Stance
    mentions: tuple[Mention, ...]

    def of_kind(self, kind: AnchorKind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]

    @property
    def anchors(self) -> tuple[Anchor, ...]:
        return tuple(dict.fromkeys(map(_anchor, self.mentions)))


def read_claim(claim: Claim) -> Reading:
    pieces = pieces_of(claim)
    paths = list(path_mentions(pieces))
    found = [*paths, *symbol_mentions(pieces, paths), *commit_mentions(pieces)]
    found = sorted(found, key=lambda mention: mention.start)[:MAX_MENTIONS]
    stance = stance_of_claim(claim, pieces)
    return Reading(pieces, stance, tuple(replace(m, stance=stance | stance_at(m, pieces)) for m in found))


def anchors_of(claim: Claim) -> tuple[Anchor, ...]:
    return read_claim(claim).anchors


def _anchor(mention: Mention) -> Anchor:
    if mention.kind in ("value", "version", "count"):
        return Anchor(mention.kind, f"{mention.owner}={mention.value}")
    return Anchor(mention.kind, mention.value)
