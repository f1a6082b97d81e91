"""A run's folder: its manifest, the results and errors that are appended to it, and its summary."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from observerd import __version__
from observerd.base import home, locks
from observerd.base.files import write_atomically
from observerd.extras.diagnose.results import Method, Result
from store.errors import UserError

MANIFEST = "manifest.json"
RESULTS = "results.jsonl"
ERRORS = "errors.jsonl"
SUMMARY = "summary.json"


class _Manifest(Struct, frozen=True, kw_only=True):
    schema: int = 1
    version: str
    started_at: float
    method: Method
    files: tuple[str, ...]


def append(path: Path, result: Result) -> None:
    with (path / (RESULTS if result.status == "completed" else ERRORS)).open("a+b") as file:
        size = file.tell()
        torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
        file.write((b"\n" if torn else b"") + msgspec.json.encode(result) + b"\n")


def default_path() -> Path:
    return home.data_dir() / "diagnose" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


def completed(path: Path, method: Method) -> dict[str, Result]:
    """An earlier run's results, by record key. The record of a line that a kill cut short runs again."""
    found = {}
    if _read_manifest(path, method) and (path / RESULTS).exists():
        for line in (path / RESULTS).read_bytes().splitlines():
            with suppress(msgspec.DecodeError, UnicodeError):
                result = msgspec.json.decode(line, type=Result)
                found[result.key] = result
    return found


@contextmanager
def open_run(path: Path, method: Method, files: tuple[str, ...]) -> Iterator[None]:
    """Start a run in `path`, or resume the one that is there."""
    with locks.opened(home.private_dir(path)) as descriptor:
        if not locks.try_lock(descriptor):
            message = f"Another run is writing to {path}."
            raise UserError(message, hint="Wait for it, or give --output another folder.")
        old = _read_manifest(path, method)
        manifest = old or _Manifest(version=__version__, started_at=time.time(), method=method, files=())
        every_file = tuple(dict.fromkeys(manifest.files + files))
        write_json(path / MANIFEST, msgspec.structs.replace(manifest, files=every_file))
        for name in (RESULTS, ERRORS):
            (path / name).touch(mode=0o600)
        yield


def _read_manifest(path: Path, method: Method) -> _Manifest | None:
    hint = "Give --output a new or empty folder, or that of an earlier run."
    try:
        manifest = msgspec.json.decode((path / MANIFEST).read_bytes(), type=_Manifest)
    except FileNotFoundError:
        if taken := [name for name in (RESULTS, ERRORS, SUMMARY) if (path / name).exists()]:
            raise UserError(
                f"{path} holds a {taken[0]}, but no run; nothing was written.", hint=hint
            ) from None
        return None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"{path / MANIFEST} is not the manifest of a run: {error}.", hint=hint) from error
    before, now = msgspec.to_builtins(manifest.method), msgspec.to_builtins(method)
    if changed := [f"{name}: {json.dumps(value)}" for name, value in before.items() if now[name] != value]:
        raise UserError(
            f"The run in {path} was made with other settings ({', '.join(changed)}); nothing was written.",
            hint="Resume it with the options it began with, or give --output another folder.",
        )
    return manifest


def write_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")
