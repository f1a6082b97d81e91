"""The values of constants and defaults, and strings that the code spells out."""

import re
from collections.abc import Iterator
from itertools import islice

from signals.anchors.figures import NUMBER, literals_in, normal
from signals.anchors.mention import Mention
from signals.anchors.names import is_compound, respellings
from signals.anchors.paths import has_extension
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import homes, names
from signals.facts.places import places
from signals.facts.usage import Use, candidates, cut_from, product_files, removal, uses
from signals.rules.observe import held, observed, proof_of_loss, since
from signals.symbols.files import role
from signals.symbols.tokens import find_word, words_in
from store.records import Signal

Values = dict[str, Use]  # by the value's normal spelling

_MAX_HOLDERS = 20
_MAX_CANDIDATES = 60
# "30 s" of a note is 30000 in code.
_UNITS = (1, 1000, 60, 60_000, 3600, 1024, 1024 * 1024, 0.01, 0.001, 1 / 60)
_COMMONPLACE = ("0", "1", "2", "true", "false")
# What stands between a name and its literal: an assignment, a key's colon, or a fallback.
_GIVES_VALUE = re.compile(
    r"""(?:[^=(]{0,40}(?<![=!<>])=|\s*:|,|\s*(?:\|\||\?\?)|\)?\.unwrap_or\(|\) or |\s)\s*"""
    r"""(?:[\w.:]{1,40}\((?:default=)?|[\[({])?\s*(?:[-\d"']|[Tt]rue|[Ff]alse)"""
)


def check_values(facts: ClaimFacts) -> Iterator[Signal]:
    for name in facts.once(names):
        symbol = name.mention
        if name.state != "alive" or symbol.form == "argument":
            continue
        if not (said := _said(facts, symbol)):
            continue
        now = facts.code.once(_values, symbol.value, None)
        spelt_out = (mention for mention in said if "..." not in mention.value and "…" not in mention.value)
        wrong = [mention for mention in spelt_out if not _among(mention.value, now)]
        if not now or not wrong or facts.code.is_being_edited(*(use.path for use in now.values())):
            continue
        if found := _changed(facts, symbol, wrong, now) or _never_so(facts, symbol, wrong[0], now):
            yield found


def _said(facts: ClaimFacts, symbol: Mention) -> list[Mention]:
    """The value that is said of the name, or else any literal between it and the next name."""
    before = facts.claim.text[: symbol.start].rpartition("`")[2]
    is_passed = symbol.form == "snippet" and before.count("(") > before.count(")")
    is_sample = facts.claim.kind == "code" or is_passed  # a caller may pass any value
    if not symbol.value.isupper() and (is_sample or not is_compound(symbol.value)):
        return []
    stated = [mention for mention in facts.reading.of_kind("value") if mention.owner == symbol.value]
    if stated or is_sample:
        return stated
    text, symbols = facts.reading.claim_parts.text, facts.reading.of_kind("symbol")
    start = 0 if len(symbols) == 1 else symbol.end
    end = min((other.start for other in symbols if other.start > symbol.end), default=len(text))
    return [
        Mention("value", found[0], found.start(), found.end(), "prose")
        for found in literals_in(text)
        if start <= found.start() < end
        if normal(found[0]) not in _COMMONPLACE
        if text[found.start() - 1] != ":"
    ]


def _values(code: Codebase, word: str, commit: str | None) -> Values:
    """The literals that lines of the product give to the name."""
    paths = product_files(code, word, commit)
    found: Values = {}
    if len(paths) > _MAX_HOLDERS:
        return found
    for use in uses(code, word, paths, commit):
        rest = re.split(rf"\b{word}\b[\"'\]]{{0,2}}", use.text, maxsplit=1)[-1]
        if _GIVES_VALUE.match(rest):
            for literal in literals_in(rest):
                found.setdefault(normal(literal[0]), use)
    return found


def _among(literal: str, values: Values) -> bool:
    if not _is_number(literal):
        return normal(literal) in values
    return any(f"{float(normal(literal)) * unit:.12g}" in values for unit in _UNITS)


def _is_number(literal: str) -> bool:
    return bool(re.fullmatch(NUMBER, normal(literal)))


def _changed(facts: ClaimFacts, symbol: Mention, wrong: list[Mention], now: Values) -> Signal | None:
    code, word = facts.code, symbol.value
    for true_in in facts.earlier(symbol):
        then = code.once(_values, word, true_in.sha)
        if mention := next((mention for mention in wrong if _among(mention.value, then)), None):
            break
    else:
        return None
    new = [value for value in now if value not in then and _is_number(value) == _is_number(mention.value)]
    if not new:
        return None
    value, use = new[0], now[new[0]]
    if any(_among(literal[0], {value: use}) for literal in literals_in(facts.claim.text)):
        return None  # the claim gives the new value too
    commit = cut_from(code, word, true_in.sha, use.path)
    proof = proof_of_loss(held(facts, symbol, true_in, commit))
    message = f"{word} is {value}, not {mention.value}. It changed{since(commit)}."
    evidence = [code.evidence(use.path, use.line, use.text)]
    is_plain_swap = len(new) == 1 and normal(mention.value) in then
    spelt = _spelling(mention, use, value) if is_plain_swap else None
    return observed("value-changed", proof, mention, message, commit, evidence, use.path, spelt, word)


def _never_so(facts: ClaimFacts, symbol: Mention, mention: Mention, now: Values) -> Signal | None:
    """With no history to agree, only the one definition of a constant speaks against the note."""
    code, word = facts.code, symbol.value
    if not mention.owner or not word.isupper() or len(now) != 1:
        return None
    if facts.claim.text[symbol.end : mention.start] == "=":
        return None  # a setting, as in `RETRIES=5 make test`
    [(value, use)] = now.items()
    if _is_number(value) != _is_number(mention.value) or value.lower() == word.lower():
        return None  # the note describes the constant, or the member of an enum, in other terms
    ends_in_literal = re.search(r"""[\s=][-\w"'.]+[\s;,]*$""", use.text)
    if len(code.once(homes, word, (use.path,))) != 1 or not ends_in_literal:
        return None
    message = f"{word} is {value}, not {mention.value}."
    evidence = [code.evidence(use.path, use.line, use.text)]
    spelt = _spelling(mention, use, value)
    return observed("value-changed", "contradicted", mention, message, None, evidence, use.path, spelt, word)


def _spelling(mention: Mention, use: Use, value: str) -> str:
    """The value as the code spells it, in the note's quotes."""
    spelling = next(found[0] for found in literals_in(use.text) if normal(found[0]) == value).strip("\"'")
    quote = mention.value[0] if mention.value[0] in "\"'" else ""
    return quote + spelling + quote


def check_literals(facts: ClaimFacts) -> Iterator[Signal]:
    code = facts.code
    taken = {place.mention.start for place in facts.once(places) if place.state in ("present", "gone")}
    for mention in facts.reading.of_kind("value"):
        if mention.owner not in ("", "port") or mention.start in taken:
            continue
        literal = _literal(mention)
        if not literal or _is_alive(facts, literal):
            continue
        written = facts.written(mention).sha
        paths = list(filter(facts.is_authority, candidates(code, literal, written)))
        found = uses(code, literal, paths, written)
        if mention.owner == "port":
            found = (use for use in found if re.search(r"(?i)port|host|\d:\d", use.text))
        former = list(islice(found, _MAX_HOLDERS))
        if not former or any(_is_attribute(use, literal) for use in former):
            continue
        use = former[0]
        code.text(use.path)  # unknown, if today's version cannot be read
        cut = code.once(removal, literal, written, use.path)
        commit = cut.commit if cut else None
        message = f"{literal} was removed from {use.path}{since(commit)}, and no code has it now."
        is_flag = literal.startswith("--")  # of another program, or `check_subcommands` would know it
        proof = proof_of_loss(held=True, is_sure=not (is_flag or _may_be_assembled(code, mention.value)))
        evidence = [code.evidence(use.path, text=use.text)]
        yield observed("literal-removed", proof, mention, message, commit, evidence, was_in=use.path)


def _is_attribute(use: Use, literal: str) -> bool:
    """An attribute of an element, such as `aria-label`, is the platform's name and not the project's."""
    return bool(re.search(rf"(?<![\w\"'-]){re.escape(literal)}=[\"'{{]", use.text))


def _literal(mention: Mention) -> str:
    """Of a path in the home folder, the code spells out only the parts; the first is the telling one."""
    if mention.value.startswith("~/"):
        return mention.value.split("/")[1]
    return "" if has_extension(mention.value.partition(":")[0]) else mention.value.rstrip("/")


def _is_alive(facts: ClaimFacts, literal: str) -> bool:
    code = facts.code
    paths = product_files(code, literal)
    if len(paths) > _MAX_CANDIDATES or code.now.alike(literal) or code.repo.root.name.endswith(literal):
        return True
    code.preload(paths)
    if any(find_word(code.text(path), literal) >= 0 for path in paths):
        facts.checked = True
        return True
    return code.is_in_uncommitted_code(literal)


def _may_be_assembled(code: Codebase, value: str) -> bool:
    """Routes are joined from prefixes, and flags and keys are derived from names in other spellings."""
    if not value.startswith("/"):
        return value.startswith("~/") or any(map(code.holders, respellings(value)))
    last = words_in(value)[-1]
    product = [path for path in code.holders(last) if role(path) == "code"]
    if len(product) > _MAX_CANDIDATES:
        return True
    spellings = (f"/{last}", f'"{last}"', f"'{last}'", f":{last}")
    return any(spelling in use.text for use in uses(code, last, product) for spelling in spellings)
