"""What else must change when a claim is cut, for the note to stay good Markdown. No claim is touched."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from signals.edits.outline import surroundings
from signals.notes.blocks import block_tokens
from signals.notes.front_matter import body_start
from signals.notes.markup import blank, lines_of, without_comments
from signals.notes.trees import drawing_width
from signals.text.comparing import Splice
from store.records import ClaimKind

MARK = "<!-- observerd: superseded"

_MARKER = re.compile(r"[ \t>]*+(?P<marker>(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)*+)(?:\[[ xX]\][ \t]+)?")
_NUMBER = re.compile(r"[ \t>]*+(\d{1,9})[.)]")
_GAP = re.compile(r"(?:[ \t]*+(?:\r\n|\r|\n)[ \t>]*+)++")
_LAST_BRANCH = re.compile(r"[└┗╰`\\](?=[─━-])")
_CITES_NUMBER = re.compile(r"(?i)\b(?:step|item|rule|point)s? #?\d")
_WRAPPER = re.compile(r"\s*+```(?:md|markdown)(?=[\r\n])")


class Block(NamedTuple):
    type: str
    first: int
    stop: int  # the line after its last
    level: int


class _Page:
    def __init__(self, text: str, *, cites_numbers: bool) -> None:
        self.text, self.cites_numbers = text, cites_numbers
        self.lines = lines_of(text)
        self.starts = [0, *accumulate(map(len, self.lines))]
        body = body_start(text)
        visible = blank(text[:body]) + without_comments(text[body:])
        if wrapper := _WRAPPER.match(visible):  # a note pasted from a chat, fence and all
            visible = blank(wrapper[0]) + visible[wrapper.end() :].rstrip().removesuffix("```")
        tokens = block_tokens(visible, "The note")
        self.blocks = [Block(t.type, t.map[0], t.map[1], t.level) for t in tokens if t.map]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def around(self, line: int, *types: str) -> Block | None:
        """The innermost block of these types that holds the line."""
        holding = (b for b in reversed(self.blocks) if b.type in types and b.first <= line < b.stop)
        return next(holding, None)

    def children(self, parent: Block) -> list[Block]:
        inside = (block for block in self.blocks if parent.first <= block.first < parent.stop)
        return [block for block in inside if block.level == parent.level + 1]

    def blank(self, line: int) -> bool:
        """Beyond either end counts as blank."""
        return not 0 <= line < len(self.lines) or not self.lines[line].strip(" \t\r\n>")


def tidy(text: str, start: int, end: int, kind: ClaimKind, mark: str = "") -> list[Splice]:
    """The splices around `text[start:end]`. `text` ends a line; `mark` is left where Markdown allows one."""
    first, last = surroundings(text, start, end)
    page = _Page(text[first:last], cites_numbers=bool(_CITES_NUMBER.search(text)))
    splices = _tidy(page, start - first, end - first, kind, mark)
    return [Splice(first + splice.start, first + splice.end, splice.new) for splice in splices]


def _tidy(page: _Page, start: int, end: int, kind: ClaimKind, mark: str) -> list[Splice]:
    text = page.text
    first, last = page.line_at(start), page.line_at(end - 1)
    prefix = text[page.starts[first] : start]
    suffix = text[end : page.starts[last + 1]].rstrip("\r\n")
    lead = _MARKER.match(prefix)
    assert lead is not None
    if kind in ("sentence", "item"):
        after, before = suffix.strip().removesuffix("\\"), prefix[lead.end() :].strip()
    else:  # drawing characters, prompts and pipes belong to the line
        after, before = "".join(re.findall(r"\w", suffix)), "".join(re.findall(r"\w", prefix[lead.end() :]))
    if before and not after.strip("*_"):
        return [Splice(start - (len(prefix) - len(prefix.rstrip())), start)]
    if after:
        return [Splice(end, end + len(suffix) - len(suffix.lstrip()))]

    item = page.around(first, "list_item_open")
    item = item if item and item.first == first and lead["marker"] else None
    if item and _has_more_prose(page, item, last) and (gap := _GAP.match(text, end)):
        return [Splice(*gap.span())]  # the item's next words move up to its marker
    return _whole_lines(page, Splice(start, end), item, kind, mark)


def _has_more_prose(page: _Page, item: Block, last: int) -> bool:
    rest = [block for block in page.children(item) if block.stop > last + 1]
    return bool(rest) and rest[0].type == "paragraph_open"


def _whole_lines(page: _Page, claim: Splice, item: Block | None, kind: ClaimKind, mark: str) -> list[Splice]:
    first, stop = page.line_at(claim.start), page.line_at(claim.end - 1) + 1
    newline = page.lines[stop - 1][len(page.lines[stop - 1].rstrip("\r\n")) :]
    more = list(_close_branch(page, first)) if kind == "tree" else []
    if item:
        more += _lift_children(page, item, stop)
        more += _renumber(page, item)
    first, stop = _with_frame(page, first, stop)
    filler = ""
    if mark and _takes_mark(page, first, stop, item):
        filler = f"{MARK} {mark} -->{newline}"
    elif not page.blank(first - 1) and not page.blank(stop):
        filler = newline if _separates(page, first, stop) else ""
    else:
        first, stop = _with_blank(page, first, stop)
    own = [Splice(page.starts[first], claim.start), Splice(claim.end, page.starts[stop], filler)]
    return own + [splice for splice in more if not page.starts[first] <= splice.start < page.starts[stop]]


def _with_frame(page: _Page, first: int, stop: int) -> tuple[int, int]:
    """Take in a heading's underline, and a table or fence that would hold nothing."""
    if (table := page.around(first, "table_open")) and (table.first + 2, table.stop) == (first, stop):
        return table.first, stop
    if heading := page.around(first, "heading_open"):
        return first, max(stop, heading.stop) if heading.first == first else stop
    fence = page.around(first, "fence")
    if fence and fence.first < first and stop < fence.stop:
        inside = (*range(fence.first + 1, first), *range(stop, fence.stop - 1))
        bare = all(
            page.lines[i].lstrip(" \t>").startswith(("```", "~~~")) for i in (fence.first, fence.stop - 1)
        )
        if bare and not any(page.lines[line].strip() for line in inside):
            return fence.first, fence.stop
    return first, stop


def _with_blank(page: _Page, first: int, stop: int) -> tuple[int, int]:
    """Take in a blank line that would be one too many."""
    fence, quote = page.around(first, "fence"), page.around(first, "blockquote_open")
    top, bottom = 0, len(page.lines)
    if fence and fence.first < first:
        top, bottom = fence.first + 1, fence.stop - 1
    elif quote and (quote.first, quote.stop) != (first, stop):
        top, bottom = quote.first, quote.stop
    if stop < bottom and page.blank(stop) and (first == top or page.blank(first - 1)):
        return first, stop + 1
    if stop == bottom and first > top and page.blank(first - 1):
        return first - 1, stop
    return first, stop


def _separates(page: _Page, first: int, stop: int) -> bool:
    """Whether the lines are a whole block, without which its two neighbours would run together."""
    return any(block.level == 0 and (block.first, block.stop) == (first, stop) for block in page.blocks)


def _takes_mark(page: _Page, first: int, stop: int, item: Block | None) -> bool:
    """Only in place of a whole top-level paragraph or bullet does a comment change nothing else."""
    if item:
        alone = all(page.blank(line) for line in range(stop, item.stop))
        flush = page.lines[first][0] in "-*+"
        return item.level == 1 and alone and flush
    return Block("paragraph_open", first, stop, 0) in page.blocks


def _lift_children(page: _Page, item: Block, stop: int) -> Iterator[Splice]:
    """What was nested under a cut item moves out one level."""
    rest = [line for line in range(stop, item.stop) if not page.blank(line)]
    if not rest:
        return
    column, nested = (len(page.lines[i]) - len(page.lines[i].lstrip(" \t>")) for i in (item.first, rest[0]))
    for line in rest:
        indent = page.lines[line][column:nested]
        if width := len(indent) - len(indent.lstrip(" \t")):
            yield Splice(page.starts[line] + column, page.starts[line] + column + width)


def _renumber(page: _Page, item: Block) -> Iterator[Splice]:
    """In a note that says "see step 3", only when the first item goes: a gap keeps that true."""
    parent = page.around(item.first, "ordered_list_open")
    if (
        parent is None
        or parent.level != item.level - 1
        or (page.cites_numbers and parent.first != item.first)
    ):
        return
    expected = None
    for sibling in (block for block in page.children(parent) if block.first >= item.first):
        number = _NUMBER.match(page.lines[sibling.first])
        if number is None or expected not in (None, int(number[1])):
            return
        if expected is not None:
            at = page.starts[sibling.first]
            yield Splice(at + number.start(1), at + number.end(1), str(expected - 1))
        expected = int(number[1]) + 1


def _close_branch(page: _Page, line: int) -> Iterator[Splice]:
    """When the last entry of a drawn folder goes, the one before it ends the branch."""
    corner = _LAST_BRANCH.search(page.lines[line], 0, drawing_width(page.lines[line]))
    if corner is None:
        return
    column = corner.start()
    trunk: list[Splice] = []
    for above in range(line - 1, -1, -1):
        drawn, at = page.lines[above][column : column + 2], page.starts[above] + column
        if re.match(r"[├┣|+][─━-]", drawn):
            yield from (*trunk, Splice(at, at + 1, corner[0]))
        if not re.match(r"[│┃|]\s", drawn):
            return
        trunk.append(Splice(at, at + 1, " "))
