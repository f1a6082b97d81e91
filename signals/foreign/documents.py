"""Turns a file into plain values. Its content decides the format: SQLite, JSON, JSON Lines or YAML."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from signals.foreign.detect import head
from signals.text.files import MAX_DEPTH, decode, read_bytes
from signals.text.json_size import MAX_VALUES, has_more_values
from store import foreign_sqlite
from store.errors import UserError

MAX_EXPORT = 1024**3
DEFAULT_TABLE = "memories"
REPAIR = "Repair it, or export the store again."
_SAMPLE = 50
_MIN_VALUE_SIZE = 6  # characters, on average; an export of real memories has about 15
_CROWDED = f"over the limit of {MAX_VALUES:,} values, and they are too small to be memories"


class Document(NamedTuple):
    """A whole file, a YAML document, or one line of JSON Lines."""

    value: object
    line: int | None = None
    error: str | None = None


def read_documents(path: Path, table: str | None) -> list[Document]:
    """Raises UserError if nothing in the file can be used."""
    try:
        if head(path).startswith(foreign_sqlite.MAGIC) and path.stat().st_size <= MAX_EXPORT:
            return [Document(foreign_sqlite.read_rows(path, table or DEFAULT_TABLE))]
        text = decode(read_bytes(path, MAX_EXPORT)).text.rstrip("\x1a\0")
    except FileNotFoundError as error:
        raise UserError(f"{path} does not exist.", hint="Check the path.") from error
    if table:
        raise UserError(f"{path} is not an SQLite database, so it has no tables.", hint="Leave out --table.")
    if "\0" in text:
        hint = "Name a JSON, JSON Lines, YAML or SQLite file, and unpack it first if it is compressed."
        raise UserError(f"{path} is neither text nor an SQLite database.", hint=hint)
    return _parse(path, text) if text.strip() else []


def _parse(path: Path, text: str) -> list[Document]:
    whole = _json(text)
    if whole.error is None:
        return [whole]
    if max(text.count("\n"), text.count("\r")) > _most_values(text):
        raise UserError(f"{path} is {_CROWDED}.", hint=REPAIR)
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip()]
    sample = [line for _, line in lines[:_SAMPLE]]
    records = sum(line.startswith(("{", '"')) and _json(line).error is None for line in sample)
    suffix = path.suffix.lower()
    if records * 2 >= len(sample) or (records and suffix in (".jsonl", ".ndjson")):
        return _json_lines(path, lines, is_crowded=whole.error == _CROWDED)
    if whole.error == _CROWDED:
        raise UserError(f"{path} is {_CROWDED}.", hint=REPAIR)
    # Broken JSON often passes for YAML, with another meaning.
    if suffix not in (".yaml", ".yml") and text.lstrip().startswith(("[", "{")):
        raise UserError(f"{path} is {whole.error}.", hint=REPAIR)
    from signals.text.yaml_files import load_all

    try:
        values = load_all(text)
    except ValueError as error:
        raise UserError(f"{path} is neither JSON nor valid YAML: {error}.", hint=REPAIR) from error
    if any(map(_is_too_deep, values)):  # through aliases, which may even form a circle
        raise UserError(f"{path} is nested more than {MAX_DEPTH} deep.", hint=REPAIR)
    return [Document(value) for value in values if value is not None]


def _most_values(text: str) -> int:
    """More would take memory out of all proportion to the text."""
    return max(MAX_VALUES, len(text) // _MIN_VALUE_SIZE)


def _is_crowded(text: str) -> bool:
    return has_more_values(text, _most_values(text))


def _json_lines(path: Path, lines: list[tuple[int, str]], is_crowded: bool) -> list[Document]:
    """A crowded line is refused alone, unless the other lines together are crowded too."""
    if is_crowded and _is_crowded("\n".join(line for _, line in lines if not _is_crowded(line))):
        raise UserError(f"{path} is {_CROWDED}.", hint=REPAIR)
    return [_json(line, number) for number, line in lines]


def _json(text: str, line: int | None = None) -> Document:
    if _is_crowded(text):
        return Document(None, line, _CROWDED)
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        where = f"column {error.colno}" if line else f"line {error.lineno}, column {error.colno}"
        return Document(None, line, f"not valid JSON: {error.msg.removesuffix(' at')} at {where}")
    except ValueError:
        return Document(None, line, "not usable JSON: a number in it is too long")
    except RecursionError:
        pass
    else:
        if not _is_too_deep(value):
            return Document(value, line)
    return Document(None, line, f"nested more than {MAX_DEPTH} deep")


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        groups = {id(item): item for item in level if isinstance(item, dict | list)}.values()
        if not groups:
            return False
        level = [item for group in groups for item in (group.values() if isinstance(group, dict) else group)]
    return True
