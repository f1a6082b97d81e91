"""What an audit could not check, and so must not pass over as if all were well."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from observerd import __version__
from observerd.auditing import ignores
from observerd.auditing.project import Audited, Focus
from signals import gaps
from signals.anchors.parts import MAX_CLAIM
from signals.homes import claude_home
from signals.notes.discover import notes_in_checkout
from signals.notes.note import Note
from signals.notes.personal import holds_home
from signals.notes.unclosed import unclosed
from store import assessments, cursors
from store.db import Store
from store.records import Problem


def unchecked(db: Store, audited: Audited, focus: Focus) -> list[Problem]:
    return [*_unread(audited, focus), *_half_read(db, audited, focus), *_hidden_by_the_clone(db, audited)]


def without_a_repository(audited: Audited, folder: Path) -> list[Problem]:
    """The user asked about `folder`. Its notes may have no history to be checked against."""
    found = audited.survey
    if folder == claude_home():
        return []
    if audited.project.common_dir is None:
        # With neither a repository nor notes, it is surely not the folder that was meant.
        has_memory_alone = not found.checkout_of and any(claim_set.claims for claim_set in audited.claim_sets)
        return [] if has_memory_alone else [p for p in found.problems if p.source == audited.project.root]
    root = Path(audited.project.root)
    if not holds_home(root) or folder == root or not folder.is_relative_to(root):
        return []
    if all(str(source.path) in found.user_level for source in notes_in_checkout(folder)):
        return []
    message = f"{folder} has no git repository but that of the home folder, so its claims cannot be checked."
    return [Problem(str(folder), message, "Run `git init` there, and commit.")]


def _unread(audited: Audited, focus: Focus) -> Iterator[Problem]:
    found = audited.survey
    unreadable = found.unreadable if focus.notes else found.unreadable - found.user_level
    files = {file for file in unreadable if focus.takes(file, found)}
    failed = {str(checkout) for checkout in found.failed if focus.checkout in (None, checkout)}
    if failed:
        failed.add(audited.project.root)  # a failure while assessing is put down to the project
    sources = files | {ascii(file) for file in files} | failed
    return (problem for problem in found.problems if problem.source in sources)


def _half_read(db: Store, audited: Audited, focus: Focus) -> Iterator[Problem]:
    found, ignored = audited.survey, ignores.load(db, audited.project.id)
    cut_off = Counter[str | None]()
    for claim in audited.claims.values():
        cut_off[claim.file] += max(0, len(claim.text) - MAX_CLAIM)
    for file, note in found.notes.items():
        if note.scope == "global" or note.is_on_request or not focus.takes(file, found):
            continue
        length, left_open = _measured(db, file, note)
        for what, line in left_open:
            if not ignores.covers(ignored, file, line):
                message = f"{file}:{line}: this {what} is not closed, so the text after it was not checked."
                yield Problem(file, message, f"Close the {what}.")
        if cut_off[file] * 2 > length:
            message = f"Most of {file} was not checked: only {MAX_CLAIM:,} characters of a claim are read."
            yield Problem(file, message, "Split its longest items and sentences.")


def _measured(db: Store, file: str, note: Note) -> tuple[int, list[tuple[str, int]]]:
    """A note's length and what it leaves open. They are kept, so that an unchanged note is not decoded."""
    key, stamp = f"measured:{file}", f"{__version__}:{note.digest}"
    kept = cursors.load(db, key, tuple[str, int, list[tuple[str, int]]])
    if kept is None or kept[0] != stamp:
        kept = stamp, len(note.text), [(what, line) for what, line in unclosed(note.text, file)]
        cursors.save(db, key, kept)
    return kept[1], kept[2]


def _hidden_by_the_clone(db: Store, audited: Audited) -> Iterator[Problem]:
    roots = {
        c.id: str(claim_set.repo.root)
        for claim_set in audited.claim_sets
        if claim_set.repo
        for c in claim_set.claims
    }
    for gap in gaps.GAPS:
        hidden = assessments.watching(db, audited.project.id, [gap.key]) & roots.keys()
        for root, count in sorted(Counter(roots[claim_id] for claim_id in hidden).items()):
            detail = ""
            if gap == gaps.GIT_FAILED:
                reasons = assessments.unknown(db, audited.project.id)
                detail = next((f" {why}" for key, why in reasons if key in hidden and "git " in why), "")
            yield gap.problem(root, count, detail)
