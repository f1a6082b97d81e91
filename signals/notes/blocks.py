"""The one Markdown parser. It reads the blocks of a note, within the limit on nesting."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, hr
from markdown_it.token import Token

from signals.text.files import MAX_DEPTH
from store.errors import UserError

_CONTAINERS = {"blockquote_open", "blockquote_close", "list_item_open", "list_item_close"}
# Short rows are padded with cells, so that a few kilobytes of table could take gigabytes.
_UNUSED = {"td_open", "td_close", "th_open", "th_close", "inline"}
_WORDS = re.compile(r"(?:`|\*\*|\[)?[A-Za-z]")  # no other block starts so
_BULLET = re.compile(f"[-*+] {_WORDS.pattern}")


class _TooDeep(Exception):
    pass


class _State(StateBlock):
    def __init__(self, text: str, html: bool = False) -> None:
        super().__init__(re.sub(r"\r\n?", "\n", text), _parser(html), {}, [])
        self._depth, self._scrap = 0, Token("", "", 0)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        if ttype in _UNUSED:
            return self._scrap
        if ttype in _CONTAINERS:
            self._depth += nesting
            if self._depth > MAX_DEPTH:
                raise _TooDeep
        return super().push(ttype, tag, nesting)


@lru_cache(maxsize=2)
def _document(text: str, html: bool, comment_end: Callable[[str, int, int], int] | None) -> _State:
    """The parse, as far as the limit lets it go."""
    state = _State(text, html)
    state.env["comment_end"] = comment_end
    try:
        state.md.block.tokenize(state, 0, state.lineMax)
    except _TooDeep:
        state.env["too_deep"] = True
    return state


def block_tokens(text: str, file: str) -> list[Token]:
    """Without inline content and table cells. Raises UserError if it is nested too deep."""
    state = _document(text, False, None)
    if state.env.get("too_deep"):
        message = f"{file} is nested more than {MAX_DEPTH} deep at line {state.line + 1}."
        raise UserError(message, hint="Flatten its lists and quotes.")
    return state.tokens


def html_blocks(text: str) -> list[Token]:
    """Those at the top level."""
    tokens = _document(text, True, None).tokens
    return [token for token in tokens if token.type == "html_block" and not token.level]


def fenced_lines(text: str, comment_end: Callable[[str, int, int], int]) -> list[list[int]]:
    """The first line of each fence, and the line after it. Fences in comments do not count.

    `comment_end(text, start, end)` tells where a comment that the line leaves open ends, or gives 0.
    """
    tokens = _document(text, False, comment_end if "<!--" in text else None).tokens
    return [token.map for token in tokens if token.map and _is_fenced(token)]


def _is_fenced(token: Token) -> bool:
    if token.type == "code_block":  # a fence that was indented too far
        return token.content.lstrip().startswith(("```", "~~~"))
    return token.type == "fence"


def _skip_comment(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    comment_end = state.env["comment_end"]
    end = comment_end(state.src, state.bMarks[line], state.eMarks[line]) if comment_end else 0
    if end and not silent:
        state.line = min(bisect_left(state.eMarks, end) + 1, last)
    return bool(end)


def _quick_hr(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """The library's rule walks through a line of list markers in Python, once for each of them."""
    marks = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip(" \t")
    if marks[:1] != marks[-1:] or marks.strip(" \t" + marks[:1]):
        return False
    return hr(state, line, last, silent)


def _quick_paragraph(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """Most list items are one line of words. The library tries some twenty rules on each, and on the next."""
    following = line + 1
    if following >= last or state.sCount[line] != state.blkIndent or state.env["comment_end"]:
        return False
    if not _WORDS.match(state.src, state.bMarks[line] + state.tShift[line]):
        return False
    if state.sCount[following] != 0 or not _BULLET.match(state.src, state.bMarks[following]):
        return False
    state.line = following
    state.push("paragraph_open", "p", 1).map = [line, following]
    state.push("paragraph_close", "p", -1)
    return True


@cache
def _parser(html: bool) -> MarkdownIt:
    # For claims HTML is off: notes wrap Markdown in tags of their own, and what is inside still counts.
    # Past `maxNesting`, where a list counts twice, the parser would silently drop the rest of the note.
    parser = MarkdownIt("commonmark", {"html": html, "maxNesting": 2 * MAX_DEPTH + 1})
    parser.block.ruler.at("hr", _quick_hr, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.before("table", "quick_paragraph", _quick_paragraph)
    parser.block.ruler.after("list", "comment", _skip_comment, {"alt": ["paragraph"]})
    return parser.enable("table").disable("reference")
