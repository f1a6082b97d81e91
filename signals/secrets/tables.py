"""Cells of Markdown and terminal tables, marked by their row's label or their column's heading."""

import re
from collections.abc import Iterator

from signals.secrets import names, values
from signals.secrets.spans import Secret

# A tool may put a line's number or its file before a row.
_TABLE = r"(?m)(?:^(?:[ \t>]{0,20}+(?:[|│├]|\+-)|(?:[^|\n]{0,200}+\|){3})[^\n]*+\n?)++"
_RULE = r"[\s\d→>|│├┼┤─+:=-]*+"


def find(text: str, lowered: str) -> Iterator[Secret]:
    for table in re.finditer(_TABLE, text) if "|" in text or "│" in text else ():
        if names.is_named_in(lowered[table.start() : table.end()]):
            yield from _in_table(text, table)


def _in_table(text: str, table: re.Match[str]) -> Iterator[Secret]:
    rows = list(re.compile(r"[^\r\n]++").finditer(text, *table.span()))
    ruled = [bool(re.search("[-─=]{2}", row[0]) and re.fullmatch(_RULE, row[0])) for row in rows] + [False]
    columns: dict[int, str | None] = {}
    for number, row in enumerate(rows):
        if ruled[number]:
            continue
        cells = _cells(text, row)
        kinds = [names.kind_named(cell[0]) if len(cell[0]) < 60 else None for cell in cells]
        if ruled[number + 1] and not columns:
            columns = dict(enumerate(kinds))
        label = None
        for index, cell in enumerate(cells):
            beside = kinds[index - 1] if index else None
            kind = beside or columns.get(index) or label
            # A column of "tokens" or "secrets" usually lists their names.
            direct = beside or columns.get(index) == "password"
            if kind and (secret := _in_cell(cell, kind, "open" if direct else "hint")):
                yield secret
            label = kinds[index] or label


def _cells(text: str, row: re.Match[str]) -> list[re.Match[str]]:
    """Where bars have spaces around them, a bar without any is part of a value."""
    is_spaced = re.search(r"\s[|│]\s", row[0])
    cell = r"(?<=[|│])(?:[^|│]|(?<=\S)\|(?![ \t]*+$)|\|(?=\S))++" if is_spaced else r"(?<=[|│])[^|│]++"
    return list(re.compile(cell).finditer(text, *row.span()))


def _in_cell(cell: re.Match[str], kind: str, place: values.Place) -> Secret | None:
    """A cell of several words is a description, unless all but the first are a remark in brackets."""
    value = re.fullmatch(r"\s*+(?:`([^`]++)`|(\S++))(?: \([^()]*+\))?\s*+", cell[0])
    if value is None:
        return None
    group = 1 if value[1] else 2
    if not values.is_secret(value[group][: values.WINDOW], kind, place):
        return None
    return Secret(kind, cell.start() + value.start(group), cell.start() + value.end(group))
