"""What became of a commit that a note cites."""

from signals import watches
from signals.facts.codebase import Codebase
from signals.git.command import git
from signals.git.history import Commit
from signals.git.snapshot import resolve


def cited_commit(code: Codebase, prefix: str) -> Commit | None:
    code.reads.add(watches.ALWAYS)
    return next((commit for commit in code.history.commits if commit.sha.startswith(prefix)), None)


def is_orphan(code: Codebase, prefix: str) -> bool:
    code.reads.add(watches.ALWAYS)
    sha = resolve(code.repo.root, prefix)
    return sha is not None and not git(code.repo.root, "for-each-ref", "--count=1", "--contains", sha)


def remote_holding(code: Codebase, commit: Commit) -> str:
    """The name of a remote branch that holds the commit, if one does."""
    code.reads.add(watches.UNCOMMITTED)  # a push makes no commit
    flags = ("--count=1", "--format=%(refname:short)", "--contains", commit.sha, "refs/remotes")
    return git(code.repo.root, "for-each-ref", *flags).decode(errors="replace").strip()


def revert_of(code: Codebase, commit: Commit) -> Commit | None:
    """Found by the subjects that `git revert` writes. A revert that was itself reverted does not count."""
    code.reads.add(watches.ALWAYS)
    found, subject = None, commit.subject[:70]
    for later in code.history.commits[code.history.position[commit.sha] + 1 :]:
        if later.subject.startswith((f'Reapply "{subject}', f'Revert "Revert "{subject}')):
            found = None
        elif later.subject.startswith(f'Revert "{subject}'):
            found = later
    return found
