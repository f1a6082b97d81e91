"""Words that may be the names of symbols, or of commits."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Form, Mention
from signals.anchors.parts import ClaimParts

_NAME = re.compile(r"(?<![A-Za-z0-9_])[A-Za-z_][A-Za-z0-9_]{2,79}(?![A-Za-z0-9_])")
_OWNER = re.compile(r"([A-Za-z_]\w{0,79})(?:\(\))?(?:\.|::|#|->)$")
_REFERENCE = re.compile(
    r"[@$&<#.]?(?:\w{1,80}(?:\.|::|#|->|\\)){0,6}\w{1,80}[!?]?(?:\(.{0,200}\)|<.{0,80}>| ?/?>)?"
)
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_+[A-Za-z0-9]|[A-Z]{2}[a-z]{2}")
_HASH = re.compile(
    r"(?<![\w#/.=:@-])(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})(?![\w/-])"
)


def is_compound(name: str) -> bool:
    """Whether the name is made of several words, and so cannot be an ordinary one."""
    return bool(_COMPOUND.search(name))


def symbol_mentions(claim_parts: ClaimParts, paths: list[Mention]) -> Iterator[Mention]:
    taken = {at for path in paths if _is_surely_path(path) for at in range(path.start, path.end)}
    for code_span in claim_parts.code:
        if code_span.form in ("link", "entry") or code_span.text.startswith(("http://", "https://")):
            continue
        is_reference = code_span.form == "span" and bool(_REFERENCE.fullmatch(code_span.text))
        head = len(code_span.text.partition("(")[0]) if is_reference else 0
        for found in _NAME.finditer(code_span.text):
            form: Form = (
                "span" if found.start() < head else "argument" if code_span.form == "argument" else "snippet"
            )
            if code_span.start + found.start() not in taken:
                yield from _mention(found, code_span.start, form)
    for found in _NAME.finditer(claim_parts.prose):
        if found.start() not in taken:
            yield from _mention(found, 0, "prose")


def commit_mentions(claim_parts: ClaimParts) -> Iterator[Mention]:
    for found in _HASH.finditer(claim_parts.text):
        yield Mention("commit", found[0], found.start(), found.end(), "prose")


def _is_surely_path(path: Mention) -> bool:
    if path.form == "module":
        return False  # its last part may be a function
    return path.form != "prose" or "." in path.value or path.value.endswith("/") or path.value.count("/") > 1


def _mention(found: re.Match[str], offset: int, form: Form) -> Iterator[Mention]:
    name, text = found[0], found.string
    is_call = text.startswith("()" if form == "prose" else "(", found.end())
    is_constant = name.isupper() and text.startswith(" = ", found.end())
    is_method = is_call and form == "snippet" and text.endswith(".", 0, found.start())
    is_marked = form == "span" or is_method or (is_call and form == "prose")
    if not (is_marked or is_compound(name) or is_constant):
        return
    before, after = text[max(0, found.start() - 90) : found.start()], text[found.end() : found.end() + 2]
    is_fragment = name.endswith("_") and not name.startswith("__")
    goes_on = after[:1] in ("*", "{", "-") or before.endswith(("*", "}", "-"))
    if is_fragment or (goes_on and form != "prose"):
        return  # part of a pattern, or of a hyphenated word
    owner = _OWNER.search(before) if before.endswith((".", ":", "#", ">")) else None
    start, end = offset + found.start(), offset + found.end()
    yield Mention("symbol", name, start, end, form, owner=owner[1] if owner else "", is_call=is_call)


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])", name)]


def respellings(name: str) -> list[str]:
    """Serialisers, settings libraries and flag parsers derive `max-size` from `maxSize` or `max_size`."""
    parts = parts_of(name)
    pascal = "".join(map(str.capitalize, parts))
    return sorted({"_".join(parts), pascal, pascal[:1].lower() + pascal[1:]} - {name}) if parts[1:] else []
