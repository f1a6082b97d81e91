"""The rule `symbol-missing`."""

import re
from collections.abc import Iterator

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound, parts_of, respellings
from signals.anchors.paths import is_placeholder
from signals.facts.builds import project_words
from signals.facts.claim import ClaimFacts
from signals.facts.names import homes, names
from signals.facts.places import places
from signals.facts.siblings import is_listed_with_own_names
from signals.facts.usage import uses
from signals.facts.words import UNREADABLE
from signals.rules.rule import Remark, rule
from signals.symbols.files import SOURCE_EXTENSIONS, extension
from store.records import Level


@rule("symbol-missing")
def symbol_missing(facts: ClaimFacts) -> Iterator[Remark]:
    """Among the project's own names, the note has one that the code does not have, and did not then."""
    for name in facts.once(names):
        mention, word = name.mention, name.mention.value
        if name.state != "unseen" or mention.form != "span" or is_placeholder(word):
            continue
        if facts.code.gone.alike(word):
            continue  # `module-removed` can say when it went
        if not (is_compound(word) or mention.owner) or facts.stance(mention) & ~Stance.INCIDENTAL:
            continue
        if not facts.code.history.complete:
            facts.unknown.append(
                f"{word} is not in the code, and this clone lacks the history to say if it was"
            )
        elif facts.code.dating.is_past_the_cap(facts.claim):
            continue  # the code as it was then is not read
        elif not any(map(facts.holders, respellings(word))):
            message = f"{word} is nowhere in the code, nor was it when this was written."
            yield Remark(_level(facts, mention), mention, message, 0.4)


def _level(facts: ClaimFacts, mention: Mention) -> Level | None:
    if facts.code.repo.submodules or facts.code.words.holders(UNREADABLE):
        return None  # it may be in code that cannot be read here
    if mention.value.isupper():
        if _is_own_variable(facts, mention.value):
            return "stale"
    elif is_listed_with_own_names(facts, mention) or _has_plain_owner(facts, mention):
        return None if _may_be_assembled(facts, mention.value) else "stale"
    return "suspect" if _is_beside_own(facts, mention) else None


def _may_be_assembled(facts: ClaimFacts, word: str) -> bool:
    """The code has its start or its end, as in `getattr(self, f"report_{period}")`."""
    cuts = [at for at, character in enumerate(word) if character == "_" and at]
    fragments = [fragment for at in cuts for fragment in (word[: at + 1], word[at:])]
    facts.code.words.expect(fragments)
    return any(map(facts.holders, fragments))


def _is_own_variable(facts: ClaimFacts, word: str) -> bool:
    """It starts with the project's name, and the code does not put such names together from a prefix."""
    prefix = parts_of(word)[0]
    facts.watch(watches.BUILD)
    if prefix not in facts.code.once(project_words) or facts.holders(f"{prefix.upper()}_"):
        return False
    for spelling in (prefix, prefix.upper(), f"{prefix}_"):
        found = uses(facts.code, spelling, facts.holders(spelling))
        if any(re.search(r"(?i)prefix|env", use.text) for use in found):
            return False
    return True


def _has_plain_owner(facts: ClaimFacts, mention: Mention) -> bool:
    """It is said to be a member of a type of the project's, which inherits and derives nothing."""
    if not is_compound(mention.owner):
        return False
    found = facts.code.once(homes, mention.owner, tuple(facts.holders(mention.owner)))
    if (
        len(found) != 1
        or found[0].definition.kind != "type"
        or extension(found[0].path) in ("rs", "rb", "java", "kt")
    ):
        return False
    lines = facts.code.live(found[0].path).split("\n")[: found[0].definition.line]
    is_decorated = len(lines) > 1 and lines[-2].lstrip().startswith(("@", "["))
    return not is_decorated and bool(re.search(rf"\b{mention.owner}(?::| (?:struct )?\{{)\s*$", lines[-1]))


def _is_beside_own(facts: ClaimFacts, mention: Mention) -> bool:
    if any(p.state == "present" and extension(p.path) in SOURCE_EXTENSIONS for p in facts.once(places)):
        return True
    others = [name.mention.value for name in facts.once(names) if name.state == "alive"]
    others = [word for word in others if is_compound(word) or word == mention.owner][:4]
    return any(facts.code.once(homes, word, tuple(facts.holders(word))) for word in others)
