"""`git fetch`, for when the user asks for it."""

import re
from pathlib import Path

from signals.git.command import GitError, fields, git

_PROGRAMS = re.compile(
    r"core\.(sshcommand|askpass|gitproxy)|credential\.(.*\.)?helper|remote\..*\.(uploadpack|vcs)"
)


def fetch(root: Path) -> None:
    """Update `refs/remotes/origin`, unless that would run a program which the repository names."""
    listing = fields(git(root, "config", "-z", "--show-scope", "--name-only", "--list"))
    settings = list(zip(listing[::2], listing[1::2], strict=True))
    if not any(key == "remote.origin.url" for _, key in settings):
        raise GitError(f"{root} was not fetched: it has no remote named origin.", hint="Leave out --fetch.")
    for scope, key in settings:
        if scope in ("local", "worktree") and _PROGRAMS.fullmatch(key):
            raise GitError(
                f"{root} was not fetched: its own configuration names a program ({key}).",
                hint="If you trust it, run `git fetch` there yourself.",
            )
    quietly = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance", "--refmap=")
    refs = "+refs/heads/*:refs/remotes/origin/*"
    try:
        git(root, "fetch", *quietly, "origin", refs, env={"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"})
    except GitError as error:
        raise GitError(error.message, hint="Check that `git fetch` works there without a prompt.") from error
