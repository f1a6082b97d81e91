"""The edits that added or removed lines which hold a word."""

import re
from concurrent.futures import Future

import msgspec

from signals.git.command import GitError, git, text
from signals.git.objects import note_missing
from signals.git.snapshot import Snapshot
from signals.secrets import redact
from signals.symbols.tokens import find_word

_MAX_COMMITS = 12
_MAX_LINES = 40  # of one side of a hunk


class Edit(msgspec.Struct, frozen=True, array_like=True):
    """One hunk."""

    commit: str
    path: str
    removed: list[str]
    added: list[str]


def escaped(word: str) -> str:
    """For an extended regular expression, which refuses some of the escapes of `re.escape`."""
    return re.sub(r"[.\[\]\\(){}*+?^$|]", r"\\\g<0>", word)


def edits(repo: Snapshot, word: str, since: str, until: str, paths: list[str]) -> list[Edit]:
    """Newest first. With no paths, in all files."""
    key = ("edits", word, since, until, *paths)
    return repo.derived(key, lambda: _edits(repo, word, since, until, paths))


def _edits(repo: Snapshot, word: str, since: str, until: str, paths: list[str]) -> list[Edit]:
    pattern = f"(^|[^A-Za-z0-9_]){escaped(word)}([^A-Za-z0-9_]|$)"
    flags = ("-p", "-U0", "--no-renames", "--no-prefix", "--format=%x00%H", f"-{_MAX_COMMITS}")
    output = text(
        git(repo.root, "log", *flags, f"-G{pattern}", f"{since}..{until}", "--", *paths, timeout=20)
    )
    found = []
    for record in output.split("\0")[1:]:
        commit, *files = record.split("\ndiff --git ")
        for file in files:
            header, *hunks = file.split("\n@@ ")
            names = re.findall(r"^(?:---|\+\+\+) (?!/dev/null)([^\t\n]+)", header, re.MULTILINE)
            for hunk in hunks if names else ():
                lines = hunk.split("\n")[1:]
                if any(find_word(line[1:], word) >= 0 for line in lines if word in line):
                    found.append(
                        Edit(commit.strip(), names[-1], _side(lines, "-", word), _side(lines, "+", word))
                    )
    return found


def _side(hunk: list[str], sign: str, word: str) -> list[str]:
    lines = [line[1:] for line in hunk if line.startswith(sign)]
    if len(lines) <= _MAX_LINES:
        return list(map(_shown, lines))
    shown = (_shown(line) for line in lines if word in line)
    return [line for line in shown if word in line][:_MAX_LINES]


def _shown(line: str) -> str:
    return redact(line)[:400].rstrip()


def ask_removed_lines(repo: Snapshot, paths: list[str], ok: tuple[int, ...] = (0,)) -> Future[bytes]:
    flags = ("-p", "-U0", "--no-renames", "--format=", "--diff-filter=MD", "-500")
    return repo.ask("log", *flags, repo.commit, "--", *paths, ok=ok)


def removed_lines(repo: Snapshot, paths: list[str]) -> str:
    """What recent commits took out of these files, as far as their contents can be read."""
    if not paths:
        return ""
    try:
        output = ask_removed_lines(repo, paths).result()
    except GitError:
        output = ask_removed_lines(repo, paths, ok=(0, 128)).result()
        note_missing(*paths)
    return redact(text(b"\n".join(line[1:300] for line in output.split(b"\n") if line.startswith(b"-"))))
