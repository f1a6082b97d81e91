"""Tells "X is there" from "X was removed", "never use X", "for example X" and "create X"."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from signals.anchors import cues
from signals.anchors.mention import Mention, Stance
from signals.anchors.parts import ClaimParts
from signals.notes.locations import kind_of
from store.records import Claim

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
    r"|[/_-](?:plan|proposal|roadmap)[_.-][^/]*$"
)
_NUMBERED = re.compile(r"[a-z]{4}[_-]?\d")  # as in "phase2" or "issue-10"
_ENDING = re.compile(r"(?:ation|ing|e?s|ed?)?$")


def stance_of_claim(claim: Claim, claim_parts: ClaimParts) -> Stance:
    """What holds for everything that the claim names."""
    stance = _inherited(claim.context) | _of_whole(" ".join(claim_parts.prose.split()))
    if claim.file and _is_named_like_a_record(claim.file):
        stance |= Stance.RECORD
    if claim.kind == "code":
        stance |= Stance.EXAMPLE
    return stance


@lru_cache(maxsize=256)
def _is_named_like_a_record(file: str) -> bool:
    """A journal or a plan; or, among memories, one of a series or one that is named after a deed."""
    folder, _, name = file.lower().rpartition("/")
    if kind_of(name) == "instructions":
        return False  # its folder is the project or a package, whatever that is called
    if _JOURNAL.search(f"{folder.rpartition('/')[2]}/{name}"):
        return True
    if "memor" not in "/".join(folder.split("/")[-2:]):
        return False
    words = re.findall("[a-z]+", name)
    deeds = (_ENDING.sub("ed", word, count=1) for word in words[1:])
    return bool(
        _NUMBERED.search(name) or cues.DEED.search(" ".join(deeds)) or cues.RECORD.search(" ".join(words))
    )


def stance_at(mention: Mention, claim_parts: ClaimParts) -> Stance:
    """What the words right beside a mention add."""
    start, end = _widened(mention, claim_parts)
    before = " ".join(claim_parts.prose[max(0, start - 160) : start].split()) + " "
    after = " ".join(claim_parts.prose[end : end + 120].split())
    clause = " ".join(_CLAUSE_END.split(before)[-1].split()[-6:])
    stance = Stance.PLAIN
    is_struck_out = claim_parts.text.count("~~", 0, start) % 2
    if is_struck_out or _governs(cues.DENIES_NEXT, clause) or _denies_last(after):
        stance |= Stance.DENIED
    if _is_asked_for(clause, after):
        stance |= Stance.DENIED  # it holds either way
    if _is_in_an_example(before):
        stance |= Stance.EXAMPLE
    if _governs(cues.CREATES_NEXT, clause) or re.match(r"(?i)\W{0,6}(?:new\b|を?(?:作成|新規))", after):
        stance |= Stance.TENTATIVE
    if _illustrates_a_pattern(claim_parts.text[mention.start : mention.end], claim_parts):
        stance |= Stance.TENTATIVE
    return stance


def _is_asked_for(clause: str, after: str) -> bool:
    """As in "if there is an X" and "if X exists"."""
    condition = re.search(r"(?i)\bif( there is an?$)?\b", clause)
    if condition is None:
        return False
    return bool(condition[1] or re.match(r"\W{0,3}(?:\w+ ){0,2}(?:exists?|is present)\b", after))


def _is_in_an_example(before: str) -> bool:
    """An example ends with its sentence, or with the bracket in which it began."""
    found = cues.EXAMPLE.last(before)
    if found is None:
        return False
    between = before[found.end() :]
    return between.count(")") <= between.count("(") and not re.search(r"[;。]|\S\s*\. | \. ", between)


def _illustrates_a_pattern(name: str, claim_parts: ClaimParts) -> bool:
    """As `CartBloc` does beside `*Bloc`."""
    patterns = (span.text for span in claim_parts.code if span.text.count("*") == 1)
    of_names = (pattern for pattern in patterns if pattern.rpartition("/")[2] != "*")
    return "*" not in name and any(fnmatchcase(name, pattern) for pattern in of_names)


def _governs(cue: cues.Cue, clause: str) -> bool:
    """Whether a cue word in the clause is about what follows the clause."""
    found = cue.last(clause)
    if found is None:
        return False
    between = clause[found.end() :]
    moves_on = re.search(r"[,(] ?\w", between) and not re.search(r", ?(?:or|and|nor)$", between)
    return not moves_on and not cues.AFFIRMS.search(between)


def _denies_last(after: str) -> bool:
    denial = cues.DENIES_LAST.search(after)
    return bool(denial and _LINKING.fullmatch(after[: denial.start()].lower()))


def _widened(mention: Mention, claim_parts: ClaimParts) -> tuple[int, int]:
    for code_span in claim_parts.code:
        if code_span.start <= mention.start < code_span.start + len(code_span.text):
            return code_span.start, code_span.start + len(code_span.text)
    return mention.start, mention.end


def _of_whole(prose: str) -> Stance:
    stance = Stance.TENTATIVE if prose.startswith("[ ]") else Stance.PLAIN
    if cues.HEDGE.search(prose) or cues.PLANNED.search(prose):
        stance |= Stance.HEDGED
    if cues.GENERATED.search(prose):
        stance |= Stance.GENERATED
    if cues.FOREIGN.search(prose):
        stance |= Stance.RECORD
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
        if cues.PLANNED.search(prose):
            stance |= Stance.TENTATIVE
        if cues.EXAMPLES_BELOW.search(prose):
            stance |= Stance.EXAMPLE
    opening = " ".join(context[-1].split()[:3]) if context else ""
    if cues.GONE.search(opening) or re.match(r"(?i)\W{0,6}(?:never|don['’]t|do not|avoid)\b", opening):
        stance |= Stance.DENIED
    return stance
