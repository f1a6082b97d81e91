"""Claims that contradict each other."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from signals.anchors import cues
from signals.anchors.extract import Reading
from signals.anchors.figures import NUMBER, normal
from signals.anchors.mention import Mention, Stance
from signals.anchors.topics import topics
from signals.facts.claim import ClaimFacts
from signals.notes.index import INDEX, index_lines
from signals.rules.observe import observed
from signals.watches import subjects
from store.records import Claim, Evidence, Signal

_WAS = re.compile(r"[\s*は已被]*(?:(?:was|were|is|has|have|been|now) +){0,3}")
_PART = re.compile(r" (?:from|them|it|the|its)\b")  # removed from one place, or itself the remover
_PLACE = re.compile(r"(?i)\b(?:in|inside|of|from|under) \W{0,3}$")  # where the removed thing was
_MEASURE = re.compile(
    rf"(?P<number>{NUMBER}) ?(?P<unit>[A-Za-z%]{{1,20}})|(?P<name>[Pp]ort) (?P<port>\d{{2,5}})"
)
_STATUS_DONE = re.compile(
    r"(?i)\W{0,4}(?:status|update)\b[^:]{0,30}:\W{0,6}(?:done|fixed|resolved|merged|shipped|complete)"
)
_MAX_BODY = 200  # claims


def check_agreement(facts: ClaimFacts) -> Iterator[Signal]:
    if facts.claim.kind in ("code", "command"):
        return
    for mention in facts.reading.mentions:
        subject = _subject(mention)
        if subject not in subjects(subject):
            continue
        for other in facts.neighbours.naming(subject):
            is_peer = other.id != facts.claim.id and other.kind not in ("code", "command")
            if is_peer and _clash(facts, mention, other) and _share_scope(facts.claim, other):
                yield _disagreement(facts, "notes-disagree", mention, subject, other)
                break


def _disagreement(
    facts: ClaimFacts, rule: str, mention: Mention | None, subject: str, other: Claim
) -> Signal:
    said = " ".join(other.text.split())[:160]
    if other.file is None:
        return observed(
            rule, "conflict", mention, f'Another record says otherwise: "{said}"', subject=subject
        )
    message = f'{os.path.basename(other.file)} says otherwise: "{said}"'
    evidence = [Evidence(other.file, facts.neighbours.line_of(other), said)]
    return observed(rule, "conflict", mention, message, None, evidence, subject=subject)


def _subject(mention: Mention) -> str:
    if mention.kind == "value":
        return mention.owner
    return os.path.basename(mention.value) if mention.kind in ("path", "symbol") else ""


def _share_scope(claim: Claim, other: Claim) -> bool:
    """The instructions of two sibling packages may each have their own `MAX_SIZE`."""
    files = [file for file in (claim.file, other.file) if file and file.endswith(("CLAUDE.md", "AGENTS.md"))]
    folders = sorted(os.path.dirname(file) + "/" for file in files)
    return len(folders) < 2 or folders[1].startswith(folders[0])


def _clash(facts: ClaimFacts, mention: Mention, claim: Claim) -> bool:
    neighbours, reading = facts.neighbours, facts.reading
    if mention.kind == "value":
        if (claim.file, claim.context) == (facts.claim.file, facts.claim.context):
            return False  # a list of the values that it can take
        if claim.file == facts.claim.file and not mention.owner.isupper():
            return False  # one note may give a setting for different circumstances
        ours, theirs = _values(reading, mention.owner), _values(neighbours.reading(claim), mention.owner)
        return bool(ours and theirs) and ours.isdisjoint(theirs)
    if not neighbours.tells_of_removal(facts.claim) and not neighbours.tells_of_removal(claim):
        return False
    other = neighbours.reading(claim)
    same = [m for m in other.of_kind(mention.kind) if m.value == mention.value]
    return bool(same) and {_existence(reading, mention), _existence(other, same[0])} == {True, False}


def _values(reading: Reading, name: str) -> set[str]:
    stated = (m for m in reading.of_kind("value") if m.owner == name and _is_stated(reading, m))
    return {normal(mention.value) for mention in stated}


def _is_stated(reading: Reading, value: Mention) -> bool:
    """`NAME=1` sets a variable for one run, and a bracket may hold anything about a name but a constant."""
    between = reading.claim_parts.text[: value.start].rpartition(value.owner)[2]
    if between == "=" or reading.stance(value) & ~Stance.GENERATED:
        return False
    return value.owner.isupper() or not re.search(r"\(|`\Z", between)


def _existence(reading: Reading, mention: Mention) -> bool | None:
    """True if the claim takes the thing to exist, False if it calls it removed."""
    stance = reading.stance(mention)
    if not stance:
        return True
    if _PLACE.search(reading.claim_parts.text[max(0, mention.start - 12) : mention.start]):
        return None
    after = reading.claim_parts.prose[mention.end : mention.end + 60]
    removal = cues.REMOVED.search(after)
    is_whole = removal and _WAS.fullmatch(after[: removal.start()]) and not _PART.match(after, removal.end())
    return False if is_whole else None


def check_summaries(facts: ClaimFacts) -> Iterator[Signal]:
    claim = facts.claim
    if summed_up := _summed_up(claim):
        if found := _conflict(claim, _body(facts, summed_up)):
            yield _disagreement(facts, "summary-disagrees", None, os.path.basename(summed_up), found)
    elif claim.file and (_figures(claim) or _STATUS_DONE.match(claim.text)):
        name = os.path.basename(claim.file)
        for summary in (*facts.neighbours.description_of(claim.file), *facts.neighbours.naming(name)):
            if _summed_up(summary) == claim.file and _conflict(summary, _body(facts, claim.file)) == claim:
                yield _disagreement(facts, "summary-disagrees", None, name, summary)


def _body(facts: ClaimFacts, file: str) -> list[Claim]:
    return [claim for claim in facts.neighbours.of_note(file)[:_MAX_BODY] if claim.kind != "description"]


def _summed_up(claim: Claim) -> str | None:
    """The file that this claim is the summary of."""
    if claim.file is None or claim.kind == "description":
        return claim.file
    if os.path.basename(claim.file) != INDEX or len(links := index_lines(claim.text)) != 1:
        return None
    return os.path.normpath(os.path.join(os.path.dirname(claim.file), links[0].target))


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
        unit, number = match.group("unit", "number") if match["unit"] else match.group("name", "port")
        found[unit.lower().rstrip("s")].add(normal(number))
    return found
