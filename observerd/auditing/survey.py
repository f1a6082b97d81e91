"""Looks at a project as it is now: its checkouts, their commits, and every note."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from observerd.auditing.team_notes import team_notes
from observerd.base.config import ProjectSettings
from signals import gaps
from signals.git import branches, locate
from signals.git.command import GitError, git
from signals.git.snapshot import Snapshot, head
from signals.notes.discover import notes_beside, user_notes
from signals.notes.locations import ON_REQUEST
from signals.notes.note import Note, NoteSource, read_note
from signals.notes.personal import holds_home, personal_folders
from signals.text.files import well_formed
from store.errors import UserError
from store.records import Problem, Project


class Survey(Struct):
    heads: dict[Path, Snapshot | None] = {}  # by checkout, the main one first
    notes: dict[str, Note] = {}  # by file
    checkout_of: dict[str, Path] = {}  # for the notes that lie in one
    undiscovered: set[str] = set()  # notes that are here only because the user named them
    promoted: set[str] = set()  # skills and documents that were named, and so count in full
    unreadable: set[str] = set()
    user_level: set[str] = set()  # notes that serve many projects, readable or not
    # The claims and alerts of these two kinds of checkout stay as they were.
    paused: dict[Path, str | None] = {}  # with the commit last assessed there
    failed: list[Path] = []  # git could not read them
    problems: list[Problem] = []
    left_out: dict[str, str] = {}  # notes that are not audited, with the reason

    def is_gone(self, file: str) -> bool:
        """Whether the project no longer has this note. A user-level note is no project's."""
        if file in self.user_level:
            return True
        if file in self.notes or file in self.unreadable:
            return False
        return not any(Path(file).is_relative_to(checkout) for checkout in (*self.paused, *self.failed))


def survey(
    project: Project,
    named: Sequence[Path],
    settings: ProjectSettings,
    last_commits: Mapping[str, str],
    *,
    patient: bool,
) -> Survey:
    """`last_commits` is by checkout. A `patient` survey pauses those that only pass through another."""

    def wanted(path: Path) -> bool:
        """An excluded project gets here only if the user asks for it, and is then audited whole."""
        return not settings.excludes(str(path)) or settings.excludes(project.root)

    found = Survey()
    sources: dict[Path, NoteSource] = {}
    checkouts, mine = locate.checkouts(project), user_notes()
    personal = {checkout: personal_folders(checkout, mine) for checkout in checkouts}

    def is_personal(path: Path) -> bool:
        """Whether one of the checkouts holds the note, which is not about that checkout all the same."""
        holder = locate.checkout_of(path.parent) if any(personal.values()) or path in mine else None
        if holder is None or holder not in personal:
            return False
        return path in mine or any(map(path.is_relative_to, personal[holder]))

    for checkout in filter(wanted, checkouts):
        for source in _visit(project, checkout, last_commits.get(str(checkout)), patient, found):
            if not wanted(source.path):
                found.left_out[str(source.path)] = "excluded by your settings"
            elif not is_personal(source.path):
                sources[source.path] = source
                found.checkout_of[str(source.path)] = checkout
    for source in notes_beside(project):
        found.checkout_of.pop(str(source.path), None)
        sources[source.path] = source
    _add_named(project, named, is_personal, sources, found)
    found.user_level = {str(path) for path, source in sources.items() if source.scope == "global"}
    for source in sources.values():
        _read(source, found)
    found.problems += [problem for checkout in found.heads for problem in _links_out(checkout, found)]
    return found


def _add_named(
    project: Project,
    named: Sequence[Path],
    is_personal: Callable[[Path], bool],
    sources: dict[Path, NoteSource],
    found: Survey,
) -> None:
    for path in named:
        if path in sources and sources[path].scope != "global":
            continue
        if is_personal(path) or (path in sources and path.is_relative_to(project.root)):
            sources[path] = NoteSource(path, "global")
        else:
            sources[path] = _adopt(path, found)
    found.promoted = {str(path) for path in named if sources[path].kind in ON_REQUEST}
    sources |= {Path(file): NoteSource(Path(file), "checkout") for file in found.promoted}


def _visit(
    project: Project, checkout: Path, last: str | None, patient: bool, found: Survey
) -> list[NoteSource]:
    try:
        repo = head(checkout) if project.common_dir else None
        if project.common_dir and repo is None:
            _require_unborn(checkout)
        if patient and repo and _in_passing(repo, last):
            found.paused[checkout] = last
            message = f"{checkout} is not checked during a rebase, merge, bisect or visit to an old commit."
            found.problems.append(
                Problem(str(checkout), message, "Finish that, or run `observerd audit` there.")
            )
            return []
        if repo and last not in (None, repo.commit):
            repo.read_ahead()
            import_module("signals.checkouts")  # the rules, which most commits need, load while git works
        listed = team_notes(checkout)
    except GitError as error:
        found.problems.append(Problem(str(checkout), error.message, error.hint))
        found.failed.append(checkout)
        return []
    faults = listed.problems
    found.left_out |= {str(path): reason for path, reason in listed.left_out.items()}
    found.problems += [*faults, *_shortcomings(project, checkout, repo)]
    found.unreadable |= {fault.source for fault in faults}
    found.checkout_of |= {fault.source: checkout for fault in faults}
    found.heads[checkout] = repo
    return listed.sources


def _require_unborn(checkout: Path) -> None:
    """HEAD leads to no commit. Before the first one that is normal, and later it is damage."""
    if branches.branch_of(checkout) and not git(checkout, "rev-parse", "--verify", "-q", "HEAD", ok=(0, 1)):
        return
    raise GitError(f"The commit at HEAD in {checkout} cannot be read.", hint="Check it with `git fsck`.")


def _links_out(checkout: Path, found: Survey) -> Iterator[Problem]:
    """A repository must not be able to make us read, and show to a model, any file of the user's."""
    for link in (checkout / name for name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")):
        target = os.path.realpath(link)
        if link.is_symlink() and target not in found.user_level and found.is_gone(target):
            message = f"{link} was not read: it links to {target}, which is not a file of this checkout."
            yield Problem(
                str(link), well_formed(message), "If it is yours, name it once with `observerd audit --note`."
            )


def _in_passing(repo: Snapshot, last: str | None) -> bool:
    if branches.operation_in(repo.root):
        return True
    if last is None or last == repo.commit or branches.branch_of(repo.root):
        return False
    return branches.precedes(repo.root, repo.commit, last)


def _shortcomings(project: Project, checkout: Path, repo: Snapshot | None) -> list[Problem]:
    if project.common_dir is None:
        cause, hint = "is not a git repository, so its claims cannot be checked", "Run `git init` and commit."
    elif holds_home(checkout):
        cause = "holds the home folder, so no note is checked against its code"
        hint = "Give each project a repository of its own, and keep HOME outside it."
    elif repo is None:
        cause, hint = "has no commit yet, so its claims cannot be checked", "Make a first commit."
    elif repo.shallow:
        cause, hint = "is a shallow clone, so older changes cannot be seen", gaps.SHALLOW.remedy
    else:
        return []
    return [Problem(str(checkout), f"{checkout} {cause}.", hint)]


def _adopt(path: Path, found: Survey) -> NoteSource:
    found.undiscovered.add(str(path))
    checkout = locate.checkout_of(path.parent)
    if checkout is None or checkout not in found.heads:
        return NoteSource(path, "shared")
    found.checkout_of[str(path)] = checkout
    return NoteSource(path, "checkout")


def _read(source: NoteSource, found: Survey) -> None:
    file = str(source.path)
    if not locate.is_utf8(file):
        found.unreadable.add(file)
        found.problems.append(Problem(ascii(file), f"The name {file!a} is not UTF-8.", "Rename the note."))
        return
    try:
        found.notes[file] = read_note(source)
    except FileNotFoundError:
        pass
    except UserError as error:
        found.unreadable.add(file)
        found.problems.append(Problem(file, error.message, error.hint))
