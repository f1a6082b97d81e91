"""Searching. Patterns run inside git, which is stopped when its time is up."""

import contextlib
import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from adjudicator.probes import paths
from adjudicator.probes.result import (
    SECONDS,
    Line,
    ProbeError,
    Result,
    clip,
    limited,
    says_something,
    text_lines,
)
from signals.git.command import GitError, git, text
from signals.git.pickaxe import escaped
from signals.git.snapshot import Snapshot

MAX_FILES = 150
MAX_HITS = 3_000  # that are fetched and ranked
MAX_CONTEXT = 20
MAX_SHOWN, MIN_SHOWN_EACH = 30, 4  # hits of a pattern, and of each of its alternatives
MAX_ALTERNATIVES = 16

_KEYWORD = re.compile(
    r"\b(def|class|func|fn|fun|function|const|let|var|val|type|interface|struct|enum|trait|module|record)\b"
    r"( \([^()]*\))?[^=(]*$"
)
_ASSIGNED = re.compile(r"""["']?[\w.-]+["']?\s*(:|=[^=])""")
_IMPORT = re.compile(r"(import|from|use|using|require|#include)\b")
_COMMENT = re.compile(r"(#|//|/\*|\*|--|<!--|;)")


class Hit(NamedTuple):
    path: str
    number: int
    column: int
    text: str


def counts(
    repo: Snapshot, pattern: str, readable: Collection[str], pathspecs: Sequence[str]
) -> dict[str, int]:
    """Matching lines by file."""
    rows = re.findall(r"[0-9a-f]+:([^\0]+)\0(\d+)\n", _grep(repo, pattern, ["-c"], pathspecs))
    return {path: int(number) for path, number in rows if path in readable}


def word(name: str) -> str:
    """A pattern for `name` as a whole word, in syntax that every git takes."""
    literal = escaped(name.strip().removesuffix("()"))
    return f"(^|[^A-Za-z0-9_]){literal}($|[^A-Za-z0-9_])" if literal else ""


class Words:
    """Where whole words stand. The plain ones among `names` are all found by one search."""

    def __init__(
        self, repo: Snapshot, names: Sequence[str], readable: Collection[str], pathspecs: Sequence[str]
    ) -> None:
        self._repo, self._readable, self._pathspecs = repo, readable, pathspecs
        self._files: dict[str, set[str]] = {}
        plain = [name for name in names if re.fullmatch(r"\w+", name, re.ASCII)]
        with contextlib.suppress(ProbeError):  # a git without PCRE takes them one by one
            output = _grep(repo, rf"\b(?:{'|'.join(plain)})\b", ["-o"], pathspecs) if plain else ""
            self._files = {name: set() for name in plain}
            for path, name in set(re.findall(r"[0-9a-f]+:([^\0]+)\0(\w+)\n", output)):
                if path in readable:
                    self._files[name].add(path)

    def best_file(self, name: str) -> str | None:
        if name not in self._files:
            self._files[name] = set(counts(self._repo, word(name), self._readable, self._pathspecs))
        return next(iter(by_rank(self._files[name])), None)


def legible(repo: Snapshot, pathspecs: Sequence[str]) -> set[str]:
    """The files in which git can find anything. It passes silently over binary, UTF-16 and missing ones."""
    return set(re.findall(r"[0-9a-f]+:([^\0]+)\0", _grep(repo, "^", ["-l"], pathspecs)))


def hits(repo: Snapshot, pattern: str, found: dict[str, int]) -> list[Hit]:
    """The matching lines of the most telling of those files."""
    chosen, total = [], 0
    for path in by_rank(found)[:MAX_FILES]:
        if total + found[path] <= MAX_HITS:
            chosen.append(path)
            total += found[path]
    output = _grep(repo, pattern, ["-n", "--column"], chosen) if chosen else ""
    rows = re.findall(r"[0-9a-f]+:([^\0]+)\0(\d+)\0(\d+)\0([^\n]*)\n", output)
    return _telling_first(
        [Hit(path, int(number), int(column) - 1, line) for path, number, column, line in rows]
    )


def by_rank(found: Collection[str]) -> list[str]:
    return sorted(found, key=lambda path: (paths.rank(path), path.count("/"), path))


def _grep(repo: Snapshot, pattern: str, flags: list[str], pathspecs: Sequence[str]) -> str:
    if not pattern or not pattern.replace("\t", " ").isprintable():
        raise ProbeError("give a pattern, on one line")

    def run(*syntax: str) -> str:
        words = ["-I", "-z", "--no-color", "--full-name", *flags, *syntax, repo.commit, "--", *pathspecs]
        return text(git(repo.root, "grep", *words, ok=(0, 1), timeout=SECONDS))

    try:
        return run("-P", "-e", f"(*ANYCRLF){pattern}")  # so that `$` matches in a CRLF file
    except GitError as error:
        if "USE_LIBPCRE" not in error.message:
            raise
    # A wrong "no match" could accuse, so a git without PCRE gets only what means the same to it.
    if re.search(r"\\\w|\(\?|[*+?}]\?", pattern):
        raise ProbeError("this git has only POSIX extended patterns: no \\b, \\d, \\s, \\w or (?...)")
    return run("-E", "-e", pattern)


def _telling_first(found: list[Hit]) -> list[Hit]:
    """Definitions before uses, imports and comments; and each matched word once before any comes twice."""
    seen: Counter[str] = Counter()
    turns = []
    for hit in sorted(found, key=_merit):
        start = re.match(r"\W*[\w.-]{0,24}", hit.text[hit.column : hit.column + 40])
        key = start[0].strip() if start else ""
        turns.append((seen[key] + 2 * paths.rank(hit.path), hit))
        seen[key] += 1
    return [hit for _, hit in sorted(turns, key=lambda turn: turn[0])]


def _merit(hit: Hit) -> tuple[int, int]:
    line, before = hit.text.lstrip()[:200], hit.text[: hit.column][-120:]
    if _IMPORT.match(line):
        kind = 2
    elif _COMMENT.match(line):
        kind = 3
    elif _KEYWORD.search(before) or _KEYWORD.match(line.partition(" ")[0]) or _assigns(line, before):
        kind = 0
    else:
        kind = 1
    return paths.rank(hit.path), kind


def _assigns(line: str, before: str) -> bool:
    return not before.strip(" \t\"'") and bool(_ASSIGNED.match(line))


def shown(repo: Snapshot, found: Sequence[Hit], after: int) -> list[Line]:
    """Each hit, with so many lines after it and a third as many before."""
    after = max(0, min(after, MAX_CONTEXT))
    files = text_lines(repo, [hit.path for hit in found])
    lines: dict[tuple[str, int], Line] = {}
    for hit in found:
        source = files.get(hit.path, [])
        if hit.number > len(source):
            lines[hit.path, 0] = Line(hit.path, None, "(matches; too large to show)")
            continue
        following = range(hit.number, min(len(source), hit.number + after) + 1)
        for number in (*following, *range(max(1, hit.number - after // 3), hit.number)):
            line = clip(source[number - 1], hit.column if number == hit.number else 0)
            if number == hit.number or says_something(line):
                lines.setdefault((hit.path, number), Line(hit.path, number, line if after else line.lstrip()))
    return list(lines.values())


def grep(repo: Snapshot, pattern: str, found: dict[str, int], context: int, *, wide: bool) -> Result:
    """The alternatives of `a|b|c` take turns, and those that match nothing are named."""
    options = alternatives(pattern)
    ranked = [hits(repo, option, found) for option in options]
    searched_all = len(found) <= MAX_FILES and sum(found.values()) <= MAX_HITS
    absent = [
        option
        for option, some in zip(options, ranked, strict=True)
        if not some and (searched_all or not counts(repo, option, found, []))
    ]
    share = MAX_HITS if wide else max(MIN_SHOWN_EACH, MAX_SHOWN // len(options))
    turns = itertools.zip_longest(*(_unborrowed(some)[:share] for some in ranked))
    best = {(hit.path, hit.number): hit for turn in turns for hit in turn if hit}
    result = limited(shown(repo, list(best.values()), context), more=sum(found.values()) - len(best))
    if not absent:
        return result
    remark, unfound = f"no match for {'|'.join(absent)}", dict.fromkeys(absent, "no match")
    return dataclasses.replace(result, remark=remark, lacks=True, unfound=unfound)


def _unborrowed(found: list[Hit]) -> list[Hit]:
    """Lock files and vendored code are shown only where nothing else matches."""
    return [hit for hit in found if paths.rank(hit.path) < paths.BORROWED] or found


def alternatives(pattern: str) -> list[str]:
    """A pattern's top-level alternatives, where each means the same by itself."""
    flags = "(?i)" if pattern.startswith("(?i)") else ""
    options, depth = [flags], 0
    for token in re.findall(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*+\]|.", pattern.removeprefix(flags)):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token == "|" and not depth:
            options.append(flags)
        else:
            options[-1] += token
    entangled = re.search(r"\\[1-9gkQ]|\((?:\*|\?(?![:=!]|<[=!]))", pattern.removeprefix(flags))
    return [pattern] if entangled or flags in options or len(options) > MAX_ALTERNATIVES else options


def files(found: dict[str, int]) -> Result:
    return limited([Line(path, None, path) for path in by_rank(found)])


def count(found: dict[str, int], where: str) -> Result:
    return Result((Line(where, None, f"{sum(found.values())} lines in {len(found)} files"),))
