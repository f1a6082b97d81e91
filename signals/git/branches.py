"""The default branch, the state of a checkout, and how two commits are related."""

from pathlib import Path

from signals.git.command import GitError, git, text
from signals.git.locate import git_dir
from signals.git.snapshot import Snapshot

_USUAL_NAMES = ("main", "master", "trunk", "develop")
# What each command keeps in the git directory while it is under way.
OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "BISECT_LOG": "bisect",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",  # between the commits of a series
}


def default_branch(root: Path) -> Snapshot | None:
    """The default branch, local or last fetched, whichever is ahead. None if no branch looks like one."""
    columns = "--format=%(refname) %(objectname) %(symref)"
    listing = text(git(root, "for-each-ref", columns, "refs/heads", "refs/remotes/origin"))
    rows = [line.split(" ") for line in listing.splitlines()]
    tips = {row[0]: row[1] for row in rows}
    declared = [
        row[2].removeprefix("refs/remotes/origin/") for row in rows if row[0] == "refs/remotes/origin/HEAD"
    ]
    found = [tip for name in dict.fromkeys((*declared, *_USUAL_NAMES)) if (tip := _tip(root, name, tips))]
    if len(found) > 1 and f"refs/heads/{found[0].ref.removeprefix('origin/')}" not in tips:
        # Git keeps origin/HEAD on the old name after the default branch is renamed.
        renamed = (tip for tip in found[1:] if precedes(root, found[0].commit, tip.commit))
        return next(renamed, found[0])
    return next(iter(found), None)


def _tip(root: Path, name: str, tips: dict[str, str]) -> Snapshot | None:
    local, fetched = tips.get(f"refs/heads/{name}"), tips.get(f"refs/remotes/origin/{name}")
    if fetched and (not local or precedes(root, local, fetched)):
        return Snapshot(root, fetched, f"origin/{name}")
    return Snapshot(root, local, name) if local else None


def precedes(root: Path, older: str, newer: str) -> bool:
    """Whether `newer` descends from `older`. False too where either commit is gone."""
    try:
        return older != newer and merge_base(root, older, newer) == older
    except GitError:
        return False


def merge_base(root: Path, one: str, other: str) -> str | None:
    return text(git(root, "merge-base", one, other, ok=(0, 1))).strip() or None


def branch_of(checkout: Path) -> str | None:
    """None if HEAD is detached."""
    return text(git(checkout, "symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1))).strip() or None


def operation_in(checkout: Path) -> str | None:
    """The git command that has stopped halfway there, if one has."""
    folder = git_dir(checkout)
    if folder is None:
        return None
    found = [marker for marker in OPERATIONS if (folder / marker).exists()]
    if (folder / "reftable").is_dir():  # these two are refs, which then are no files
        refs = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
        found += [ref for ref in refs if git(checkout, "rev-parse", "--quiet", "--verify", ref, ok=(0, 1))]
    return OPERATIONS[found[0]] if found else None
