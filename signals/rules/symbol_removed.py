"""The rule `symbol-removed`."""

import re
from collections.abc import Iterator

from signals import watches
from signals.anchors.mention import Stance
from signals.anchors.names import is_compound, parts_of
from signals.facts.claim import ClaimFacts
from signals.facts.names import Name, may_define, names
from signals.facts.usage import Removal, removal
from signals.rules.rule import Remark, level_of_loss, rule, since
from signals.symbols.files import role
from signals.symbols.tokens import words_in
from store.records import Level


@rule("symbol-removed")
def symbol_removed(facts: ClaimFacts) -> Iterator[Remark]:
    """The note names a function, type, field or variable that the code had, and has no more."""
    code = facts.code
    for name in facts.once(names):
        if name.seen_in is None or name.use is None:
            continue
        mention = name.mention
        was_true = name.seen_in == facts.written(mention) or facts.is_later(name.seen_in, mention)
        if not (level := _level(facts, name, was_true)):
            continue
        cut = code.once(removal, mention.value, name.seen_in.sha, name.use.path)
        commit = cut.commit if cut else None
        new = _new_name(facts, mention.value, cut) if cut else None
        what = f"was renamed to {new}" if new else f"was removed from {name.use.path}"
        yield Remark(
            level,
            mention,
            f"{mention.value} {what}{since(commit)}, and no live code has that name now.",
            0.85 if was_true else 0.55,
            commit,
            facts.replaced(mention, new) if new else None,
            (code.evidence(name.use.path, text=name.use.text),),
        )


def _level(facts: ClaimFacts, name: Name, was_true: bool) -> Level | None:
    assert name.use is not None
    mention, stance = name.mention, facts.stance(name.mention)
    level = level_of_loss(stance, was_true)
    is_variable = mention.value.isupper() and "_" in mention.value
    is_key = bool(re.search(rf"[\"']{mention.value}[\"']", name.use.text)) and "import" not in name.use.text
    is_declared = (
        name.definition is not None or is_variable or is_key or may_define(name.use.text, mention.value)
    )
    if mention.form == "span":
        is_defined = name.definition is not None and name.definition.kind != "value"
        is_own = is_defined or (is_declared and (facts.is_authority(name.use.path) or is_variable))
    else:
        is_member = (
            name.definition is not None and name.definition.kind == "value" and mention.form == "prose"
        )
        is_own = (name.definition is not None and not is_member) or is_variable
    is_generic = Stance.EXAMPLE in stance and (role(name.use.path) != "code" or name.definition is None)
    is_slight = mention.form == "snippet" or name.definition is None or name.definition.kind == "value"
    is_generic |= Stance.EXAMPLE in stance and is_slight and facts.claim.kind != "code" and not is_variable
    is_plain_word = not is_compound(mention.value) and mention.value.islower() and not mention.is_call
    if f"<{mention.value}>" in facts.claim.text or name.use.path in facts.code.ignores:
        return None
    if mention.form == "prose" and facts.code.now.matching(f"*{mention.value}.*"):
        return None  # a kind of thing, such as a ViewController, of which others are left
    if level and (not is_own or is_generic or is_plain_word):
        return "suspect" if was_true and mention.form == "span" else None
    return level


def _new_name(facts: ClaimFacts, old: str, cut: Removal) -> str | None:
    """The name that took the old one's place in a line that is otherwise the same."""
    found = set()
    for edit in cut.edits:
        for before in (words_in(line) for line in edit.removed if may_define(line, old) and old in line):
            for after in map(words_in, edit.added):
                swaps = {pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]}
                if len(before) == len(after) and len(swaps) == 1:
                    found |= {new for was, new in swaps if was == old}
    if len(found) != 1:
        return None
    new, path = found.pop(), cut.edits[0].path
    is_new = new not in words_in(facts.code.live(path, cut.commit.parents[0]))
    facts.watch(watches.word_key(new))
    is_there = new in words_in(facts.code.live(path))
    return new if is_new and is_there and _are_related(old, new) else None


def _are_related(old: str, new: str) -> bool:
    return not set(parts_of(old)).isdisjoint(parts_of(new))
