"""Redacts stored text and JSON for format 5, and the parts of a secret that were copied from it."""

import json
import re
from typing import Any

from store.migrations.redacting import FindSecrets

MARK = "[redacted:"
_HIDDEN = f"{MARK}secret]"
_REMOVED = "(secret removed)"  # stands for a mark in the fix of a `poisoned` alert
_PART = r"[A-Za-z0-9]{6,}"
# Fields that name something: a change to one would break what it points at.
_NAMING = r"(?:\w+_)?(?:id|ids|key|file|path|commit|digest)|broke_in|twin_of|undoes|before|after|transcript"
_NAMING += (
    r"|note|question|contradicts|loaded|named_in|failed_at|failed_with|model|judged_by|found_by|session"
)
_NAMING += r"|commits|basis"


class Scrubber:
    def __init__(self, find_secrets: FindSecrets) -> None:
        self._find_secrets = find_secrets
        self._parts: set[str] = set()

    @property
    def knows_parts(self) -> bool:
        return bool(self._parts)

    def text(self, text: str) -> str:
        kept, position = [], 0
        for kind, start, end in self._find_secrets(text):
            self._parts.update(filter(_is_random, re.findall(_PART, text[start:end])))
            kept += [text[position:start], f"{MARK}{kind}]"]
            position = end
        redacted = "".join([*kept, text[position:]])
        if self._parts.isdisjoint(re.findall(_PART, redacted)):
            return redacted
        return re.sub(r"[^\s`\"']++", self._word, redacted)

    def _word(self, word: re.Match[str]) -> str:
        return word[0] if self._parts.isdisjoint(re.findall(_PART, word[0])) else _HIDDEN

    def blob(self, data: bytes) -> bytes:
        """A row that is not JSON could not be read before either, and must not stop the upgrade."""
        try:
            old = json.loads(data)
        except ValueError:
            return data
        new = self._value(old)
        return data if new == old else json.dumps(new).encode()

    def _value(self, value: Any) -> Any:
        if isinstance(value, str):
            return value if _is_place_or_id(value) else self.text(value)
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, dict):
            return {name: self._field(name, value) for name in value}
        return value

    def _field(self, name: str, record: dict[str, Any]) -> Any:
        value = record[name]
        if re.fullmatch(_NAMING, name):
            return value
        if name == "fix" and isinstance(value, str) and _REMOVED in value:
            return re.sub(r"\[redacted:[a-z-]+\]", _REMOVED, self.text(value.replace(_REMOVED, _HIDDEN)))
        if name == "quote" and record.get("source") == "tool" and record.get("found_by") != "rules":
            # Nothing recorded which file a model quoted, so each such line may come from an env file.
            value = re.sub(r"\b([A-Z][A-Z0-9_]{1,80}+=)\S++", rf"\1{_HIDDEN}", value)
        return self._value(value)


def _is_place_or_id(value: str) -> bool:
    """Cursors list files and ids with no field name beside them."""
    return bool(re.fullmatch(r"(?:/[\w. @+-]++){3,}+\.mdc?|[0-9a-f]{10}|[0-9a-f]{16}", value))


def _is_random(part: str) -> bool:
    """A password such as `postgres` or `shop2024` is also a word, which must stay everywhere else."""
    return len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", part)) >= max(4, len(part) // 4)
