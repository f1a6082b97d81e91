"""Finds the false words in a claim, and vets their replacement."""

import re

from signals.claim_set import ClaimSet
from signals.edits import checks
from signals.edits.masking import Dead
from signals.secrets import MARK, redact
from store.records import Claim

MAX_GROWTH = 240  # characters; a correction is minimal
_BLOCK = re.compile(r"(?m)^[ \t]*(?:(?:#+|[-+*]|\d+[.)])(?!\S)|[<>]|~~~|```|---|===)")


def locate(words: str, text: str) -> re.Match[str] | None:
    """Where `words` stand in `text`, however they are wrapped."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    return (re.search(rf"(?<!\w){pattern}(?!\w)", text) or re.search(pattern, text)) if pattern else None


def mentions(words: str, text: str) -> bool:
    """As `locate`, but forgiving of letter case and Markdown."""
    wanted, whole = (re.sub(r"[\W_]+", "", each).casefold() for each in (words, text))
    return wanted in whole


def corrected(claim: Claim, false_part: str, correction: str, claim_set: ClaimSet) -> str | None:
    """The claim's new text, unless the change is unclear, is more than a correction, or fails a check."""
    text, correction = redact(claim.text), " ".join(correction.split())
    found = locate(false_part, text)
    if not found or not correction or locate(false_part, text[found.end() :]):
        return None
    fix = text[: found.start()] + correction + text[found.end() :]
    if fix == text or len(fix) > len(text) + MAX_GROWTH or not correction.isprintable():
        return None
    if redact(fix) != fix or _markup(fix) != _markup(text):
        return None
    [outcome] = checks.check(claim_set, [checks.Edit(claim=claim, new=fix, false=[Dead(found[0], None)])])
    return None if outcome.objection else fix


def _markup(text: str) -> tuple[object, ...]:
    """What a correction must leave alone: open code spans, blocks, cells, comments, links and secrets."""
    imports = re.findall(r"(?<!\S)@[~./\w]\S*", text)
    outside = [target for target in imports if target.startswith(("@~", "@/")) or "../" in target]
    marks = [text.count(mark) for mark in ("|", "<!--", "://", "](", MARK)]
    return text.count("`") % 2, len(_BLOCK.findall(text)), len(imports), outside, marks
