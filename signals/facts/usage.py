"""Where code that runs holds a word or a literal, and which commit took it out."""

import re
from collections.abc import Iterator

import msgspec

from signals import watches
from signals.facts.codebase import Codebase
from signals.git.command import GitError
from signals.git.history import Commit
from signals.git.pickaxe import Edit, edits
from signals.symbols.comments import live_code
from signals.symbols.files import is_product_source, role
from signals.symbols.tokens import find_word, words_in
from store.ids import digest

_MAX_FILES = 60
_MAX_MOVES = 4


class Use(msgspec.Struct, frozen=True):
    path: str
    line: int
    text: str  # the line, without comments


class Removal(msgspec.Struct, frozen=True):
    commit: Commit
    edits: tuple[Edit, ...]


def candidates(code: Codebase, literal: str, commit: str | None = None) -> list[str]:
    """The files that hold every word of the literal, the product's own first."""
    parts = sorted(words_in(literal), key=len, reverse=True)[:3]
    if not parts:
        return []
    sets = [set(code.holders(part, commit)) for part in parts]
    return sorted(set.intersection(*sets), key=lambda path: (role(path) != "code", path))


def product_files(code: Codebase, literal: str, commit: str | None = None) -> list[str]:
    """The candidates that are the product's code or its configuration."""
    return [path for path in candidates(code, literal, commit) if role(path) == "code"]


def uses(code: Codebase, literal: str, paths: list[str], commit: str | None = None) -> Iterator[Use]:
    code.preload(paths[:_MAX_FILES], commit)
    for path in paths[:_MAX_FILES]:
        text, end, line = live_with(code, literal, path, commit), 0, 1
        while (at := find_word(text, literal, end)) >= 0:
            line += text.count("\n", end, at)
            start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1)
            yield Use(path, line, text[max(start, at - 200) : min(end, at + 400)])


def live_with(code: Codebase, literal: str, path: str, commit: str | None = None) -> str:
    """The file's live code, if it holds the literal anywhere."""
    with code.reads.covered_by(*map(watches.word_key, [] if commit else words_in(literal)[:1])):
        return code.live(path, commit) if find_word(code.text(path, commit), literal) >= 0 else ""


def is_in_product(code: Codebase, literal: str) -> bool:
    """Whether the product's live code or its configuration spells out the literal."""
    return any(uses(code, literal, product_files(code, literal)))


def is_in_source(code: Codebase, literal: str, on_a_line_with: str = "") -> bool:
    """Whether the product's live source spells out the literal. Too many files to read count as a yes."""
    sources = list(filter(is_product_source, candidates(code, literal)))
    if len(sources) > _MAX_FILES:
        return True
    return any(re.search(on_a_line_with, use.text) for use in uses(code, literal, sources))


def cut_from(code: Codebase, literal: str, since: str, path: str) -> Commit | None:
    """The commit after `since` that took the literal out of this very file, or deleted the file."""
    if cut := removal(code, literal, since, path, follow=False):
        return cut.commit
    return next((change.commit for change in code.changes(path)[-1:] if change.status == "D"), None)


def removal(code: Codebase, literal: str, since: str, path: str, follow: bool = True) -> Removal | None:
    """The commit after `since` that last took the literal out of `path`, or of a file that it moved to."""
    last = "".join(change.commit.sha for change in code.changes(path)[-1:])
    key = digest(literal, str(follow), since, path, last)
    if saved := code.cache.get("removals-2", key):
        found = msgspec.msgpack.decode(saved, type=list[Edit])
    else:
        try:
            found = _follow(code, literal, since, path, follow)
        except GitError:
            return None  # old contents are missing; the loss is a fact all the same
        code.cache.put("removals-2", key, msgspec.msgpack.encode(found))
    commit = code.history.by_sha.get(found[0].commit) if found else None
    return Removal(commit, tuple(found)) if commit else None


def _follow(code: Codebase, literal: str, since: str, path: str, follow: bool) -> list[Edit]:
    last: list[Edit] = []
    for _ in range(_MAX_MOVES):
        history = edits(code.repo, literal, since, code.repo.commit, [path])
        cuts = [edit for edit in history if _holds(edit.path, edit.removed, literal)]
        if not cuts:
            break
        since = cuts[0].commit
        last = [edit for edit in cuts if edit.commit == since]
        known = code.history.by_sha.get(since)
        before = known.parents[0] if known and known.parents else f"{since}^"
        whole = edits(code.repo, literal, before, since, []) if follow else []
        moved = [
            e.path
            for e in whole
            if e.path != path and role(e.path) == role(path) and _holds(e.path, e.added, literal)
        ]
        if not moved:
            break
        path = moved[0]
    return last


def _holds(path: str, lines: list[str], literal: str) -> bool:
    code = (line for line in lines if not line.lstrip().startswith("* "))
    return find_word(live_code(path, "\n".join(code), keep_strings=True), literal) >= 0
