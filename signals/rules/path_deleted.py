"""The rule `path-deleted`."""

from collections.abc import Iterator

from signals import watches
from signals.facts.claim import ClaimFacts
from signals.facts.moves import is_comparable
from signals.rules.lost_paths import lost_paths
from signals.rules.rule import Remark, cite, rule


@rule("path-deleted")
def path_deleted(facts: ClaimFacts) -> Iterator[Remark]:
    """The note names a file or folder that a commit deleted."""
    for lost in facts.once(lost_paths):
        if lost.successor is None:
            path = lost.place.path
            message = f"{path} was deleted in {cite(lost.commit)}."
            if not is_comparable(facts.code, lost.commit):
                message = f"{path} was deleted or moved in {cite(lost.commit)}."
                facts.unknown.append(f"This clone lacks the contents to say whether {path} was moved")
                facts.watch(watches.UNCOMMITTED)  # they can arrive without a commit
            evidence = (facts.code.evidence(path, text=f"deleted in {lost.commit.short}"),)
            yield Remark(
                lost.level, lost.place.mention, message, lost.strength, lost.commit, evidence=evidence
            )
