"""Where an edit goes in a note, and the line ends, indentation and quoting that its place needs."""

import json
import re
from itertools import accumulate

from signals.notes import front_matter
from signals.notes.markup import lines_of
from signals.text import comparing
from signals.text.comparing import Splice
from signals.text.files import Decoded
from store.records import Block, Claim

LINE_END = re.compile(r"\r\n|\r|\n")


def fitted(text: str, claim: Claim, fix: str, block: Block | None = None) -> Splice:
    """The change to the note's text. The fix replaces the claim, or the block around it."""
    newline, (first, *rest) = Decoded(text).newline, LINE_END.split(fix)
    if block:
        return Splice(*span_of(text, claim, block), newline.join([first, *rest]))
    is_one_line_value = claim.kind == "description" and claim.line_start == claim.line_end
    if claim.kind in ("row", "heading") or is_one_line_value:
        first, rest = " ".join([first, *map(str.strip, rest)]), []
    if claim.kind == "description":
        return Splice(claim.start, claim.end, _as_yaml(text, claim, newline.join([first, *rest])))
    lead = text[max(text.rfind("\n", 0, claim.start), text.rfind("\r", 0, claim.start)) + 1 : claim.start]
    marker = re.match(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*", lead)
    indent = re.sub(r"[^\t>]", " ", marker[0]) if marker else ""
    if any(not line.startswith(indent) for line in LINE_END.split(claim.text)[1:]):
        indent = ""  # the note's own lines do without it
    rest = [line if line.startswith(indent) or not line else indent + line.lstrip() for line in rest]
    return Splice(claim.start, claim.end, newline.join([first, *rest]))


def span_of(text: str, claim: Claim, block: Block) -> tuple[int, int]:
    """The block's lines, without the end of the last."""
    lines = lines_of(text)
    starts = [0, *accumulate(map(len, lines))]
    first = min(max(claim.line_start - 1 - block.above, 0), len(lines) - 1)
    last = min(first + block.text.count("\n"), len(lines) - 1)
    return starts[first], starts[last] + len(lines[last].rstrip("\r\n"))


def holds(redacted_note: str, claim: Claim, block: Block) -> bool:
    """Whether the lines around the claim are still those of the block."""
    present = redacted_note[slice(*span_of(redacted_note, claim, block))] if redacted_note else ""
    return LINE_END.sub("\n", present) == block.text


def _as_yaml(text: str, claim: Claim, value: str) -> str:
    quoted = json.dumps(value, ensure_ascii=False)
    for spelling in (value, quoted, quoted[1:-1], value.replace("'", "''")):
        if not front_matter.parse(comparing.spliced(text, [Splice(claim.start, claim.end, spelling)])).error:
            return spelling
    return value  # the front matter was not valid before either
