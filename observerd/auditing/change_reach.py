"""Which claims an uncommitted change could make false. Most changes reach none, and need no rule loaded.

This is narrower than what a commit makes due: that also renews hints, scores and old alerts.
"""

import posixpath
import re
from collections.abc import Sequence

from signals import watches
from signals.git.changes import Difference, differences
from signals.git.command import git
from signals.git.pending import Pending
from signals.symbols.files import is_searched, may_be_build_file
from signals.symbols.tokens import tokens, words_in
from store import assessments
from store.db import Store
from store.records import Claim

_MAX_CHANGED = 500  # files; past this, every claim is assessed
_REMOVED_LINE = re.compile(rb"^-(?!-- a/)(.*)", re.MULTILINE)
_ADDED_CODE = re.compile(rb"^\+(?!\+\+ )([^#/*\n]*)", re.MULTILINE)  # up to what may open a comment


def reached(db: Store, project_id: str, pending: Pending, claims: Sequence[Claim]) -> list[Claim]:
    """Those that the change writes or that no audit has assessed are among them."""
    if not pending.parents or len(pending.paths) > _MAX_CHANGED:
        return list(claims)
    changed = differences(pending.repo, pending.parents[0].commit, pending.repo.commit)
    ids = assessments.watching(db, project_id, _structure_keys(changed))
    names = {watches.name_key(part) for one in changed for part in one.path.split("/")}
    near_changed_files = assessments.watching(db, project_id, names)
    altered, dropped = _changed_words(pending, changed)
    for claim_id, anchor in assessments.anchors(db, project_id):
        if anchor.kind == "path":
            continue
        words = dropped if anchor.kind in ("symbol", "command") else altered
        counts_what_changed = anchor.kind == "count" and claim_id in near_changed_files
        if counts_what_changed or not words.isdisjoint(words_in(anchor.value)):
            ids.add(claim_id)
    assessed = assessments.checked(db, project_id)
    return [claim for claim in claims if claim.id in ids or claim.id not in assessed]


def _structure_keys(changed: Sequence[Difference]) -> set[str]:
    """For files that come or go, and for build files."""
    keys = set()
    for change in changed:
        is_edit = change.old and change.new
        is_edited_lock_file = is_edit and "lock" in posixpath.basename(
            change.path
        )  # only its presence counts
        if may_be_build_file(change.path) and not is_edited_lock_file:
            keys.add(watches.BUILD)
        if not is_edit:
            keys.add(watches.name_key(change.path))
        if not change.new:
            keys |= {watches.LAYOUT, *map(watches.name_key, change.path.split("/"))}
    return keys


def _changed_words(pending: Pending, changed: Sequence[Difference]) -> tuple[set[str], set[str]]:
    """The words of the lines of code that the change takes out, and those that it does not put back there."""
    paths = [one.path for one in changed if one.old and is_searched(one.path)]
    commits = pending.parents[0].commit, pending.repo.commit
    flags = ("-r", "-U0", "--text", "--no-renames")
    patch = git(pending.repo.root, "diff-tree", *flags, *commits, "--", *paths) if paths else b""
    altered, dropped = set[str](), set[str]()
    for hunk in patch.split(b"\n@@")[1:]:
        removed = _words(_REMOVED_LINE.findall(hunk))
        altered |= removed
        dropped |= removed - _words(_ADDED_CODE.findall(hunk))
    return altered, dropped


def _words(lines: list[bytes]) -> set[str]:
    return {word.decode() for word in set(tokens(b"\n".join(lines)))}
