"""The rule `module-removed`."""

from collections.abc import Iterator

from signals import watches
from signals.anchors.mention import Mention
from signals.anchors.names import is_compound
from signals.facts.claim import ClaimFacts
from signals.facts.moves import last_removal, successor
from signals.facts.names import names
from signals.facts.usage import candidates, is_in_dirty_code, uses
from signals.rules.rule import Remark, cite, level_of_loss, rule
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role


@rule("module-removed")
def module_removed(facts: ClaimFacts) -> Iterator[Remark]:
    """The note calls a module, a package or a component by the name of a file or folder that is gone."""
    code = facts.code
    for mention in _named(facts):
        name = mention.value
        facts.watch(watches.name_key(name))
        olds = [path for path in code.gone.alike(name) if path.rpartition("/")[2].partition(".")[0] == name]
        if not olds or code.now.alike(name) or code.dirty.alike(name) or is_in_dirty_code(code, name):
            continue
        removal = last_removal(code, [path for path in olds if path not in code.ignores])
        product = [path for path in candidates(code, name) if role(path) == "code"]
        if removal is None or next(uses(code, name, product), None):
            continue
        old, commit = removal
        was_true = facts.is_later(commit, mention)
        is_own_code = role(old) == "code" and extension(old) in SOURCE_EXTENSIONS and is_compound(name)
        if (was_true or is_own_code) and (level := level_of_loss(facts.stance(mention), was_true)):
            new = code.once(successor, old, commit)
            message = f"{old} was {f'renamed to {new}' if new else 'deleted'} in {cite(commit)}."
            yield Remark(level, mention, message, 0.6, commit, evidence=(code.evidence(new or old),))


def _named(facts: ClaimFacts) -> list[Mention]:
    unseen = [
        name.mention
        for name in facts.once(names)
        if name.state == "unseen" and is_compound(name.mention.value)
    ]
    hyphenated = [
        m for m in facts.reading.of_kind("value") if not m.owner and m.value.replace("-", "").isalnum()
    ]
    return [mention for mention in unseen + hyphenated if mention.form == "span"]
