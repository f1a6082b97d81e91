"""The lines of a `MEMORY.md` index, and `[[links]]` between notes."""

import re
from urllib.parse import unquote

from msgspec import Struct

from signals.notes.markup import lines_of, prose_only, without_comments

INDEX = "MEMORY.md"

_ENTRY = re.compile(r"\[([^\[\]]{0,300})\]\(<?([^()<>#:]{1,300}\.md)(?:#[^()]{0,200})?>?\)", re.IGNORECASE)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#]{1,200})(?:[|#][^\[\]]{0,200})?\]\]")


class IndexLine(Struct, frozen=True):
    line: int
    title: str
    target: str  # relative to the index
    start: int  # of the whole line, with its end
    end: int


class WikiLink(Struct, frozen=True):
    line: int
    name: str


def index_lines(text: str) -> list[IndexLine]:
    """One entry for each link to a local Markdown file, outside comments and code."""
    entries, start = [], 0
    pairs = zip(lines_of(without_comments(text)), lines_of(prose_only(text)), strict=False)
    for number, (line, prose) in enumerate(pairs, 1):
        for found in _ENTRY.finditer(prose):
            title = line[found.start(1) : found.end(1)]
            entries.append(IndexLine(number, title, unquote(found[2]), start, start + len(line)))
        start += len(line)
    return entries


def wiki_links(text: str) -> list[WikiLink]:
    if "[[" not in text:
        return []
    lines = enumerate(lines_of(prose_only(text)), 1)
    return [WikiLink(number, name.strip()) for number, line in lines for name in _WIKI_LINK.findall(line)]
