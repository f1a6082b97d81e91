"""The comments with which a note opts out of alerts."""

import re
from collections.abc import Sequence

from msgspec import Struct

from store import cursors
from store.db import Store
from store.records import Claim

_COMMENT = re.compile(
    r"(?<!`)<!-- {0,4}observerd: {0,4}ignore(-file)?((?: [\w ,-]{0,300})?)-->", re.IGNORECASE
)
_LAST_LINE = 2**31


class Ignore(Struct, frozen=True):
    first_line: int
    last_line: int
    rules: tuple[str, ...]  # empty: all of them


Ignores = dict[str, list[Ignore]]  # by file


def find(text: str, claims: Sequence[Claim]) -> list[Ignore]:
    """A comment covers the claims of its line, or, alone on its line, those of the next."""
    if not _COMMENT.search(text):
        return []
    by_line: dict[int, list[Claim]] = {}
    for claim in claims:
        for number in range(claim.line_start, claim.line_end + 1):
            by_line.setdefault(number, []).append(claim)
    found: list[Ignore] = []
    waiting: set[tuple[str, ...]] = set()
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if match := _COMMENT.search(line):
            rules = tuple(match[2].replace(",", " ").lower().split())
            if match[1]:
                found.append(Ignore(0, _LAST_LINE, rules))
            else:
                waiting.add(rules)
        if waiting and _COMMENT.sub("", line).strip():
            here = by_line.get(number, [])
            first = min((claim.line_start for claim in here), default=number)
            last = max((claim.line_end for claim in here), default=number)
            found += [Ignore(first, last, rules) for rules in sorted(waiting)]
            waiting.clear()
    return found


def covers(ignores: Ignores, file: str | None, line: int | None, rule: str | None = None) -> bool:
    """Whether this rule, or with None every rule, is switched off at that place."""
    return any(
        ignore.first_line <= (line or 0) <= ignore.last_line and (not ignore.rules or rule in ignore.rules)
        for ignore in ignores.get(file or "", ())
    )


def load(db: Store, project_id: str) -> Ignores:
    return cursors.load(db, f"ignores:{project_id}", Ignores) or {}


def save(db: Store, project_id: str, ignores: Ignores) -> None:
    cursors.save(db, f"ignores:{project_id}", {file: found for file, found in ignores.items() if found})
