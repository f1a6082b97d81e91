"""Checks that a bundle is as it was written. It opens nothing outside the folder."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from observerd.extras.prove.bundle.layout import CHECKSUMS, HASH, MANIFEST
from observerd.extras.prove.privacy import digest
from signals.text.files import read_bytes
from store.errors import UserError

_LARGEST_LIST = 10_000_000


class Difference(msgspec.Struct, frozen=True, order=True):
    file: str
    problem: Literal["changed", "missing", "added"]


class Verified(msgspec.Struct, frozen=True):
    bundle_hash: str
    differences: list[Difference]


class _Manifest(msgspec.Struct):
    files: list[str]


def verify(folder: Path, expected_hash: str | None) -> Verified:
    entries = {path.name: path for path in folder.iterdir()} if folder.is_dir() else {}
    if not entries.keys() & {MANIFEST, CHECKSUMS, HASH}:
        raise UserError(
            f"{folder} is not a bundle: it has no {MANIFEST}.",
            hint="Name the folder that `observerd prove run` wrote.",
        )
    checksums = _content(entries.get(CHECKSUMS))
    lines = re.findall(r"(?m)^([0-9a-f]{64})  (.+?)\r?$", checksums.decode(errors="replace"))
    listed = {name: checksum for checksum, name in lines}
    known = {MANIFEST, CHECKSUMS, HASH, *listed, *_declared(entries.get(MANIFEST))}
    found = {Difference(name, "missing") for name in known - entries.keys()}
    found |= {Difference(name, "added") for name in entries.keys() - known}
    if CHECKSUMS in entries:
        found |= {Difference(name, "changed") for name in _changed(entries, known, listed, digest(checksums))}
    if expected_hash is not None and expected_hash.strip().lower() != digest(checksums) and not found:
        found.add(Difference(HASH, "changed"))
    return Verified(digest(checksums), sorted(found))


def _changed(entries: dict[str, Path], known: set[str], listed: dict[str, str], whole: str) -> Iterator[str]:
    if HASH in entries and _content(entries[HASH]) != f"{whole}\n".encode():
        yield from (CHECKSUMS, HASH)  # they disagree, and nothing says which is right
    for name in (known & entries.keys()) - {CHECKSUMS, HASH}:
        if not _is_plain(entries[name]) or _checksum(entries[name]) != listed.get(name):
            yield name


def _declared(manifest: Path | None) -> list[str]:
    try:
        return msgspec.json.decode(_content(manifest), type=_Manifest).files
    except (ValueError, RecursionError):
        return []  # its checksum tells that it was changed


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _content(path: Path | None) -> bytes:
    return read_bytes(path, _LARGEST_LIST) if path and _is_plain(path) else b""


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
