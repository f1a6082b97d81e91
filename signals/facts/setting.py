"""What kind of text an anchor stands in."""

import posixpath

from signals.anchors.mention import Mention, Stance
from signals.facts import grounding
from signals.facts.claim import ClaimFacts
from signals.policy import Setting
from signals.symbols.files import SOURCE_EXTENSIONS, extension
from store.records import Signal

_FEW = 5  # anchors; fewer say nothing about a text
_GROUNDED = 0.5  # the share of them that must have resolved
_WELL_GROUNDED = 0.65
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
    if _is_sample(facts, signal) or Stance.TENTATIVE in stance or _is_known_to_be_gone(facts, signal):
        return Setting.TENTATIVE
    if signal.kind != "path" or signal.broke_in:
        stance &= ~Stance.GENERATED
    if stance:
        return Setting.HEDGED
    if not signal.kind or not facts.opens_entry(start) or signal.proof == "broke":
        return Setting.PLAIN
    others = grounding.of_list(facts, signal.kind).without(signal.subject)
    enough = 2 if signal.broke_in else 3  # other entries
    if others.size >= enough and others.share >= _INVENTORY:
        return Setting.INVENTORY
    note = grounding.of_note(facts).without(signal.subject)
    is_well_grounded = note.size >= _FEW and note.share >= _WELL_GROUNDED
    return Setting.ENTRY if is_well_grounded and signal.kind == "path" else Setting.PLAIN


def _is_sample(facts: ClaimFacts, signal: Signal) -> bool:
    """A dead name in a sample may still make its point. A path, or a name that was respelt, misleads."""
    if facts.claim.kind != "code" or signal.kind in ("path", "command"):
        return False
    return signal.kind != "symbol" or signal.replacement is None


def _is_ungrounded(facts: ClaimFacts, signal: Signal) -> bool:
    if signal.proof == "contradicted" and grounding.of_section(facts, "build").unresolved:
        return True  # a list of commands for several kinds of project
    if signal.kind == "command":
        return False  # the build files have the last word on what can be run
    if signal.proof == "broke" and extension(signal.subject) in SOURCE_EXTENSIONS:
        return False  # no borrowed text names a source file that the project had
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


def _is_known_to_be_gone(facts: ClaimFacts, signal: Signal) -> bool:
    """Whether the claim also gives the new name, or another claim of the note denies the old one."""
    if signal.replacement and signal.kind in ("path", "symbol") and signal.rule != "symbol-moved":
        new = "/" + posixpath.splitext(signal.replacement.rstrip("/"))[0]
        others = (m.value for m in facts.reading.of_kind(signal.kind) if m.value != signal.subject)
        if any(new.endswith("/" + posixpath.splitext(name)[0]) for name in others):
            return True
    for other in facts.neighbours.naming(posixpath.basename(signal.subject)):
        if other.file != facts.claim.file or not facts.neighbours.tells_of_removal(other):
            continue
        reading = facts.neighbours.reading(other)
        if any(m.value == signal.subject and Stance.DENIED in reading.stance(m) for m in reading.mentions):
            return True
    return False
