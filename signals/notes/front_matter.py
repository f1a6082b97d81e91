"""The YAML block at the top of a note."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

_OPEN = re.compile(r"---[ \t]*(?:\r\n|\r|\n)")
_CLOSE = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)")
_FIELD = re.compile(r"(?<=[\r\n])([A-Za-z_][\w-]{0,60}):(?:[ \t]+([^\r\n]*))?(?![^\r\n])")
_SPECIAL = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_BLOCK_INDICATOR = re.compile(r"[|>][+-]?")
_MAX_SIZE = 64 * 1024


class FrontMatter(Struct, frozen=True):
    end: int = 0  # where the body starts; 0 if the note has no front matter
    fields: dict[str, Any] = {}
    error: str | None = None  # why it is not valid YAML; `fields` then has the plain `key: value` lines

    def get(self, key: str) -> str | None:
        """A plain field as text, at the top level or under `metadata`."""
        nested = self.fields.get("metadata")
        value = self.fields.get(key, nested.get(key) if isinstance(nested, dict) else None)
        # Through aliases, a short list can spell out to gigabytes.
        return str(value) if isinstance(value, str | int | float) else None

    @property
    def modified(self) -> float | None:
        try:
            moment = datetime.fromisoformat(self.get("modified") or "")
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return None


def body_start(text: str) -> int:
    """The offset after the front matter, or 0. Does not load the YAML parser."""
    opening = _OPEN.match(text)
    closing = _CLOSE.search(text, opening.end()) if opening else None
    if not opening or not closing:
        return 0
    is_empty = not text[opening.end() : closing.start()].strip()
    return closing.end() if is_empty or _FIELD.search(text, 0, closing.start()) else 0


def parse(text: str) -> FrontMatter:
    """Never fails."""
    end = body_start(text)
    if not end:
        return FrontMatter()
    from signals.text.yaml_files import load_all

    block = text[3:end].rstrip()[:-3]
    try:
        if len(block) > _MAX_SIZE:
            raise ValueError("it is too long")
        loaded, *others = load_all(block) or [{}]
        if others or not isinstance(loaded, dict):
            raise ValueError("it is not a mapping")
    except ValueError as error:
        plain = {found[1]: (found[2] or "").strip().strip("\"'") for found in _FIELD.finditer(block)}
        return FrontMatter(end, plain, str(error))
    return FrontMatter(end, {str(key): value for key, value in loaded.items()})


def parse_as_agents_do(text: str) -> FrontMatter:
    """Before they give up, they quote each one-line value that YAML could misread, and expand tabs."""
    strict = parse(text)
    if strict.error is None:
        return strict
    block = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text[: strict.end])
    second = parse(_FIELD.sub(_quoted, block))
    return strict if second.error else FrontMatter(strict.end, second.fields)


def _quoted(line: re.Match[str]) -> str:
    value = (line[2] or "").strip()
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    if is_quoted or _BLOCK_INDICATOR.fullmatch(value) or not _SPECIAL.search(value):
        return line[0]
    return f"{line[1]}: {json.dumps(value, ensure_ascii=False)}"


def description_span(text: str) -> tuple[int, int] | None:
    """Where the text of the top-level `description` lies, without its quotes or block indicator."""
    end = body_start(text)
    fields = list(_FIELD.finditer(text, 0, end))
    for found, following in zip(fields, [*fields[1:], None], strict=False):
        if found[1] == "description":
            stop = following.start() if following else len(text[:end].rstrip()) - 3
            raw = text[found.end(1) + 1 : stop].rstrip()
            value = re.sub(r"\A[|>][+-]?\s+", "", raw.lstrip())
            stop = found.end(1) + 1 + len(raw)
            quote = int(len(value) > 1 and value[0] == value[-1] and value[0] in "\"'")
            return (stop - len(value) + quote, stop - quote) if len(value) > 2 * quote else None
    return None
