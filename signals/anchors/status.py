"""The words with which a claim calls something unfinished."""

import re

from msgspec import Struct

from signals.anchors import cues
from signals.anchors.extract import Reading
from signals.anchors.mention import Mention

_SEVERITY = re.compile(r"\W{0,4}(?:CRITICAL|WARNING|HIGH|MEDIUM|BUG|OPEN|NEXT)\b")
# A standing order reports no status, whether it is stressed with CRITICAL or speaks of bugs.
_ORDER = re.compile(
    r"\W{0,4}(?:[A-Z]{3,9}\W{1,6})?(?:If|When|Always|Never|ALWAYS|NEVER)\b|[^.]{0,80}\bmust\b"
)
_LABEL = re.compile(  # set apart, as in "Blocked: the key", "| pending |" or "It is pending."
    rf"(?i:(?:^|[|(:—–]|\b(?:is|are) )[\s*_]{{0,4}}(?:{cues.UNFINISHED_LABEL.words})"
    rf"[\s*_]{{0,4}}(?:[|):—–]|\.?$))"
    r"|\bTODO\b"
)
_SETTLED = re.compile(r"(?i)\A\[x\]|\A\W{0,4}(?:fixed|resolved|done)\b|✅|~~")
_CHECKLIST = re.compile(
    r"(?i)checklist|before|verify|when |definition of done|quality|review|pre-commit|adding|how to|add an? "
)
_AWAITED = re.compile(
    r"(?i)\bnot? (?:\w+ ){0,3}yet\b|n['’]t (?:\w+ ){0,2}yet\b|\bto be (?:created|written)|未実装|尚未"
)
_UNTESTED = re.compile(r"(?i)\bno (?:unit )?tests? (?:yet |exists? )?(?:for|of) +$")


class Status(Struct, frozen=True):
    words: str
    is_plain: bool  # the words surely report a status
    is_own: bool  # the claim itself calls its subject unfinished, as opposed to a heading or a severity


def status_of(reading: Reading) -> Status | None:
    claim, prose = reading.claim, _prose(reading)
    if claim.kind in ("heading", "code", "command") or _SETTLED.search(prose):
        return None
    if prose.startswith("[ ]"):
        return Status("unticked", True, True) if _is_open_box(reading) else None
    own = _SEVERITY.match(prose) or cues.UNFINISHED.search(prose) or _LABEL.search(prose)
    if own and not _ORDER.search(prose):
        return Status(_tidy(own), True, own.re != _SEVERITY)
    for label in claim.context[-2:]:
        if above := cues.UNFINISHED.search(label[:60]) or cues.UNFINISHED_LABEL.search(label[:60]):
            return Status(_tidy(above), True, False)
    found = own or cues.UNFINISHED_LABEL.search(prose)
    return Status(_tidy(found), False, False) if found else None


def is_awaited(reading: Reading) -> bool:
    return _is_open_box(reading) or bool(_AWAITED.search(_prose(reading)))


def is_called_awaited(reading: Reading, mention: Mention) -> bool:
    """As in "`Cart` is not yet implemented"."""
    after = " ".join(reading.claim_parts.prose[mention.end : mention.end + 60].split())
    found = _AWAITED.search(after)
    return found is not None and after[: found.start()].strip("() ") in ("", "is", "does", "has")


def is_called_untested(reading: Reading, mention: Mention) -> bool:
    return bool(_UNTESTED.search(reading.claim_parts.prose[max(0, mention.start - 40) : mention.start]))


def _is_open_box(reading: Reading) -> bool:
    """The boxes of a recurring checklist are never ticked."""
    claim = reading.claim
    return claim.text.startswith("[ ]") and not any(map(_CHECKLIST.search, claim.context[-2:]))


def _prose(reading: Reading) -> str:
    return " ".join(reading.claim_parts.prose.split())


def _tidy(found: re.Match[str]) -> str:
    return re.sub(r"^(?:is|are) ", "", found[0].lower()).strip("*_:|( ")
