"""Holds the removals that hygiene rules propose to the standard of the others."""

import re

from signals.edits.outline import Outline
from store.records import Action, Claim

_MAX_OTHER_WORDS = 3


def action_for_removal(note: str, claim: Claim, rule: str, subject: str) -> Action:
    """`supersede` only if nothing else would go with the claim, or be cut loose by its going."""
    outline = Outline(note, claim.file or "", claim.start, claim.end)
    if claim.kind in ("heading", "description", "code") or len(outline.unit(claim)) > 1:
        return "rewrite"
    if rule != "poisoned":
        return "supersede"
    before, _, after = claim.text.partition(subject)
    is_alone = len(before.split()) <= _MAX_OTHER_WORDS and not re.search(r"[.;!?。]\s+\w", after)
    return "supersede" if is_alone else "rewrite"
