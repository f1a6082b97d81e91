"""Finds the notes of a project. This runs on every audit, so it stays light."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from signals.git.command import GitError, git
from signals.git.locate import git_dir
from signals.homes import claude_home, codex_home, gemini_home
from signals.notes.imports import MAX_HOPS, imports_of, may_import_a_file
from signals.notes.memory import memory_dir
from signals.notes.note import MAX_NOTE, NoteSource, Scope
from signals.notes.personal import holds_home
from signals.text.files import read_bytes, unicode_text
from store.errors import UserError
from store.records import Project

_NAMES = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
)
_FOLDERS = (
    ".claude/rules",
    ".claude/agent-memory",
    ".claude/agent-memory-local",
    ".claude/memory",
    ".cursor/rules",
    ".github/instructions",
    ".serena/memories",
    ".windsurf/rules",
    ".clinerules",
    "memory-bank",
    ".memory-bank",
    "memory_bank",
)
_FILES = (*_NAMES, ".claude/CLAUDE.md", ".claude/AGENTS.md", ".github/copilot-instructions.md")
_INHERITED = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")
_SUFFIXES = (".md", ".mdc")
_ENDINGS = tuple(re.escape(ending).encode() + b"\0" for ending in (*_SUFFIXES, "rules", "/"))
_NOTE = re.compile(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, _FILES))}|(?:{'|'.join(map(re.escape, _FOLDERS))})/.+\.mdc?)$",
    re.IGNORECASE,
)
# Notes here describe somebody else's code, any project that takes a skill, or one yet to be generated.
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|vendor|vendored|third[_-]?party|site-packages|\.?venv|_*fixtures?_*|testdata"
    r"|test[_-](?:data|fixtures)|__snapshots__|templates?|\.claude/worktrees|\.\w{1,20}/skills"
    r"|[^/]{0,80}\{\{[^/]{0,80})/"
)
_FOLDERS_AT_ONCE = 500
_IMPORTERS = ("claude", "agents", "gemini")
_PROSE = (*_SUFFIXES, ".markdown", ".mdx", ".txt", ".rst", "")


def is_note(path: str) -> bool:
    """Whether agents take the file at this relative path for a note."""
    return bool(_NOTE.search(path))


def is_own_note(path: str) -> bool:
    """Whether it is also about this repository's code."""
    return is_note(path) and not _FOREIGN.search(path)


def notes_in_checkout(checkout: Path, *, strict: bool = False) -> list[NoteSource]:
    """Tracked, untracked and ignored notes with their imports: one source for each real file.

    If git cannot list the files, `strict` raises GitError. Otherwise only the usual places are read.
    """
    top = Path(os.path.realpath(checkout))
    try:
        names = _listed(top)
    except GitError:
        if strict:
            raise
        names = []
    listed = (top / name for name in names if is_own_note(name))
    inside = [path for path in _real([*_usual(top), *listed]) if path.is_relative_to(top)]
    return _sources(_with_imports(inside, top), "checkout")


def notes_beside(project: Project) -> list[NoteSource]:
    """The notes that agents read in this project, and that belong to none of its checkouts."""
    root, memory = Path(project.root), memory_dir(Path(project.root))
    own = list(_memory_notes(memory)) if memory else []
    # One folder that the user's settings choose for every project is no single project's memory.
    is_common = bool(own) and memory == _common_memory()
    is_common |= holds_home(root)  # the sessions of every folder below it write there
    shared = _real([*([] if is_common else own), *_gemini_memory(root)])
    mine = user_notes() + [path for path in _real(_usual(Path.home())) if path.is_relative_to(root)]
    above = _real(parent / name for parent in root.parents for name in _INHERITED)
    wide = [*mine, *(own if is_common else []), *above]
    # A note that is imported from an ordinary project is still about that project.
    is_dotfiles = any(path.is_relative_to(root) for path in mine) or holds_home(root)
    wide = [
        p
        for p in _with_imports(wide, None)
        if p not in shared and (is_dotfiles or not p.is_relative_to(root))
    ]
    return _sources(shared, "shared") + _sources(wide, "global")


def user_notes() -> list[Path]:
    """The real files that agents read in every project."""
    found = [claude_home() / "CLAUDE.md", codex_home() / "AGENTS.md", codex_home() / "AGENTS.override.md"]
    found += [gemini_home() / "GEMINI.md", *_below(claude_home() / "agent-memory")]
    rules = claude_home() / "rules"
    linked = [rules / name for name in _names_in(rules) if os.path.islink(rules / name)]
    found += [path for folder in (rules, *linked) for path in _below(folder)]
    return _real(found)


def usual_folders(checkout: Path) -> list[Path]:
    """The folders in which a new note is likely to appear, as far as they exist."""
    named = (
        checkout / name for name in (*_FOLDERS, *filter(None, map(os.path.dirname, (*_FILES, *_FOLDERS))))
    )
    return [folder for folder in dict.fromkeys(named) if os.path.isdir(folder)]


def _listed(top: Path) -> list[str]:
    """Files that may be notes. Of the ignored folders, only the usual places of notes are entered."""
    if git_dir(top) is None:
        return []
    try:
        entries = _ls_files(top, "--cached", "--others", "--directory")
    except GitError as error:
        hint = "If the index is damaged, delete it and run `git reset`; your files stay as they are."
        raise GitError(error.message, hint=f"{error.hint} {hint}".strip()) from error
    if holds_home(top):
        return entries  # its untracked folders are all that the user owns
    folders = [entry for entry in entries if entry.endswith("/") and not _FOREIGN.search(entry)]
    for at in range(0, len(folders), _FOLDERS_AT_ONCE):
        entries += _ls_files(
            top, "--others", "--exclude-standard", "--", *folders[at : at + _FOLDERS_AT_ONCE]
        )
    hidden = {(top / folder).parent for folder in folders if folder.endswith(("/.claude/", "/.cursor/"))}
    return entries + [str(path.relative_to(top)) for parent in hidden for path in _usual(parent)]


def _ls_files(top: Path, *flags: str) -> list[str]:
    listing = git(top, "ls-files", "-z", *flags)
    lowered = listing.lower()
    ends = sorted(found.end() - 1 for ending in _ENDINGS for found in re.finditer(ending, lowered))
    return [os.fsdecode(listing[listing.rfind(b"\0", 0, end) + 1 : end]) for end in ends]


def _usual(folder: Path) -> Iterator[Path]:
    present = {name.lower(): name for name in _names_in(folder)}
    for name in _FILES:
        first, _, rest = name.partition("/")
        if first.lower() in present:
            yield folder / present[first.lower()] / rest
    for name in _FOLDERS:
        if name.partition("/")[0] in present:
            yield from _below(folder / name)


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder), reverse=True)  # so that the upper-case spelling wins
    except OSError:
        return []


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES))


def _memory_notes(folder: Path) -> Iterator[Path]:
    top = os.path.realpath(folder)
    return (path for path in _real(_below(folder)) if path.is_relative_to(top))


def _common_memory() -> Path | None:
    """The folder of a session to which no settings apply but the user's."""
    return memory_dir(Path(os.devnull))


def _gemini_memory(root: Path) -> Iterable[Path]:
    try:
        name = json.loads(_text(gemini_home() / "projects.json"))["projects"][str(root)]
        return _memory_notes(gemini_home() / "tmp" / os.path.basename(name) / "memory")
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _with_imports(notes: list[Path], within: Path | None) -> list[Path]:
    found = dict.fromkeys(notes)
    frontier = [p for p in notes if p.name.lower().startswith(_IMPORTERS) or "/.claude/rules/" in str(p)]
    for _ in range(MAX_HOPS):
        notes_read = ((path, _text(path)) for path in frontier)
        targets = _real(
            target for note in notes_read if may_import_a_file(*note) for target in imports_of(*note)
        )
        frontier = [
            path
            for path in targets
            if path not in found
            and path.suffix.lower() in _PROSE
            and (path.suffix or path.name.upper() == "README")
            and (within is None or path.is_relative_to(within))
        ]
        found |= dict.fromkeys(frontier)
    return list(found)


def _text(path: Path) -> str:
    try:
        return unicode_text(read_bytes(path, MAX_NOTE))  # agents guess no encoding to find an import
    except (FileNotFoundError, UserError):
        return ""  # whoever reads the note for its claims reports the cause


def _real(paths: Iterable[Path]) -> list[Path]:
    existing = (path for path in dict.fromkeys(paths) if os.path.exists(path) and not os.path.isdir(path))
    return list(dict.fromkeys(Path(os.path.realpath(path)) for path in existing))


def _sources(paths: Iterable[Path], scope: Scope) -> list[NoteSource]:
    return [NoteSource(path, scope) for path in sorted(paths, key=lambda path: (len(path.parts), path))]
