"""The rule `literal-removed`."""

import re
from collections.abc import Iterator

from signals import watches
from signals.anchors.mention import Mention
from signals.anchors.names import respellings
from signals.anchors.paths import has_extension
from signals.facts.claim import ClaimFacts
from signals.facts.places import places
from signals.facts.usage import candidates, is_in_dirty_code, removal, uses
from signals.rules.rule import Remark, level_of_loss, rule, since
from signals.symbols.files import role
from signals.symbols.tokens import find_word, words_in

_MAX_CANDIDATES = 60


@rule("literal-removed")
def literal_removed(facts: ClaimFacts) -> Iterator[Remark]:
    """The note quotes a port, a route or a key that the code spelt out, and does no more."""
    code = facts.code
    taken = {place.mention.start for place in facts.once(places) if place.state in ("present", "gone")}
    for mention in facts.reading.of_kind("value"):
        if mention.owner not in ("", "port") or mention.start in taken:
            continue
        literal = _literal(mention)
        facts.watch(*map(watches.word_key, words_in(literal)), watches.name_key(literal))
        if not literal or _is_alive(facts, literal):
            continue
        written = facts.written(mention)
        paths = [path for path in candidates(code, literal, written.sha) if facts.is_authority(path)]
        found = uses(code, literal, paths, written.sha)
        use = next(
            (use for use in found if not mention.owner or re.search(r"(?i)port|host|\d:\d", use.text)), None
        )
        if use is None or not (level := level_of_loss(facts.stance(mention), was_true=True)):
            continue
        code.text(use.path)  # unknown, if today's version cannot be read
        cut = code.once(removal, literal, written.sha, use.path)
        commit = cut.commit if cut else None
        message = f"{literal} was removed from {use.path}{since(commit)}, and no code has it now."
        level = "suspect" if _may_be_assembled(facts, mention) else level
        yield Remark(level, mention, message, 0.5, commit, evidence=(code.evidence(use.path, text=use.text),))


def _literal(mention: Mention) -> str:
    """Of a path in the home folder, the code spells out only the parts; the first is the telling one."""
    if mention.value.startswith("~/"):
        return mention.value.split("/")[1]
    return "" if has_extension(mention.value.partition(":")[0]) else mention.value.rstrip("/")


def _is_alive(facts: ClaimFacts, literal: str) -> bool:
    code = facts.code
    paths = [path for path in candidates(code, literal) if role(path) == "code"]
    if len(paths) > _MAX_CANDIDATES or code.now.alike(literal):
        return True
    code.preload(paths)
    is_spelt = any(find_word(code.text(path), literal) >= 0 for path in paths)
    facts.checked |= is_spelt
    return is_spelt or is_in_dirty_code(code, literal)


def _may_be_assembled(facts: ClaimFacts, mention: Mention) -> bool:
    """Routes are joined from prefixes, and flags and keys are derived from names in other spellings."""
    if not mention.value.startswith("/"):
        return mention.value.startswith("~/") or any(map(facts.holders, respellings(mention.value)))
    last = words_in(mention.value)[-1]
    product = [path for path in facts.holders(last) if role(path) == "code"]
    spellings = (f"/{last}", f'"{last}"', f"'{last}'", f":{last}")
    is_routed = any(s in use.text for use in uses(facts.code, last, product) for s in spellings)
    return is_routed or len(product) > _MAX_CANDIDATES
