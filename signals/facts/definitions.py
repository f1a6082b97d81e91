"""What happened to a definition: a new body, or a new name."""

from itertools import takewhile

from signals.anchors.names import parts_of
from signals.facts.codebase import Codebase
from signals.facts.names import Home, homes, may_define
from signals.facts.usage import Removal, Use, uses
from signals.symbols.files import role
from signals.symbols.tokens import words_in

_MAX_HOLDERS = 25
_MAX_SIZE = 120_000  # characters; parsing each version of a larger file is too slow for a mere hint
_MAX_CANDIDATES = 4  # files that may define the name


def changed_definition(code: Codebase, name: str, owner: str, written: str) -> Home | None:
    """The name's only definition, if its body has changed, comments and spacing aside."""
    holders = [path for path in code.holders(name) if role(path) == "code"]
    touched = [path for path in holders if code.history.changes_after(path, written)]
    if len(holders) > _MAX_HOLDERS or not touched:
        return None
    likely = [use for use in uses(code, name, holders) if may_define(use.text, name)]
    if len({use.path for use in likely}) > _MAX_CANDIDATES:
        return None
    if any(len(code.text(use.path)) > _MAX_SIZE for use in likely):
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


def new_name(code: Codebase, old: str, cut: Removal) -> str | None:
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
    if new in words_in(code.live(path, cut.commit.parents[0])) or new not in words_in(code.live(path)):
        return None
    return None if set(parts_of(old)).isdisjoint(parts_of(new)) else new
