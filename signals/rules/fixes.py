"""Writes a signal's replacement into the claim's text."""

import posixpath

from signals.anchors.mention import Mention
from signals.facts.claim import ClaimFacts
from signals.facts.places import places
from signals.text.spelling import as_in
from store.records import Signal


def fix_for(facts: ClaimFacts, signal: Signal) -> str | None:
    new = signal.replacement
    if new is None or signal.span is None or signal.rule == "symbol-moved":
        return None
    text, (start, end) = facts.claim.text, signal.span
    if signal.kind == "count" and not text[start].isdigit():
        return None
    if signal.kind == "path":
        place = next(p for p in facts.once(places) if p.mention.start == start and signal.was_in in p.paths)
        slash = "/" * (new.endswith("/") and place.path in facts.code.gone.files)
        new = _respelt(facts, place.mention, place.path, new.rstrip("/"))
        new = new and new + slash
    return text[:start] + new + text[end:] if new else None


def _respelt(facts: ClaimFacts, mention: Mention, old: str, new: str) -> str | None:
    """The new path, written from the same folder and in the same style as the old one."""
    written = facts.claim.text[mention.start : mention.end]
    core = written.rstrip("/").removeprefix(f"{facts.code.repo.root}/").lstrip("@/").removeprefix("./")
    if written != mention.value or any(character.isspace() for character in new):
        return None  # one of several choices in braces, or escaped
    own = as_in(old, core)
    if core.startswith("../") or (mention.form == "link" and old != own):
        base = posixpath.dirname(facts.note_path or "")
        return written.replace(core, posixpath.relpath(f"/{new}", f"/{base}"))
    if not old.endswith(own):
        return None
    base = old.removesuffix(own)
    if mention.form == "entry" and not new.startswith(base):
        return None  # it belongs on another branch of the tree
    before, _, after = written.rpartition(core)
    return before + new.removeprefix(base) + after
