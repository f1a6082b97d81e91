"""The comments with which a note opts out of alerts."""

import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from store import cursors
from store.db import Store
from store.records import Claim

BLOCKS = ("fence", "code_block", "paragraph_open")  # what a comment above can reach through
_COMMENT = re.compile(
    r"(?<!`)<!-- {0,4}observerd: {0,4}ignore(-file)?((?: [\w ,-]{0,300})?)"
    r'(?:"([^"<>\r\n]{1,200})" {0,4})?-->',
    re.IGNORECASE,
)
_MARKERS = re.compile(r"(?:[\s>]|(?:[-*+]|\d{1,9}[.)])(?=\s))*+")  # of quotes and list items
_UNQUOTABLE = re.compile(r'["<>|`\\]')
_MAX_QUOTED = 80
_LAST_LINE = 2**31


class Ignore(Struct, frozen=True):
    first_line: int
    last_line: int
    rules: tuple[str, ...]  # empty: all of them
    subject: str = ""  # as `_quotable` gives it; empty: any


Ignores = dict[str, list[Ignore]]  # by file


def markers_of(line: str) -> str:
    """What may stand before a comment that is alone on its line."""
    found = _MARKERS.match(line)
    return found[0] if found else ""


def comment(rule: str, subject: str = "", *, whole_file: bool = False) -> str:
    quoted = f' "{_quotable(subject)}"' if _quotable(subject) else ""
    return f"<!-- observerd: ignore{'-file' if whole_file else ''} {rule}{quoted} -->"


def _quotable(subject: str) -> str:
    """Without what would end a comment, a table's cell or a code span."""
    return " ".join(_UNQUOTABLE.sub("", subject).split())[:_MAX_QUOTED].strip()


def find(text: str, claims: Sequence[Claim]) -> list[Ignore]:
    """A comment covers the claims of its line, or, alone on its line, those of the next.

    One that quotes a subject reaches through the code block or paragraph that starts there.
    """
    if not _COMMENT.search(text):
        return []
    by_line: dict[int, list[Claim]] = {}
    for claim in claims:
        for number in range(claim.line_start, claim.line_end + 1):
            by_line.setdefault(number, []).append(claim)
    block_ends = cache(lambda: _block_ends(text))
    found: list[Ignore] = []
    waiting: set[tuple[tuple[str, ...], str]] = set()
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        has_text = not _MARKERS.fullmatch(_COMMENT.sub("", line))
        for match in _COMMENT.finditer(line):
            rules, subject = tuple(match[2].replace(",", " ").lower().split()), _quotable(match[3] or "")
            if match[1]:
                found.append(Ignore(0, _LAST_LINE, rules, subject))
            else:
                waiting.add((rules, subject))
        if not (waiting and has_text):
            continue
        here = by_line.get(number, [])
        first = min((claim.line_start for claim in here), default=number)
        last = max((claim.line_end for claim in here), default=number)
        for rules, subject in sorted(waiting):
            is_above_block = subject and not _COMMENT.search(line)
            reach = block_ends().get(number, last) if is_above_block else last
            found.append(Ignore(first, reach, rules, subject))
        waiting.clear()
    return found


def _block_ends(text: str) -> dict[int, int]:
    """The last line of each code block and paragraph, by its first."""
    from signals.notes.blocks import block_tokens
    from signals.notes.markup import without_comments

    tokens = block_tokens(without_comments(text), "The note")
    return {token.map[0] + 1: token.map[1] for token in tokens if token.map and token.type in BLOCKS}


def covers(
    ignores: Ignores, file: str | None, line: int | None, rule: str | None = None, subject: str = ""
) -> bool:
    """Whether this rule, or with None every rule, is switched off at that place."""
    return file in ignores and any(
        ignore.first_line <= (line or 0) <= ignore.last_line
        and (not ignore.rules or rule in ignore.rules)
        and (not ignore.subject or ignore.subject == _quotable(subject))
        for ignore in ignores[file]
    )


def load(db: Store, project_id: str) -> Ignores:
    return cursors.load(db, f"ignores:{project_id}", Ignores) or {}


def save(db: Store, project_id: str, ignores: Ignores) -> None:
    cursors.save(db, f"ignores:{project_id}", {file: found for file, found in ignores.items() if found})
