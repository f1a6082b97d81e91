"""What kind of text an anchor stands in."""

import posixpath
import re
from collections import defaultdict
from typing import Literal

from signals.anchors.mention import Mention, Stance
from signals.facts import grounding
from signals.facts.bases import context_bases, own_bases
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.following import is_run_or_linked, is_whole_path, path_of
from signals.facts.names import may_define
from signals.notes.locations import ON_REQUEST, kind_of
from signals.policy import Setting
from signals.symbols.files import is_product_source
from signals.symbols.tokens import words_in
from store.records import Claim, Signal

_WELL_GROUNDED = 0.65  # the share of anchors that resolved
_INVENTORY = 0.85
_LONG_PARAGRAPH = 40  # words
_RULES = re.compile(r"(?:rules(?:-[^/]*)?|instructions)/")
_ARCHIVE = re.compile(r"(?i)(?:^|/)[._]?(?:archive[sd]?|backups?)/")


def setting_of(facts: ClaimFacts, signal: Signal) -> Setting:
    start, end = signal.span or (0, 0)
    stance = facts.stance(Mention(signal.kind or "value", signal.subject, start, end, "prose"))
    if Stance.DENIED in stance:
        return Setting.DENIED
    if Stance.RECORD in stance or _is_put_away(facts):
        return Setting.RECORD
    if not facts.has_code:
        return Setting.PLAIN
    if _is_ungrounded(facts, signal):
        return Setting.UNGROUNDED
    if Stance.EXAMPLE in stance and not _misleads_as_an_example(facts, signal):
        return Setting.TENTATIVE if _is_taken_from_this_code(facts, signal) else Setting.UNGROUNDED
    if Stance.GENERATED in stance and _is_deleted_folder(facts, signal):
        return Setting.TENTATIVE  # a run may make it again
    if signal.kind != "path" or signal.broke_in:
        stance &= ~Stance.GENERATED
    if _is_tentative(facts, signal, stance):
        return Setting.TENTATIVE
    if stance:
        return Setting.HEDGED
    if signal.proof == "broke":
        return Setting.PLAIN
    return _of_entry(facts, signal, start) or _of_statement(facts, signal)


def _is_tentative(facts: ClaimFacts, signal: Signal, stance: Stance) -> bool:
    if Stance.TENTATIVE in stance or _is_known_to_be_gone(facts, signal):
        return True
    if _is_prescribed(facts, signal) or _lay_in_another_package(facts, signal):
        return True
    may_be_history = bool(stance) or signal.kind in ("symbol", "dependency")
    return may_be_history and _is_in_passing(facts, signal)


def _is_in_passing(facts: ClaimFacts, signal: Signal) -> bool:
    """Long paragraphs tell stories: of a bug, of a port, of how things were. Short ones state facts."""
    if facts.claim.kind not in ("sentence", "item", "row") or not signal.span:
        return False
    if signal.kind == "path" and "/" in signal.subject.strip("/"):
        return False  # who gives the folder too means the file to be found
    if facts.opens_entry(signal.span[0]) or is_run_or_linked(facts, signal):
        return False
    return _words_in_paragraph(facts) > _LONG_PARAGRAPH


def _words_in_paragraph(facts: ClaimFacts) -> int:
    claim = facts.claim
    if claim.kind != "sentence" or not claim.file or claim.entry_id:
        return len(claim.text.split())
    return facts.code.once(_paragraph_sizes, claim.file).get(claim.key, 0)


def _paragraph_sizes(code: Codebase, file: str) -> dict[str, int]:
    """In words, by the key of each sentence."""
    paragraphs: list[list[Claim]] = []
    for claim in code.neighbours.of_note(file):
        if claim.kind != "sentence":
            continue
        if not paragraphs or claim.line_start > paragraphs[-1][-1].line_end + 1:
            paragraphs.append([])
        paragraphs[-1].append(claim)
    sizes: dict[str, int] = {}
    for paragraph in paragraphs:
        size = sum(len(claim.text.split()) for claim in paragraph)
        sizes |= {claim.key: size for claim in paragraph}
    return sizes


def _of_entry(facts: ClaimFacts, signal: Signal, start: int) -> Setting | None:
    if not signal.kind or not facts.opens_entry(start):
        return None
    others = grounding.of_list(facts, signal.kind).without(signal.subject)
    enough = 2 if signal.broke_in else 3  # other entries
    if others.size >= enough and others.share >= _INVENTORY:
        return Setting.INVENTORY
    note = grounding.of_note(facts).without(signal.subject)
    is_well_grounded = note.size >= grounding.FEW and note.share >= _WELL_GROUNDED
    return Setting.ENTRY if is_well_grounded and signal.kind == "path" else None


def _of_statement(facts: ClaimFacts, signal: Signal) -> Setting:
    """A slip comes alone, whereas a plan names many things that never were."""
    if signal.proof != "never":
        return Setting.PLAIN
    others = grounding.of_section(facts).without(signal.subject).unresolved
    return Setting.UNGROUNDED if len(others) > 1 else Setting.PLAIN


def _is_prescribed(facts: ClaimFacts, signal: Signal) -> bool:
    """A file among a folder of rules says where things should go and what to use, here or anywhere."""
    folder, name = posixpath.split(facts.note_path or "")
    if facts.file_kind != "instructions" or kind_of(name) or not _RULES.search(f"{folder}/"):
        return False
    if signal.kind == "symbol":
        return not grounding.of_section(facts).without(signal.subject).resolved
    if signal.rule not in ("path-deleted", "path-renamed", "path-missing", "glob-empty", "module-removed"):
        return False
    is_moved = signal.replacement is not None or (signal.rule == "glob-empty" and "/" not in signal.subject)
    if is_moved and f"`{signal.subject}" in facts.claim.text:
        return False
    path = path_of(facts, signal)
    return not (is_run_or_linked(facts, signal) or (path and is_whole_path(facts, path)))


def _lay_in_another_package(facts: ClaimFacts, signal: Signal) -> bool:
    """A package's note may mean its own thing of that name, or that of a project which it generates."""
    if signal.was_in is None or facts.covers(signal.was_in):
        return False
    if signal.proof == "probably-broke":
        return False  # the doubt is counted already
    named = (*facts.once(own_bases), *facts.once(context_bases))
    if signal.kind in ("command", "dependency", "version"):
        return posixpath.dirname(signal.was_in) not in named
    path = path_of(facts, signal)
    if path is None or path.form == "link" or signal.replacement:
        return False
    if path.form == "entry":
        return "/" not in signal.was_in  # any project's tree has a `src/` at its top
    tail = path.value.strip("./")
    return signal.was_in.endswith(tail) and signal.was_in.removesuffix(tail).rstrip("/.") not in named


def _is_put_away(facts: ClaimFacts) -> bool:
    """In an archive of documents. A package may be called `backup` too."""
    if not facts.has_code or not _ARCHIVE.search(facts.note_path or ""):
        return False
    return not any(map(is_product_source, facts.code.now.below(posixpath.dirname(facts.note_path or ""))))


def _misleads_as_an_example(facts: ClaimFacts, signal: Signal) -> bool:
    """A dead name in an example still makes its point. A command, or a name that was respelt, does not."""
    path = path_of(facts, signal)
    if path and facts.claim.kind == "code" and path.form in ("prose", "argument"):
        return False  # it labels the sample, and would not be copied with it
    if signal.kind in ("path", "symbol"):
        return signal.replacement is not None
    return signal.kind in ("command", "count")


def _is_taken_from_this_code(facts: ClaimFacts, signal: Signal) -> bool:
    """Whether an example shows the project's own thing, and does not just happen to share its name."""
    if signal.kind == "path":
        return "/" in signal.subject.strip("/") or f"`{signal.subject}`" in facts.claim.text
    if signal.kind != "symbol":
        return False
    use = facts.code.once(_use_in_note, facts.claim.file or "", signal.subject)
    return use == "stated" or (use == "shown" and f"{signal.subject}(" in facts.claim.text)


def _use_in_note(code: Codebase, file: str, name: str) -> Literal["stated", "made-up", "shown"]:
    """The note has the name outside its examples, or an example defines it, or neither."""
    claims = code.once(_claims_by_word, file).get(name, [])
    if any(_states(code, claim, name) for claim in claims):
        return "stated"
    return "made-up" if any(may_define(claim.text, name) for claim in claims) else "shown"


def _claims_by_word(code: Codebase, file: str) -> dict[str, list[Claim]]:
    found = defaultdict(list)
    for claim in code.neighbours.of_note(file):
        for word in set(words_in(claim.text)):
            found[word].append(claim)
    return found


def _states(code: Codebase, claim: Claim, name: str) -> bool:
    reading = code.neighbours.reading(claim)
    named = (mention for mention in reading.of_kind("symbol") if mention.value == name)
    return any(Stance.EXAMPLE not in reading.stance(mention) for mention in named)


def _is_deleted_folder(facts: ClaimFacts, signal: Signal) -> bool:
    return signal.rule == "path-deleted" and facts.code.gone.has_folder(signal.was_in or "")


def _is_ungrounded(facts: ClaimFacts, signal: Signal) -> bool:
    if signal.proof == "contradicted" and grounding.of_section(facts, "build").unresolved:
        return True  # a list of commands for several kinds of project
    if signal.kind == "command" and facts.file_kind not in ON_REQUEST:
        return False  # the build files have the last word, unless a skill may be about another project
    is_note_low = grounding.of_note(facts).without(signal.subject).is_low
    # An anchor that held is proof in itself, and a list of things to do names what is not there yet.
    if not is_note_low and signal.proof in ("broke", "probably-done"):
        return False
    section = grounding.of_section(facts).without(signal.subject)
    if section.size >= grounding.FEW and section.share >= _INVENTORY:
        return False
    return is_note_low or section.is_low


def _is_known_to_be_gone(facts: ClaimFacts, signal: Signal) -> bool:
    """Whether the claim also gives the new name, or another claim of the note denies the old one."""
    if signal.replacement and signal.kind in ("path", "symbol") and signal.rule != "symbol-moved":
        new = "/" + posixpath.splitext(signal.replacement.rstrip("/"))[0]
        others = (m.value for m in facts.reading.of_kind(signal.kind) if m.value != signal.subject)
        if any(new.endswith("/" + posixpath.splitext(name.rstrip("/"))[0]) for name in others):
            return True
    for other in facts.neighbours.naming(posixpath.basename(signal.subject)):
        if other.file != facts.claim.file or not facts.neighbours.tells_of_removal(other):
            continue
        reading = facts.neighbours.reading(other)
        if any(m.value == signal.subject and Stance.DENIED in reading.stance(m) for m in reading.mentions):
            return True
    return False
