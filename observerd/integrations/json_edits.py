"""Adds to a JSON settings file as text, so that its layout and comments stay."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")


def parse(text: str) -> Any:
    """Raises ValueError."""
    return json.loads(_without_comments(text).removeprefix("\ufeff"))


def has_comments(text: str) -> bool:
    return _without_comments(text) != text


def append(text: str, keys: Sequence[str], item: object) -> tuple[str, str]:
    """Add `item` to the list under `keys`, making what is missing. Returns the text, and the part added."""
    plain = _without_comments(text)
    start, depth = plain.index("{"), 0
    members, end = _members(plain, start)
    while depth < len(keys) and keys[depth] in members:
        start = members[keys[depth]]
        members, end = _members(plain, start)
        depth += 1

    value = item
    if depth < len(keys):
        value = [item]
        for key in reversed(keys[depth + 1 :]):
            value = {key: value}
    indented = re.search(r"\n([ \t]+)\S", plain)
    step = indented[1] if indented else "  "
    written = json.dumps(value, indent=step, ensure_ascii=False)
    if depth < len(keys):
        written = f"{json.dumps(keys[depth])}: {written}"
    added = f"\n{written}".replace("\n", "\n" + step * (depth + 1))
    added = f",{added}" if members else f"{added}\n{step * depth}"
    if "\r\n" in text:
        added = added.replace("\n", "\r\n")
    return text[:end] + added + text[end:], added


def _members(plain: str, start: int) -> tuple[dict[object, int], int]:
    """Where each value of the object or list at `start` begins, by key or index; and where the last ends."""
    decoder = json.JSONDecoder()
    members: dict[object, int] = {}
    end = start + 1
    while plain[at := _next_token(plain, end)] not in "]}":
        key: object = len(members)
        if plain[start] == "{":
            key, end = decoder.raw_decode(plain, at)
            at = _next_token(plain, end)
        members[key] = at
        end = decoder.raw_decode(plain, at)[1]
    return members, end


def _next_token(plain: str, position: int) -> int:
    gap = _BETWEEN.match(plain, position)
    return gap.end() if gap else position


def _without_comments(text: str) -> str:
    """Blanked, so that every offset stays."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)
