"""The rule `summary-disagrees`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from signals import watches
from signals.anchors import cues
from signals.anchors.figures import NUMBER, normal
from signals.anchors.topics import topics
from signals.facts.claim import ClaimFacts
from signals.notes.index import INDEX, index_lines
from signals.rules.notes_disagree import disagreement
from signals.rules.rule import Remark, rule
from store.records import Claim

_MEASURE = re.compile(
    rf"(?P<number>{NUMBER}) ?(?P<unit>[A-Za-z%]{{1,20}})|(?P<name>[Pp]ort) (?P<port>\d{{2,5}})"
)
_STATUS_DONE = re.compile(
    r"(?i)\W{0,4}(?:status|update)\b[^:]{0,30}:\W{0,6}(?:done|fixed|resolved|merged|shipped|complete)"
)
_MAX_BODY = 200  # claims


@rule("summary-disagrees", needs_code=False)
def summary_disagrees(facts: ClaimFacts) -> Iterator[Remark]:
    """An index line or a description gives another figure or status than the note that it sums up."""
    claim = facts.claim
    if claim.file is None or not (_figures(claim) or _STATUS_DONE.match(claim.text) or _summed_up(claim)):
        return
    target = _summed_up(claim) or claim.file
    name = os.path.basename(target)
    facts.watch(watches.subject_key(name))
    body = [other for other in facts.neighbours.of_note(target)[:_MAX_BODY] if other.kind != "description"]
    if _summed_up(claim):
        if found := _conflict(claim, body):
            yield disagreement(None, name, found)
        return
    others = (*facts.neighbours.of_note(target)[:1], *facts.neighbours.naming(name))
    for summary in (other for other in others if _summed_up(other) == target):
        if _conflict(summary, body) == claim:
            yield disagreement(None, name, summary)


def _summed_up(claim: Claim) -> str | None:
    """The file that this claim is the summary of."""
    if claim.file is None or claim.kind == "description":
        return claim.file
    links = index_lines(claim.text) if os.path.basename(claim.file) == INDEX else []
    return (
        os.path.normpath(os.path.join(os.path.dirname(claim.file), links[0].target))
        if len(links) == 1
        else None
    )


def _conflict(summary: Claim, body: list[Claim]) -> Claim | None:
    for unit, numbers in _figures(summary).items():
        about = [claim for claim in body if unit in _figures(claim)]
        if not any(number in claim.text for claim in body for number in numbers):
            related = (claim for claim in about if len(topics(claim.text) & topics(summary.text)) >= 2)
            if found := next(related, None):
                return found
    is_open = cues.UNFINISHED.search(summary.text) or cues.UNFINISHED_LABEL.search(summary.text)
    if is_open and not cues.DEED.search(summary.text):
        return next((claim for claim in body if _STATUS_DONE.match(claim.text)), None)
    return None


def _figures(claim: Claim) -> dict[str, set[str]]:
    found = defaultdict(set)
    for match in _MEASURE.finditer(claim.text[:1000]):
        found[(match["unit"] or match["name"]).lower().rstrip("s")].add(
            normal(match["number"] or match["port"])
        )
    return found
