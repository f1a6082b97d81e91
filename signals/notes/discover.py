"""Finds the notes of a project. This runs on every audit, so it stays light."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from signals.git.command import GitError, git
from signals.git.locate import git_dir
from signals.homes import agent_homes, gemini_home
from signals.notes.imports import MAX_HOPS, follows_imports, imports_of, may_import_a_file
from signals.notes.locations import IN_THE_HOME, MARKDOWN, ON_REQUEST, PLACES, Kind, Location, kind_of
from signals.notes.memory import memory_dir, slug
from signals.notes.note import MAX_NOTE, NoteSource, Scope
from signals.notes.personal import holds_home
from signals.notes.pointers import documents_named
from signals.text.files import read_or_empty, unicode_text
from store.records import Project

_INHERITED = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")
_ENDINGS = tuple(re.escape(ending).encode() + b"\0" for ending in (*MARKDOWN, ".toml", "rules", "/"))
# These hold somebody else's code, or test data.
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|vendor|vendored|third[_-]?party|site-packages|\.?venv|_*fixtures?_*|testdata"
    r"|test[_-](?:data|fixtures)|__snapshots__|\.claude/worktrees)/"
)
# A note here may describe a made-up project, or one that is yet to be generated. Only history can tell.
# Some names count only at the top, since `src/com/example` is a package.
_TEMPLATE = re.compile(
    r"(?:^|/)(?:templates?|examples|[^/]{0,80}\{\{[^/]{0,80})/|^(?:example|[^/]{1,80}[-_.]template)/"
)
_FOLDERS_AT_ONCE = 500
_PROSE = (*MARKDOWN, ".markdown", ".mdx", ".txt", ".rst", "")


class Discovery(Struct, frozen=True):
    sources: list[NoteSource]
    foreign: list[Path]  # notes in vendored and fixture folders, which are left out


def is_note(path: str) -> bool:
    """Whether agents take the file at this relative path for a note."""
    return kind_of(path) is not None


def own_kind(path: str) -> Kind | None:
    """The kind of the note at this relative path, unless it is about another repository's code."""
    kind = kind_of(path)
    if kind is None or _FOREIGN.search(path):
        return None
    return "document" if kind not in ON_REQUEST and _TEMPLATE.search(path) else kind


def notes_in_checkout(checkout: Path) -> list[NoteSource]:
    """As `discover`. If git cannot list the files, only the usual places are read."""
    top = Path(os.path.realpath(checkout))
    try:
        return discover(top).sources
    except GitError:
        return _discover(top, [], []).sources


def discover(checkout: Path) -> Discovery:
    """Tracked, untracked and ignored notes, with what they import or point to. Raises GitError."""
    top = Path(os.path.realpath(checkout))
    return _discover(top, *_listed(top))


def _discover(top: Path, tracked: list[str], untracked: list[str]) -> Discovery:
    names = [name for name in (*tracked, *untracked) if is_note(name)]
    named = dict(_usual(top)) | {top / name: kind for name in names if (kind := own_kind(name))}
    kinds: dict[Path, Kind] = {}
    # Of two names for one file, the one that loads unasked counts.
    for path, kind in sorted(named.items(), key=lambda item: item[1] in ON_REQUEST):
        for real in _real([path]):
            if real.is_relative_to(top):
                kinds.setdefault(real, kind)
    unasked = [path for path, kind in kinds.items() if kind not in ON_REQUEST]
    for imported in _with_imports(unasked, top)[len(unasked) :]:
        kinds[imported] = "instructions"
    for document in _documents(top, kinds, tracked):
        kinds[document] = "document"
    sources = [NoteSource(path, "checkout", kinds[path]) for path in _in_order(kinds)]
    return Discovery(sources, [top / name for name in names if _FOREIGN.search(name)])


def _documents(top: Path, notes: Mapping[Path, Kind], tracked: list[str]) -> list[Path]:
    """Only tracked files, and no links: a repository must not make us read the user's private files."""
    documents = {name for name in tracked if name.endswith(".md") and not _FOREIGN.search(name)}
    names = {
        name
        for note, kind in notes.items()
        if kind not in ("document", "memory")
        for name in documents_named(str(note).removeprefix(f"{top}/"), _text(note), documents)
    }
    paths = {top / name for name in names} - notes.keys()
    return [path for path in _real(paths) if path in paths]


def notes_beside(project: Project) -> list[NoteSource]:
    """The notes that agents read in this project, and that belong to none of its checkouts."""
    root, memory = Path(project.root), memory_dir(Path(project.root))
    own = list(_memory_notes(memory)) if memory else []
    # One folder that the user's settings choose for every project is no single project's memory.
    is_common = bool(own) and memory == _common_memory()
    is_common |= holds_home(root)  # the sessions of every folder below it write there
    shared = _real([*([] if is_common else own), *_gemini_memory(root), *_qwen_memory(root)])
    mine = user_notes() + [path for path in _usual_at_home() if path.is_relative_to(root)]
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
    homes = agent_homes()
    places = ((place, location) for location in IN_THE_HOME for place in location.places.split())
    return _real(
        path
        for place, location in places
        for path in _at(homes[location.agent], place, location, may_leave=True)
    )


def _usual_at_home() -> list[Path]:
    return _real(path for path, _ in _usual(Path.home(), on_request=False))


def usual_folders(checkout: Path) -> list[Path]:
    """The folders in which a new note is likely to appear, as far as they exist."""
    inner = [os.path.dirname(place) for place in PLACES]
    named = (checkout / name for name in dict.fromkeys((*inner, *map(os.path.dirname, inner))) if name)
    return [folder for folder in named if os.path.isdir(folder)]


def _listed(top: Path) -> tuple[list[str], list[str]]:
    """The tracked and the other files that may be notes.

    Of the ignored folders, only the usual places of notes are entered.
    """
    if git_dir(top) is None:
        return [], []
    try:
        entries = _ls_files(top, "-t", "--cached", "--others", "--directory")
    except GitError as error:
        hint = "If the index is damaged, delete it and run `git reset`; your files stay as they are."
        raise GitError(error.message, hint=f"{error.hint} {hint}".strip()) from error
    tracked = [entry[2:] for entry in entries if not entry.startswith("?")]
    others = [entry[2:] for entry in entries if entry.startswith("?")]
    if holds_home(top):
        return tracked, others  # its untracked folders are all that the user owns
    folders = [entry for entry in others if entry.endswith("/") and not _FOREIGN.search(entry)]
    for at in range(0, len(folders), _FOLDERS_AT_ONCE):
        others += _ls_files(top, "--others", "--exclude-standard", "--", *folders[at : at + _FOLDERS_AT_ONCE])
    hidden = {(top / folder).parent for folder in folders if folder.endswith(("/.claude/", "/.cursor/"))}
    return tracked, others + [str(path.relative_to(top)) for parent in hidden for path, _ in _usual(parent)]


def _ls_files(top: Path, *flags: str) -> list[str]:
    listing = git(top, "ls-files", "-z", *flags)
    lowered = listing.lower()
    ends = sorted(found.end() - 1 for ending in _ENDINGS for found in re.finditer(ending, lowered))
    return [os.fsdecode(listing[listing.rfind(b"\0", 0, end) + 1 : end]) for end in ends]


def _usual(folder: Path, *, on_request: bool = True) -> Iterator[tuple[Path, Kind]]:
    present = {name.lower(): name for name in _names_in(folder)}
    for place, location in reversed(PLACES.items()):  # so that the first row for a file wins
        first = place.partition("/")[0]
        if first.lower() in present and (on_request or location.kind not in ON_REQUEST):
            spelt = present[first.lower()] + place.removeprefix(first)
            yield from (
                (path, location.kind)
                for path in _at(folder, spelt, location, may_leave=folder == Path.home())
            )


def _at(top: Path, place: str, location: Location, *, may_leave: bool) -> Iterator[Path]:
    """The files of one place. Its own entries may be links to folders, as shared skills and rules are."""
    if not place.endswith("/"):
        yield top / place
        return
    for folder in top.glob(place) if "*" in place else [top / place]:
        linked = [folder / name for name in _names_in(folder) if os.path.islink(folder / name)]
        for each in (folder, *linked):
            if may_leave or _stays_in(top, each):
                yield from _below(each, location.suffixes)


def _stays_in(top: Path, path: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real.is_relative_to(top) and real != top


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder), reverse=True)  # so that the upper-case spelling wins
    except OSError:
        return []


def _below(folder: Path, suffixes: tuple[str, ...] = MARKDOWN) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (Path(parent, name) for name in names if name.lower().endswith(suffixes))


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


def _qwen_memory(root: Path) -> Iterable[Path]:
    return _memory_notes(agent_homes()["Qwen"] / "projects" / slug(root) / "memory")


def _with_imports(notes: list[Path], within: Path | None) -> list[Path]:
    found = dict.fromkeys(notes)
    frontier = list(filter(follows_imports, notes))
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
    """Empty if it cannot be read: whoever reads the note for its claims reports the cause."""
    return unicode_text(read_or_empty(path, MAX_NOTE))  # agents guess no encoding to find an import


def _real(paths: Iterable[Path]) -> list[Path]:
    existing = (path for path in dict.fromkeys(paths) if os.path.exists(path) and not os.path.isdir(path))
    return list(dict.fromkeys(Path(os.path.realpath(path)) for path in existing))


def _sources(paths: Iterable[Path], scope: Scope) -> list[NoteSource]:
    kind: Kind = "memory" if scope == "shared" else "instructions"
    return [NoteSource(path, scope, kind) for path in _in_order(paths)]


def _in_order(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (len(path.parts), path))
