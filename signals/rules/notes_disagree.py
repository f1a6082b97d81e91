"""The rule `notes-disagree`."""

import os
import re
from collections.abc import Iterator

from signals import watches
from signals.anchors import cues
from signals.anchors.extract import Reading
from signals.anchors.figures import normal
from signals.anchors.mention import Mention, Stance
from signals.facts.claim import ClaimFacts
from signals.rules.rule import Remark, rule
from store.records import Claim, Evidence

_WAS = re.compile(r"[\s*は已被]*(?:(?:was|were|is|has|have|been|now) +){0,3}")
_PART = re.compile(r" (?:from|them|it|the|its)\b")  # removed from one place, or itself the remover
_PLACE = re.compile(r"(?i)\b(?:in|inside|of|from|under) \W{0,3}$")  # where the removed thing was
_ASIDE = Stance.EXAMPLE | Stance.PLANNED | Stance.RECORD | Stance.FOREIGN | Stance.OPTIONAL


@rule("notes-disagree", needs_code=False)
def notes_disagree(facts: ClaimFacts) -> Iterator[Remark]:
    """Two claims give one name different values, or one uses what the other calls removed."""
    reading = facts.reading
    for mention in reading.mentions if facts.claim.kind not in ("code", "command") else ():
        subject = _subject(mention)
        if subject not in watches.subjects(subject):
            continue
        facts.watch(watches.subject_key(subject))
        for other in facts.neighbours.naming(subject):
            is_peer = other.id != facts.claim.id and other.kind not in ("code", "command")
            if is_peer and _clash(reading, mention, other, facts) and _share_scope(facts.claim, other):
                yield disagreement(mention, subject, other)
                break


def disagreement(mention: Mention | None, subject: str, other: Claim) -> Remark:
    where = os.path.basename(other.file) if other.file else "Another record"
    said = " ".join(other.text.split())[:160]
    evidence = (Evidence(other.file, other.line_start, said),) if other.file else ()
    return Remark(
        "suspect", mention, f'{where} says otherwise: "{said}"', 0.5, evidence=evidence, subject=subject
    )


def _subject(mention: Mention) -> str:
    if mention.kind == "value":
        return mention.owner
    return os.path.basename(mention.value) if mention.kind in ("path", "symbol") else ""


def _share_scope(claim: Claim, other: Claim) -> bool:
    """The instructions of two sibling packages may each have their own `MAX_SIZE`."""
    files = [file for file in (claim.file, other.file) if file and file.endswith(("CLAUDE.md", "AGENTS.md"))]
    folders = sorted(os.path.dirname(file) + "/" for file in files)
    return len(folders) < 2 or folders[1].startswith(folders[0])


def _clash(reading: Reading, mention: Mention, claim: Claim, facts: ClaimFacts) -> bool:
    if mention.kind == "value":
        if claim.file == reading.claim.file and claim.context == reading.claim.context:
            return False  # a list of the values that it can take
        other = facts.neighbours.reading(claim)
        ours, theirs = _values(reading, mention.owner), _values(other, mention.owner)
        return bool(ours and theirs) and ours.isdisjoint(theirs)
    if facts.neighbours.tells_of_removal(reading.claim) == facts.neighbours.tells_of_removal(claim):
        return False
    other = facts.neighbours.reading(claim)
    same = [m for m in other.of_kind(mention.kind) if m.value == mention.value]
    return bool(same) and {_existence(reading, mention), _existence(other, same[0])} == {True, False}


def _values(reading: Reading, name: str) -> set[str]:
    """`NAME=1` sets a variable for one run, and says nothing about its value."""
    text = reading.claim_parts.text
    stated = [
        m for m in reading.of_kind("value") if m.owner == name and not text[: m.start].endswith(f"{name}=")
    ]
    return {normal(m.value) for m in stated if not reading.stance(m) & (_ASIDE | Stance.PAST | Stance.DENIED)}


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
