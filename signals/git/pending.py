"""An uncommitted change as one more commit, made outside the repository and without its filters."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from signals.git import locate
from signals.git.command import GitError, extra_objects, git, text
from signals.git.snapshot import MAX_BLOB, Snapshot, head, resolve


class Pending(Struct, frozen=True):
    repo: Snapshot  # its `ref` says which change it is
    parents: list[Snapshot]  # HEAD, and in a merge the other side
    paths: frozenset[str]  # those that differ from HEAD


@contextmanager
def pending_commit(checkout: Path, *, staged: bool, index: Path | None = None) -> Iterator[Pending | None]:
    """None if nothing has changed. The commit can be read until the block ends."""
    current = head(checkout)
    edits = _staged(checkout, current, index) if staged else _in_work_tree(checkout, current)
    if not edits:
        yield None
        return
    parents = [Snapshot(checkout, current.commit, current.commit[:7], pending=True)] if current else []
    own = locate.git_dir(checkout)
    if current and own and (own / "MERGE_HEAD").exists() and (other := resolve(checkout, "MERGE_HEAD")):
        parents.append(Snapshot(checkout, other, other[:7], pending=True))
    name = "the staged change" if staged else "the uncommitted change"
    with tempfile.TemporaryDirectory(prefix="observerd-change-") as folder:
        scratch = _scratch_repository(Path(folder), checkout)
        commit = _commit(scratch, name, parents, edits)
        with extra_objects(scratch / "objects"):
            yield Pending(Snapshot(checkout, commit, name, pending=True), parents, frozenset(edits))


def _staged(checkout: Path, current: Snapshot | None, index: Path | None) -> dict[str, bytes]:
    """By path, the command of `git fast-import` that makes the change."""
    base = current.commit if current else text(git(checkout, "hash-object", "-t", "tree", "--stdin")).strip()
    flags = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index")
    env = {"GIT_INDEX_FILE": str(index)} if index else {}
    items = git(checkout, "diff-index", *flags, base, "--", env=env).split(b"\0")[:-1]
    edits = {}
    for header, name in zip(items[::2], items[1::2], strict=True):
        _, mode, _, blob, status = header.split()
        if status == b"U":
            message = f"{checkout / text(name)} has a merge conflict, so the staged change cannot be checked."
            raise GitError(message, hint="Resolve it, and stage the result.")
        action = b"D" if status == b"D" else b"M %s %s" % (mode, blob)
        edits[os.fsdecode(name)] = b"%s %s\n" % (action, _quoted(name))
    return edits


def _in_work_tree(checkout: Path, current: Snapshot | None) -> dict[str, bytes]:
    edits = {}
    for path in (current or Snapshot(checkout, "")).uncommitted:
        file, name = checkout / path, _quoted(os.fsencode(path))
        if file.is_symlink():
            edits[path] = b"M 120000 inline %s\n%s" % (name, _data(os.fsencode(os.readlink(file))))
        elif file.is_file():
            with file.open("rb") as content:  # past the limit, it only matters that it is too large
                edits[path] = b"M 100644 inline %s\n%s" % (name, _data(content.read(MAX_BLOB + 1)))
        elif not path.endswith("/"):  # which would be a repository of its own
            edits[path] = b"D %s\n" % name
    return edits


def _scratch_repository(folder: Path, checkout: Path) -> Path:
    """A bare repository that reads the checkout's objects, and writes only its own."""
    object_format, objects = text(
        git(checkout, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects")
    ).split("\n", 1)
    git(folder, "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    (folder / "objects/info/alternates").write_text(objects)
    return folder


def _commit(scratch: Path, subject: str, parents: list[Snapshot], edits: dict[str, bytes]) -> str:
    script = [
        b"commit refs/heads/pending\nmark :1\ncommitter <> %d +0000\n" % time.time(),
        _data(subject.encode()),
    ]
    script += [
        f"{word} {parent.commit}\n".encode() for word, parent in zip(("from", "merge"), parents, strict=False)
    ]
    script += sorted(edits.values())  # deletions first: a folder may take a file's place
    script.append(b"\nget-mark :1\n")
    # Unpacking would touch the repository's copy of each object that it has already.
    config = {"fastimport.unpackLimit": "0", "core.compression": "0"}
    output = git(
        scratch, "fast-import", "--quiet", stdin=b"".join(script), config=config, env={"GIT_DIR": "."}
    )
    return text(output).strip()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(name: bytes) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in name)
