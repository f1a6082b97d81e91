"""Everything that a claim names."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from signals.anchors.commands import Command, commands_in, is_run, tasks_in
from signals.anchors.figures import count_mentions, value_mentions, version_mentions
from signals.anchors.mention import Mention, Stance
from signals.anchors.names import commit_mentions, symbol_mentions
from signals.anchors.parts import ClaimParts, parts_of_claim
from signals.anchors.paths import path_mentions, spaced_paths
from signals.anchors.stance import stance_at, stance_of_claim
from store.records import Anchor, AnchorKind, Claim

MAX_MENTIONS = 80


@dataclass(frozen=True)
class Reading:
    claim: Claim
    claim_parts: ClaimParts
    mentions: tuple[Mention, ...]
    commands: tuple[Command, ...]

    def of_kind(self, kind: AnchorKind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]

    @property
    def spaced_paths(self) -> list[Mention]:
        return list(spaced_paths(self.claim_parts))[:MAX_MENTIONS]

    def stance(self, mention: Mention) -> Stance:
        """Worked out on demand: most mentions are found to hold, and then it does not matter."""
        return self._stance | stance_at(mention, self.claim_parts)

    def runs(self, path: Mention) -> bool:
        """Whether a command of the claim starts that script."""
        return path.form == "argument" and any(is_run(command, path) for command in self.commands)

    @cached_property
    def _stance(self) -> Stance:
        return stance_of_claim(self.claim, self.claim_parts)

    @property
    def anchors(self) -> tuple[Anchor, ...]:
        tasks = [task for command in self.commands for task in tasks_in(command)]
        named = [replace(task.mention, value=f"{task.runner} {task.mention.value}") for task in tasks]
        return tuple(dict.fromkeys(map(_anchor, (*self.mentions, *named))))


def read_claim(claim: Claim) -> Reading:
    claim_parts = parts_of_claim(claim)
    paths = list(path_mentions(claim_parts))[:MAX_MENTIONS]
    symbols = list(symbol_mentions(claim_parts, paths))[:MAX_MENTIONS]
    found = [*paths, *symbols, *value_mentions(claim_parts, symbols), *commit_mentions(claim_parts)]
    if claim.kind not in ("code", "command"):
        found += [*version_mentions(claim_parts), *count_mentions(claim_parts)]
    found.sort(key=lambda mention: mention.start)
    return Reading(
        claim, claim_parts, tuple(found[:MAX_MENTIONS]), tuple(commands_in(claim_parts))[:MAX_MENTIONS]
    )


def anchors_of(claim: Claim) -> tuple[Anchor, ...]:
    return read_claim(claim).anchors


def _anchor(mention: Mention) -> Anchor:
    if mention.owner and mention.kind != "symbol":
        return Anchor(mention.kind, f"{mention.owner}={mention.value}")
    return Anchor(mention.kind, mention.value)
