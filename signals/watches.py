"""Keys that tie a claim to what could change its assessment. A commit re-scores only the claims it hits."""

import re
from collections.abc import Iterable
from pathlib import Path

from signals.anchors.topics import topics
from signals.git.changes import differences
from signals.git.command import GitError, git, text
from signals.git.snapshot import Snapshot
from signals.symbols.files import is_searched, may_be_build_file
from signals.symbols.tokens import tokens
from store.records import Claim

ALWAYS = "always"  # any commit
UNCOMMITTED = "uncommitted"  # any audit
LAYOUT = "layout"  # a file is added or deleted
BUILD = "build"  # a manifest, a task file or a program's main file changes

_MAX_CHANGED = 2000  # files; past this, assessing everything is no slower
_SUBJECT = re.compile(r"[A-Za-z_][\w.-]{2,80}\w")
_DISTINCT = re.compile(r"[a-z][A-Z]|\w[_.-]\w")


def name_key(path: str) -> str:
    """A file of that name changes, or a folder of that name gains or loses a file."""
    return "name:" + path.rstrip("/").rpartition("/")[2].lower().lstrip(".").partition(".")[0]


def topic_key(topic: str) -> str:
    """The subject of a commit has that word."""
    return f"topic:{topic}"


def word_key(word: str) -> str:
    """A file that holds or held the word changes."""
    return f"word:{word}"


def disk_key(path: Path, exists: bool) -> str:
    return f"{'exists' if exists else 'absent'}:{path}"


def changed_keys(repo: Snapshot, since: str) -> set[str] | None:
    """The keys that the commits after `since` hit. None means all of them."""
    if since == repo.commit:
        return set()
    try:
        changed = differences(repo, since, repo.commit)
        if len(changed) > _MAX_CHANGED or any(change.path.endswith(".gitignore") for change in changed):
            return None
        searched = (change for change in changed if is_searched(change.path))
        blobs = repo.blobs(blob for change in searched for blob in (change.old, change.new) if blob)
        subjects = git(repo.root, "log", "--format=%s", f"{since}...{repo.commit}", "--")
    except GitError:
        return None
    keys = {ALWAYS, *map(topic_key, topics(text(subjects)))}
    for change in changed:
        keys.add(name_key(change.path))
        if may_be_build_file(change.path) or change.path.endswith("/main.go") or "src/bin/" in change.path:
            keys.add(BUILD)
        if not (change.old and change.new):
            keys |= {LAYOUT, *map(name_key, change.path.split("/"))}
    words = {word for data in blobs.values() for word in tokens(data)}
    return keys | {word_key(word.decode()) for word in words}


def note_keys(claims: Iterable[Claim]) -> set[str]:
    """The keys that other claims watch, if they could contradict one of these."""
    keys = set()
    for claim in claims:
        subjects = [word for word in _SUBJECT.findall(claim.text) if _DISTINCT.search(word)]
        subjects += [Path(claim.file).name] if claim.file else []
        keys |= {subject_key(part) for subject in subjects for part in (subject, *subject.split("."))}
    return keys


def subject_key(subject: str) -> str:
    """Another claim about that subject comes or goes."""
    return f"said:{subject}"
