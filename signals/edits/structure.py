"""Checks that new text leaves the Markdown whole, and pushes nothing past what an agent loads."""

import os
import re
from pathlib import Path

from signals.edits.outline import surroundings
from signals.loading.caps import cut_codex, cut_index
from signals.notes.blocks import block_tokens
from signals.notes.index import INDEX
from signals.notes.markup import breaks_in, lines_of, prose_only
from signals.text import comparing
from signals.text.comparing import Splice
from store.records import Claim

_CODE = ("tree", "command", "code")
_FENCE = re.compile(r"(?m)^[ \t>]*(?:```|~~~)")
_WHOLE_LINK = re.compile(r"\[[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*\]\((?:[^()]|\([^()]*\))+\)")


def damage(text: str, claim: Claim, change: Splice) -> str | None:
    """What the change to the claim, or to lines around it, would break in the note."""
    old, file = text[change.start : change.end], claim.file or ""
    if claim.kind in _CODE and _unclosed(change.new, "(){}[]") != _unclosed(old, "(){}[]"):
        return "it leaves a bracket unmatched"
    if claim.kind not in _CODE and (opened := _open_markup(change.new) - _open_markup(old)):
        return f"it leaves {min(opened)} unclosed"
    if claim.kind == "row" and _cell_counts(change.new) - _cell_counts(old):
        return "it changes the number of cells in the row"
    if claim.kind == "heading" and _slug(old) != _slug(change.new) and f"](#{_slug(old)})" in text:
        return "a link in the note points at this heading"
    if claim.kind not in ("description", "pattern", "conflict") and _disturbs_neighbours(text, file, change):
        return "it changes how the Markdown around it is read"
    return _past_cap(Path(file), text, change)


def splits_code(claim: Claim, removed: str) -> bool:
    return claim.kind == "code" and any(_unclosed(removed, "(){}[]"))


def _unclosed(text: str, pairs: str) -> list[int]:
    return [text.count(left) - text.count(right) for left, right in zip(pairs[::2], pairs[1::2], strict=True)]


def _open_markup(text: str) -> set[str]:
    prose = prose_only(text)
    is_open = {
        "a code span": text.count("`") % 2 == 1,
        "bold text": re.sub(r"\*\*/|/\*\*", "", prose).count("**") % 2 == 1,
        "a link": "](" in _WHOLE_LINK.sub("", prose),
        "a comment": "<!--" in prose,
        "a bracket": any(excess > 0 for excess in _unclosed(prose, "()（）")),
    }
    return {what for what, found in is_open.items() if found}


def _cell_counts(rows: str) -> set[int]:
    return {
        len(re.findall(r"(?<!\\)\|", row.strip().strip("|"))) for row in lines_of(rows) if "|" in row
    } or {0}


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.strip("# ").lower()).replace(" ", "-")


def _disturbs_neighbours(text: str, file: str, change: Splice) -> bool:
    first, last = surroundings(text, change.start, change.end)
    before, old, after = text[first : change.start], text[change.start : change.end], text[change.end : last]
    if len(_FENCE.findall(old)) % 2 != len(_FENCE.findall(change.new)) % 2:
        return True
    return _blocks_after(before + old, after, file) != _blocks_after(before + change.new, after, file)


def _blocks_after(head: str, tail: str, file: str) -> list[tuple[str, int, int]]:
    """The leaf blocks that start in the lines after `head`, each with its depth and line."""
    above = breaks_in(head)
    leaves = ("paragraph_open", "heading_open", "tr_open", "fence", "code_block")
    tokens = (token for token in block_tokens(head + tail, file) if token.type in leaves)
    return [(t.type, t.level, t.map[0] - above) for t in tokens if t.map and t.map[0] > above]


def _past_cap(path: Path, text: str, change: Splice) -> str | None:
    old = text[change.start : change.end]
    if len(change.new.encode()) <= len(old.encode()) and breaks_in(change.new) <= breaks_in(old):
        return None
    new = comparing.spliced(text, [change])
    if path.name == INDEX:
        before, after = cut_index(text), cut_index(new)
    elif path.name.startswith("AGENTS."):
        others = _codex_chain(path)
        before, after = cut_codex(text, others), cut_codex(new, others)
    else:
        return None
    return f"it pushes a line past the load cap ({after.cap})" if len(after.lost) > len(before.lost) else None


def _codex_chain(path: Path) -> int:
    """The bytes that the notes above this one take of the cap that they share."""
    from signals.loading.trace import trace

    loaded = trace(path.parent, "codex", nearby=False).loaded
    return next((one.cap.before for one in loaded if one.cap and os.path.realpath(one.file) == str(path)), 0)
