"""Public projects' agent conversations: draws a sample, and lays it out in a home folder."""

import hashlib
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.installed import ToolError, environment
from tools.lessons.readable import records, turn_count

BRANCH = "entire/checkpoints/v1"
MAX_TURNS = 40  # of one conversation, so that none fills a sample alone


@dataclass(frozen=True)
class Conversation:
    project: str  # owner/name on GitHub
    commit: str  # the code and notes that it is read against
    session: str
    blob: str
    half: str
    turns: int


def repository(clones: Path, project: str) -> Path:
    found = clones / project.replace("/", "+")
    if not found.is_dir():
        raise ToolError(f"{found} is missing. Run `git clone --bare https://github.com/{project} {found}`.")
    return found


def git(folder: Path, *arguments: str | Path) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, env=environment(folder))
    if done.returncode:
        raise ToolError(f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


def _longest_copies(source: Path) -> dict[str, str]:
    """By session, the blob of its longest copy. The branch holds a copy for each checkpoint."""
    longest: dict[str, tuple[int, str]] = {}
    for row in git(source, "ls-tree", "-r", "-l", BRANCH).splitlines():
        _, _, blob, size, path = row.split(None, 4)
        if not path.endswith("/full.jsonl") or not size.isdigit():
            continue
        about = json.loads(git(source, "show", f"{BRANCH}:{path.removesuffix('full.jsonl')}metadata.json"))
        if about.get("session_id") and about.get("agent", "Claude Code") == "Claude Code":
            session = Path(about["session_id"]).name
            longest[session] = max(longest.get(session, (0, "")), (int(size), blob))
    return {session: blob for session, (_, blob) in longest.items()}


def draw(clones: Path, project: str, turns: int, used: Sequence[Conversation] = ()) -> Iterator[Conversation]:
    """About this many turns for `test`, in the order of a hash of the session's id.

    A conversation that shares a record with a `used` or drawn one is passed over.
    """
    source = repository(clones, project)
    commit = git(source, "rev-parse", "HEAD").strip()
    copies = _longest_copies(source)
    seen: set[str] = set()
    for conversation in used:
        seen |= _record_ids(git(source, "cat-file", "blob", conversation.blob))
    for session in sorted(copies, key=lambda session: hashlib.sha256(session.encode()).digest()):
        if turns <= 0:
            return
        text = git(source, "cat-file", "blob", copies[session])
        ids, count = _record_ids(text), turn_count(text)
        if 0 < count <= MAX_TURNS and ids.isdisjoint(seen):
            seen |= ids
            turns -= count
            yield Conversation(project, commit, session, copies[session], "test", count)


def _record_ids(text: str) -> set[str]:
    return {record["uuid"] for _, record in records(text) if record.get("uuid")}


def everything(clones: Path, project: str) -> list[Conversation]:
    source = repository(clones, project)
    commit = git(source, "rev-parse", "HEAD").strip()
    return [Conversation(project, commit, *copy, "", 0) for copy in _longest_copies(source).items()]


def lay_out(clones: Path, conversations: Sequence[Conversation], home: Path) -> None:
    """One project's code, and its conversations with the authors' folders rewritten. Lines stay in place."""
    source, root = repository(clones, conversations[0].project), home / "project"
    git(home, "clone", "-q", "--shared", "--single-branch", "--no-checkout", source.absolute(), root)
    git(root, "update-ref", "HEAD", conversations[0].commit)
    # A copy of a repository may lack its largest files. The rest is checked out all the same.
    subprocess.run(["git", "-C", root, "checkout", "-q"], capture_output=True, env=environment(home))
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True)
    for conversation in conversations:
        text = git(source, "cat-file", "blob", conversation.blob)
        if folders := re.findall(r'"cwd": ?"([^"]+)"', text):
            moved = text.replace(min(folders, key=len), str(root))
            file = folder / f"{conversation.session}.jsonl"
            file.write_text(moved, encoding="utf-8")
            # A copy often stops in the middle of a turn. In a new file, the observer would await the rest.
            yesterday = time.time() - 86_400
            os.utime(file, (yesterday, yesterday))
