"""The rule `value-changed`."""

import re
from collections.abc import Iterator

from signals.anchors.figures import NUMBER, literals_in, normal
from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import homes, names
from signals.facts.usage import Use, candidates, removal, uses
from signals.rules.rule import Remark, level_of_loss, rule, since
from signals.symbols.files import role

_MAX_HOLDERS = 20
_UNITS = (1, 1000, 60, 60_000, 3600, 1024, 1024 * 1024, 0.01, 0.001)  # "30 s" of a note is 30000 in code
# What stands between a name and its literal: an assignment, a key's colon, or a fallback.
_GIVES_VALUE = re.compile(
    r"""(?:[^=(]{0,40}(?<![=!<>])=|\s*:|,|\s*(?:\|\||\?\?)|\)?\.unwrap_or\(|\) or |\s)\s*"""
    r"""(?:[\w.:]{1,40}\((?:default=)?|[\[({])?\s*(?:[-\d"']|[Tt]rue|[Ff]alse)"""
)


@rule("value-changed")
def value_changed(facts: ClaimFacts) -> Iterator[Remark]:
    """The note gives a constant, a default or a variable a value that the code does not."""
    code = facts.code
    for name in facts.once(names):
        word = name.mention.value
        if (
            name.state != "alive"
            or not (is_compound(word) or word.isupper())
            or name.mention.form == "argument"
        ):
            continue
        said = _said(facts, name.mention)
        now = code.once(_values, word, None) if said else {}
        if not now or any(use.path in code.uncommitted for use in now.values()):
            continue
        if wrong := [mention for mention in said if not _among(mention.value, now)]:
            yield from _changed(facts, name.mention, wrong, now) or _never_so(
                facts, name.mention, wrong[0], now
            )


def _said(facts: ClaimFacts, symbol: Mention) -> list[Mention]:
    """The value that is said of the name, or else any literal between it and the next name."""
    if facts.claim.kind == "code" and not symbol.value.isupper():
        return []  # in a sample, a caller may pass any value
    if stated := [m for m in facts.reading.of_kind("value") if m.owner == symbol.value]:
        return stated
    if facts.claim.kind == "code":
        return []
    later = [m.start for m in facts.reading.of_kind("symbol") if m.start > symbol.end]
    text = facts.reading.claim_parts.text
    start = 0 if len(facts.reading.of_kind("symbol")) == 1 else symbol.end
    found = [m for m in literals_in(text) if start <= m.start() < min(later, default=len(text))]
    telling = [
        m
        for m in found
        if normal(m[0]) not in ("0", "1", "2", "true", "false") and text[m.start() - 1] != ":"
    ]
    return [Mention("value", m[0], m.start(), m.end(), "prose") for m in telling]


def _values(code: Codebase, word: str, commit: str | None) -> dict[str, Use]:
    """The literals that lines of the product give to the name."""
    paths = [path for path in candidates(code, word, commit) if role(path) == "code"]
    found: dict[str, Use] = {}
    for use in uses(code, word, paths, commit) if len(paths) <= _MAX_HOLDERS else ():
        rest = re.split(rf"\b{word}\b[\"'\]]{{0,2}}", use.text, maxsplit=1)[-1]
        if _GIVES_VALUE.match(rest):
            for literal in literals_in(rest):
                found.setdefault(normal(literal[0]), use)
    return found


def _among(literal: str, values: dict[str, Use]) -> bool:
    value = normal(literal)
    if not re.fullmatch(NUMBER, value):
        return value in values
    return any(f"{float(value) * unit:.12g}" in values for unit in _UNITS)


def _changed(facts: ClaimFacts, symbol: Mention, wrong: list[Mention], now: dict[str, Use]) -> list[Remark]:
    code, written = facts.code, facts.written(symbol)
    for commit in facts.earlier(symbol):
        then = code.once(_values, symbol.value, commit.sha)
        mention = next((mention for mention in wrong if _among(mention.value, then)), None)
        if mention is None:
            continue
        new = [value for value in now if value not in then and _is_number(value) == _is_number(mention.value)]
        level = level_of_loss(facts.stance(mention), commit == written)
        if (
            not new
            or not level
            or any(_among(m[0], {new[0]: now[new[0]]}) for m in literals_in(facts.claim.text))
        ):
            return []
        use = now[new[0]]
        cut = code.once(removal, symbol.value, commit.sha, use.path, False)
        is_plain_swap = len(new) == 1 and normal(mention.value) in then
        broke_in = cut.commit if cut else None
        message = f"{symbol.value} is {new[0]}, not {mention.value}. It changed{since(broke_in)}."
        fix = _fixed(facts, mention, use, new[0]) if is_plain_swap else None
        evidence = (code.evidence(use.path, use.line, use.text),)
        return [Remark(level, mention, message, 0.8, broke_in, fix, evidence, symbol.value)]
    return []


def _never_so(facts: ClaimFacts, symbol: Mention, mention: Mention, now: dict[str, Use]) -> list[Remark]:
    """With no history to agree, only the one definition of a constant speaks against the note."""
    code, word = facts.code, symbol.value
    if not (mention.owner and word.isupper() and len(now) == 1):
        return []
    [(value, use)] = now.items()
    defined = code.once(homes, word, (use.path,))
    is_setting = facts.claim.text[symbol.end : mention.start] == "="  # as in `RETRIES=5 make test`
    if is_setting or len(defined) != 1 or not re.search(r"""[\s=][-\w"'.]+[\s;,]*$""", use.text):
        return []
    stance = facts.stance(mention) & ~(Stance.GENERATED | Stance.OPTIONAL)
    if _is_number(value) != _is_number(mention.value) or stance:
        return []
    message = f"{word} is {value}, not {mention.value}."
    evidence = (code.evidence(use.path, use.line, use.text),)
    return [Remark("stale", mention, message, 0.5, None, _fixed(facts, mention, use, value), evidence, word)]


def _is_number(literal: str) -> bool:
    return bool(re.fullmatch(NUMBER, normal(literal)))


def _fixed(facts: ClaimFacts, mention: Mention, use: Use, value: str) -> str:
    spelling = next(found[0] for found in literals_in(use.text) if normal(found[0]) == value).strip("\"'")
    quote = mention.value[0] if mention.value[0] in "\"'" else ""
    return facts.replaced(mention, quote + spelling + quote)
