"""The rule `symbol-moved`."""

from collections.abc import Iterator

from signals.anchors.mention import Mention
from signals.facts.claim import ClaimFacts
from signals.facts.names import Home, homes, names
from signals.facts.places import places
from signals.facts.usage import removal
from signals.rules.rule import Remark, level_of_loss, rule, since
from signals.symbols.files import SOURCE_EXTENSIONS, extension
from signals.symbols.tokens import find_word


@rule("symbol-moved")
def symbol_moved(facts: ClaimFacts) -> Iterator[Remark]:
    """The note puts a name in a file or a type that defined it, and does so no more."""
    code = facts.code
    files = [p.path for p in facts.once(places) if p.state == "present" and len(p.paths) == 1]
    files = [path for path in files if extension(path) in SOURCE_EXTENSIONS]
    for name in facts.once(names):
        mention = name.mention
        if name.state != "alive" or not (files or mention.owner) or mention.form == "argument":
            continue
        written = facts.written(mention).sha
        old = _left_file(facts, mention, files, written) or _left_type(facts, mention, written)
        if old is None or old.path in code.uncommitted:
            continue
        if level := level_of_loss(facts.stance(mention), was_true=True):
            now = code.once(homes, mention.value, tuple(facts.holders(mention.value)))
            cut = code.once(removal, mention.value, written, old.path, False)
            commit = cut.commit if cut else None
            where = f" It is defined in {now[0].path}." if len(now) == 1 else ""
            left = old.path if old.path in files else mention.owner
            # A method that is defined elsewhere may have gone to a base class or a mixin.
            may_be_inherited = old.path not in files and bool(now)
            yield Remark(
                "suspect" if may_be_inherited else level,
                mention,
                f"{mention.value} left {left}{since(commit)}.{where}",
                0.6,
                commit,
                evidence=(
                    code.evidence(old.path),
                    *(code.evidence(h.path, h.definition.line) for h in now[:1]),
                ),
            )


def _left_file(facts: ClaimFacts, mention: Mention, files: list[str], written: str) -> Home | None:
    code, word = facts.code, mention.value
    if any(path in facts.holders(word) and find_word(code.live(path), word) >= 0 for path in files):
        return None
    changed = tuple(path for path in files if code.history.changes_after(path, written))
    return next(iter(code.once(homes, word, changed, written)), None) if changed else None


def _left_type(facts: ClaimFacts, mention: Mention, written: str) -> Home | None:
    code, word = facts.code, mention.value
    if not mention.owner[:1].isupper():
        return None
    holders = facts.holders(mention.owner)
    changed = tuple(
        p for p in holders if p not in facts.holders(word) and code.history.changes_after(p, written)
    )
    was = [
        home for home in code.once(homes, word, changed, written) if home.definition.owner == mention.owner
    ]
    if not was:
        return None
    both = tuple(path for path in facts.holders(word) if path in holders)
    return (
        None
        if any(home.definition.owner == mention.owner for home in code.once(homes, word, both))
        else was[0]
    )
