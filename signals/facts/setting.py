"""What kind of text an anchor stands in."""

import posixpath

from signals.anchors.mention import Mention, Stance
from signals.facts import grounding
from signals.facts.claim import ClaimFacts
from signals.policy import Setting
from store.records import Signal

_FEW = 5  # anchors; fewer say nothing about a text
_GROUNDED = 0.4  # the share of them that must have resolved
_INVENTORY = 0.85


def setting_of(facts: ClaimFacts, signal: Signal) -> Setting:
    start, end = signal.span or (0, 0)
    stance = facts.stance(Mention(signal.kind or "value", signal.subject, start, end, "prose"))
    if Stance.DENIED in stance:
        return Setting.DENIED
    if Stance.RECORD in stance:
        return Setting.RECORD
    if not facts.has_code:
        return Setting.PLAIN
    if _is_ungrounded(facts, signal):
        return Setting.UNGROUNDED
    if _is_sample(facts, signal) or Stance.PLANNED in stance or _is_called_gone(facts, signal):
        return Setting.TENTATIVE
    if signal.kind != "path":
        stance &= ~Stance.GENERATED
    if stance:
        return Setting.HEDGED
    if signal.kind and facts.opens_entry(start) and signal.proof != "broke":
        others = grounding.of_list(facts, signal.kind).without(signal.subject)
        if others.size >= 2 and others.share >= _INVENTORY:
            return Setting.INVENTORY
    return Setting.PLAIN


def _is_sample(facts: ClaimFacts, signal: Signal) -> bool:
    """A dead name in a sample may still make its point. A path, or a name that was respelt, misleads."""
    if facts.claim.kind != "code" or signal.kind in ("path", "command"):
        return False
    return signal.kind != "symbol" or signal.replacement is None


def _is_ungrounded(facts: ClaimFacts, signal: Signal) -> bool:
    if signal.proof == "contradicted" and grounding.of_section(facts, "build").unresolved:
        return True  # a list of commands for several kinds of project
    is_note_low = _is_low(grounding.of_note(facts).without(signal.subject))
    # An anchor that held is proof in itself, and a list of things to do names what is not there yet.
    if not is_note_low and signal.proof in ("broke", "probably-done"):
        return False
    section = grounding.of_section(facts).without(signal.subject)
    if section.size >= _FEW and section.share >= _INVENTORY:
        return False
    return is_note_low or _is_low(section)


def _is_low(tally: grounding.Tally) -> bool:
    return tally.size >= _FEW and tally.share < _GROUNDED


def _is_called_gone(facts: ClaimFacts, signal: Signal) -> bool:
    """Whether another claim of the same note denies the name."""
    for other in facts.neighbours.naming(posixpath.basename(signal.subject)):
        if other.file != facts.claim.file or not facts.neighbours.tells_of_removal(other):
            continue
        reading = facts.neighbours.reading(other)
        if any(m.value == signal.subject and Stance.DENIED in reading.stance(m) for m in reading.mentions):
            return True
    return False
