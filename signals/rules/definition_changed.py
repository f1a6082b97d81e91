"""The rule `definition-changed`."""

from collections.abc import Iterator
from itertools import takewhile

from signals.anchors.names import is_compound
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import Home, homes, may_define, names
from signals.facts.usage import Use, uses
from signals.rules.rule import Remark, rule
from signals.symbols.files import role

_MAX_HOLDERS = 25
_MAX_SIZE = 120_000  # characters; parsing each version of a larger file is too slow for a mere suspicion
_MAX_CANDIDATES = 4  # files that may define the name
_LARGE = 80  # lines; so large a definition changes all the time, and mostly in parts that no note is about


@rule("definition-changed")
def definition_changed(facts: ClaimFacts) -> Iterator[Remark]:
    """The body of a definition that the note names has changed, comments and spacing aside."""
    code = facts.code
    for name in facts.once(names) if facts.claim.kind not in ("code", "heading") else ():
        mention = name.mention
        is_name = is_compound(mention.value) or mention.is_call or mention.value[0].isupper()
        if name.state != "alive" or not is_name or mention.form == "argument":
            continue
        written = facts.written(mention).sha
        home = code.once(_changed, mention.value, mention.owner, written)
        if home is None:
            continue
        found = home.definition
        is_large = found.kind == "type" and found.end_line - found.line > _LARGE
        yield Remark(
            None if is_large else "suspect",
            mention,
            f"The definition of {mention.value} in {home.path} has changed since this was written.",
            0.3 if is_large else 0.15,
            evidence=(code.evidence(home.path, found.line, f"{found.name} (version {found.body})"),),
        )


def _changed(code: Codebase, name: str, owner: str, written: str) -> Home | None:
    holders = [path for path in code.words.holders(name) if role(path) == "code"]
    touched = [path for path in holders if code.history.changes_after(path, written)]
    if len(holders) > _MAX_HOLDERS or not touched:
        return None
    likely = [use for use in uses(code, name, holders) if may_define(use.text, name)]
    if len({use.path for use in likely}) > _MAX_CANDIDATES or any(
        len(code.text(use.path)) > _MAX_SIZE for use in likely
    ):
        return None
    if all(use.path not in touched or _is_as_before(code, use, written) for use in likely):
        return None
    found = code.once(homes, name, tuple(holders))
    found = [home for home in found if home.definition.owner == owner] or found
    if len({home.path for home in found}) != 1 or found[0].path not in touched:
        return None  # with several of that name, which one the note means is unknown
    before = {home.definition.body for home in code.once(homes, name, (found[0].path,), written)}
    return next((home for home in found if before and home.definition.body not in before), None)


def _is_as_before(code: Codebase, use: Use, written: str) -> bool:
    """Spares the parser if the indented block that starts at this line is in the old version as it is."""
    first, *rest = code.text(use.path).split("\n")[use.line - 1 :]
    indent = len(first) - len(first.lstrip())
    inside = takewhile(lambda line: not line[: indent + 1].strip(" \t)]{}"), rest)
    return "\n".join([first, *inside]).rstrip() + "\n" in code.text(use.path, written) + "\n"
