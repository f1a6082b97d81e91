"""What a repository's maintainers later made of a stale line."""

from difflib import SequenceMatcher
from pathlib import Path

from tools.edits.runs import Item
from tools.golden.cases import Case
from tools.golden.clones import git
from tools.installed import ToolError

_AROUND = 2  # lines, as in review's diffs
_MAX_LINES = 12  # a longer change rewrites the section, and is no edit of one claim


def add_fix(item: Item, case: Case, upstream: Path) -> None:
    """Add the change that `fix_commit` made at the alert's line, in the form of review's diffs."""
    file, line = item.alert.file, (item.alert.line_start or 1) - 1
    try:
        old, new = (git(upstream, "show", f"{at}:{file}").split("\n") for at in (case.pin, case.fix_commit))
    except ToolError:
        return  # the note is gone, or the commit was not fetched
    for verb, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if verb != "equal" and a <= line < b and max(b - a, d - c) <= _MAX_LINES:
            parts = {" ": old[max(a - _AROUND, 0) : a], "-": old[a:b], "+": new[c:d]}
            rows = [sign + text for sign, lines in parts.items() for text in lines]
            rows += [f" {text}" for text in old[b : b + _AROUND]]
            item.diffs["maintainer"] = "\n".join([f"{file} (edited)", *rows])


def agrees(ours: str, theirs: str) -> bool:
    """Whether the maintainers removed every line that we did, and wrote every line that we did."""
    changed = {" ".join(row.split()) for row in ours.split("\n")[1:] if row[:1] in "+-" and row[1:].strip()}
    return bool(changed) and changed <= {" ".join(row.split()) for row in theirs.split("\n")[1:]}
