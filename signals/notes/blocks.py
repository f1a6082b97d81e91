"""Parses the blocks of Markdown, within the limit on nesting."""

import re
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from signals.text.files import MAX_DEPTH
from store.errors import UserError

_CONTAINERS = {"blockquote_open", "blockquote_close", "list_item_open", "list_item_close"}
# Short rows are padded with cells, so that a few kilobytes of table could take gigabytes.
_UNUSED = {"td_open", "td_close", "th_open", "th_close", "inline"}


class _State(StateBlock):
    def __init__(self, text: str, file: str) -> None:
        super().__init__(re.sub(r"\r\n?", "\n", text), _parser(), {}, [])
        self._file, self._depth, self._scrap = file, 0, Token("", "", 0)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        if ttype in _UNUSED:
            return self._scrap
        if ttype in _CONTAINERS:
            self._depth += nesting
            if self._depth > MAX_DEPTH:
                raise UserError(
                    f"{self._file} is nested more than {MAX_DEPTH} deep at line {self.line + 1}.",
                    hint="Flatten its lists and quotes.",
                )
        return super().push(ttype, tag, nesting)


def block_tokens(text: str, file: str) -> list[Token]:
    """Without inline content and table cells. Raises UserError if it is nested too deep."""
    state = _State(text, file)
    state.md.block.tokenize(state, 0, state.lineMax)
    return state.tokens


@cache
def _parser() -> MarkdownIt:
    # HTML is off: notes wrap Markdown in tags of their own, and its claims still count.
    # Past `maxNesting`, where a list counts twice, the parser would silently drop the rest of the note.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * MAX_DEPTH + 1})
    return parser.enable("table").disable("reference")
