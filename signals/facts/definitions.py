"""What happened to a definition: a new body, or a new name."""

from itertools import takewhile

from signals.anchors.names import parts_of
from signals.facts.codebase import Codebase
from signals.facts.names import may_define
from signals.facts.usage import Removal, Use, uses
from signals.symbols.files import role
from signals.symbols.tokens import words_in

_MAX_HOLDERS = 25


def changed_definition(code: Codebase, name: str, written: str) -> Use | None:
    """The name's only definition, if its body has changed, comments and spacing aside."""
    holders = [path for path in code.holders(name) if role(path) == "code"]
    if len(holders) > _MAX_HOLDERS or not any(code.history.changes_after(path, written) for path in holders):
        return None
    now = [use for use in uses(code, name, holders) if may_define(use.text, name)]
    if len({use.path for use in now}) != 1:
        return None  # with several of that name, which one the note means is unknown
    then = [use for use in uses(code, name, [now[0].path], written) if may_define(use.text, name)]
    bodies = {_body(code, use, written) for use in then}
    return next((use for use in now if then and _body(code, use, None) not in bodies), None)


def _body(code: Codebase, use: Use, commit: str | None) -> str:
    """The indented block that starts at this line. For a mere hint, a parser would cost too much."""
    first, *rest = code.live(use.path, commit).split("\n")[use.line - 1 :]
    indent = len(first) - len(first.lstrip())
    inside = takewhile(lambda line: not line[: indent + 1].strip(" \t)]{}"), rest)
    return "".join("".join([first, *inside]).split())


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
