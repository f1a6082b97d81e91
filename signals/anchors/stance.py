"""Tells "X is there" from "X was removed", "never use X", "for example X" and "create X"."""

import re
from functools import lru_cache

from signals.anchors import cues
from signals.anchors.mention import Mention, Stance
from signals.anchors.parts import ClaimParts
from store.records import Claim

_LONG = 30  # words
_CLAUSE_END = re.compile(r"[;|。；—–→]|[.!?:)]\s|\s--?\s|\*\*:|:\*\*")
_LINKING = re.compile(
    r"[\s*_)(\]:,—–|-]{0,12}(?:\w{1,20} ){0,2}?"
    r"(?:(?:is|are|was|were|has|have|had|been|got|now|all|both|since|wurde|a|été|fue|\w{3,12}ly) ){0,4}"
    r"|[^\x00-\x7f。，]{0,12}"
)
_OPENING = re.compile(r"[\W\d]{0,30}(?:Successfully )?|.{0,50} ha(?:s|ve) been (?:\w+ly )?")
_DATED = re.compile(r"\[[xX]\]|\W{0,4}20\d\d-\d\d-\d\d")
_JOURNAL = re.compile(
    r"(?i)(?:^|[/_-])20\d\d[_-]?[01]\d[_-]?[0-3]\d|(?:^|/)(?:journal|archive|changelog|history)\b"
)
_PLAN = re.compile(r"(?i)(?:^|[_-])(?:plan|proposal|roadmap)[_.-]")
_STYLE_GUIDE = re.compile(r"(?i)style|conventions|standards")
_OF_WHOLE_CLAIM = (
    (cues.PAST, Stance.PAST),
    (cues.PLANNED, Stance.PLANNED),
    (cues.OPTIONAL, Stance.OPTIONAL),
    (cues.GENERATED, Stance.GENERATED),
    (cues.FOREIGN, Stance.FOREIGN),
)


def stance_of_claim(claim: Claim, claim_parts: ClaimParts) -> Stance:
    """What holds for everything that the claim names."""
    stance = _inherited(claim.context) | _of_whole(" ".join(claim_parts.prose.split()))
    if _JOURNAL.search("/".join((claim.file or "").split("/")[-2:])):
        stance |= Stance.RECORD
    if _PLAN.search((claim.file or "").rpartition("/")[2]):
        stance |= Stance.PLANNED
    if claim.kind == "code" and _STYLE_GUIDE.search((claim.file or "").rpartition("/")[2]):
        stance |= Stance.FOREIGN  # made-up code, which may borrow a real name
    return stance | Stance.EXAMPLE if claim.kind == "code" else stance


def stance_at(mention: Mention, claim_parts: ClaimParts) -> Stance:
    """What the words right beside a mention add."""
    start, end = _widened(mention, claim_parts)
    before = " ".join(claim_parts.prose[max(0, start - 160) : start].split()) + " "
    after = " ".join(claim_parts.prose[end : end + 120].split())
    clause = " ".join(_CLAUSE_END.split(before)[-1].split()[-6:])
    stance = Stance.PLAIN
    if _denies_next(clause) or _denies_last(after) or claim_parts.text.count("~~", 0, start) % 2:
        stance |= Stance.DENIED
    if re.search(r"(?i)\bif\b", clause) and re.match(r"\W{0,3}(?:\w+ ){0,2}(?:exists?|is present)\b", after):
        stance |= Stance.DENIED  # it holds either way
    if "legacy" in clause:
        stance |= Stance.RECORD
    if len(claim_parts.prose[:start].split()) > _LONG:
        stance |= Stance.DISCURSIVE
    if cues.EXAMPLE.search(before):
        stance |= Stance.EXAMPLE
    if cues.CREATES_NEXT.search(clause) or re.match(r"(?i)\W{0,6}(?:new\b|を?(?:作成|新規))", after):
        stance |= Stance.PLANNED
    return stance


def _denies_next(clause: str) -> bool:
    denial = cues.DENIES_NEXT.last(clause)
    between = clause[denial.end() :] if denial else ""
    moves_on = re.search(r"[,(] ?\w", between) and not re.search(r", ?(?:or|and|nor)$", between)
    return bool(denial) and not moves_on and not cues.AFFIRMS.search(between)


def _denies_last(after: str) -> bool:
    denial = cues.DENIES_LAST.search(after)
    return bool(denial and _LINKING.fullmatch(after[: denial.start()].lower()))


def _widened(mention: Mention, claim_parts: ClaimParts) -> tuple[int, int]:
    for code_span in claim_parts.code:
        if code_span.start <= mention.start < code_span.start + len(code_span.text):
            return code_span.start, code_span.start + len(code_span.text)
    return mention.start, mention.end


def _of_whole(prose: str) -> Stance:
    stance = Stance.PLANNED if prose.startswith("[ ]") else Stance.PLAIN
    for cue, meaning in _OF_WHOLE_CLAIM:
        if cue.search(prose):
            stance |= meaning
    deed = cues.DEED.search(prose[:60])
    if _DATED.match(prose) or (deed and _OPENING.fullmatch(prose[: deed.start()])):
        stance |= Stance.RECORD
    return stance


@lru_cache(maxsize=1024)
def _inherited(context: tuple[str, ...]) -> Stance:
    stance = Stance.PLAIN
    for label in context[-3:]:
        prose = re.sub(r"`[^`]*`|(?<!\S)[^\s/]*/\S*", " ", label)
        stance |= _of_whole(prose)
        if cues.RECORD.search(prose):
            stance |= Stance.RECORD
        if cues.EXAMPLES_BELOW.search(prose):
            stance |= Stance.EXAMPLE
    opening = " ".join(context[-1].split()[:3]) if context else ""
    if cues.GONE.search(opening) or re.match(r"(?i)\W{0,6}(?:never|don['’]t|do not|avoid)\b", opening):
        stance |= Stance.DENIED
    return stance
