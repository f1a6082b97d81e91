"""Keys that tie a claim to what could change its assessment. A commit re-scores only the claims it hits."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from signals.anchors.topics import topics
from signals.git.changes import differences
from signals.git.command import GitError, fields, git, text
from signals.git.snapshot import MAX_BLOB, Snapshot
from signals.symbols.files import is_searched, may_be_build_file
from signals.symbols.tokens import tokens
from signals.text.files import read_or_empty
from signals.text.spelling import composed
from store.records import Claim

ALWAYS = "always"  # any commit
UNCOMMITTED = "uncommitted"  # any audit
WAITING = "waiting"  # any audit: something that the claim names has uncommitted changes
LAYOUT = "layout"  # a file is added or deleted
BUILD = "build"  # a manifest, a task file or a program's main file changes

_MAX_CHANGED = 2000  # files; past this, assessing everything is no slower
_SUBJECT = re.compile(r"[A-Za-z_][\w.-]{2,80}\w")
_HUMP = re.compile(r"[a-z][A-Z]|\w[_.]\w")


@lru_cache(maxsize=20_000)
def name_key(path: str) -> str:
    """A file of that name changes, or a folder of that name gains or loses a file."""
    return "name:" + composed(path).rstrip("/").rpartition("/")[2].lower().lstrip(".").partition(".")[0]


def topic_key(topic: str) -> str:
    """The subject of a commit has that word."""
    return f"topic:{topic}"


def word_key(word: str) -> str:
    """A file that holds or held the word changes."""
    return f"word:{word}"


def note_key(file: str) -> str:
    """That note is edited."""
    return f"note:{file}"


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
        span = f"{since}...{repo.commit}"
        subjects = git(repo.root, "log", "--format=%s", span, "--")
        # These include the files that came and went, or changed and changed back.
        touched = fields(git(repo.root, "log", "-z", "--format=", "--name-only", "--no-renames", span, "--"))
    except GitError:
        return None
    keys = {ALWAYS, *map(topic_key, topics(text(subjects)))}
    for path in set(touched) - {change.path for change in changed}:
        keys |= {LAYOUT, *map(name_key, path.split("/"))}
    for change in changed:
        keys.add(name_key(change.path))
        if may_be_build_file(change.path) or change.path.endswith("/main.go") or "src/bin/" in change.path:
            keys.add(BUILD)
        if not (change.old and change.new):
            keys |= {LAYOUT, *map(name_key, change.path.split("/"))}
    words = {word for data in blobs.values() for word in tokens(data)}
    return keys | {word_key(word.decode()) for word in words}


def subject_keys(claims: Iterable[Claim]) -> set[str]:
    """The keys that other claims watch, if they could contradict one of these."""
    found = set()
    for claim in claims:
        found |= subjects(claim.text)
        if claim.file and claim.kind == "description":
            found.add(claim.file)
    return set(map(subject_key, found))


def subjects(text: str) -> set[str]:
    """The file names and compound names in a text: by these, claims about one thing find each other."""
    words = (word for word in _SUBJECT.findall(text[:4000]) if not word.isalpha() or _HUMP.search(word))
    return {part for word in words for part in (word, *word.split(".")) if _HUMP.search(part)}


def uncommitted_keys(repo: Snapshot) -> set[str]:
    """The keys that the checkout's uncommitted changes hit."""
    try:
        paths = sorted(repo.uncommitted)[:_MAX_CHANGED]
    except GitError:
        return set()
    keys = {name_key(part) for path in paths for part in path.split("/")}
    for path in filter(is_searched, paths):
        keys |= {word_key(word.decode()) for word in set(tokens(read_or_empty(repo.root / path, MAX_BLOB)))}
    return keys | ({BUILD} if any(map(may_be_build_file, paths)) else set())


def subject_key(subject: str) -> str:
    """Another claim about that subject comes or goes."""
    return f"said:{subject}"
