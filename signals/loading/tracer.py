"""Reads the files of one trace, and keeps its lists."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from signals.git.locate import checkout_of
from signals.loading.records import Agent, Cut, Kind, Loaded, Trace, Unloaded
from signals.notes.note import NoteSource, read_note
from signals.text.files import read_bytes, unicode_text
from store.errors import UserError
from store.records import Problem

MAX_SETTINGS = 64 * 1024 * 1024  # ~/.claude.json also holds history
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//.*|/\*(?s:.*?)(?:\*/|\Z)')

Edits = Mapping[Path, str | None]


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def setting(settings: object, *keys: str) -> Any:
    """The value under nested keys, or None where the file has another shape."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def strings(value: object) -> list[str]:
    """A setting that is one string or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def children(folder: Path) -> list[Path]:
    """Sorted; none if the folder cannot be listed."""
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def files_under(folder: Path, seen: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Depth first and unsorted, as the agent lists them. Links are followed, but not in a circle."""
    try:
        names = [] if real(folder) in seen else os.listdir(folder)
    except OSError:
        return
    for name in names:
        if os.path.isdir(folder / name):
            yield from files_under(folder / name, seen | {real(folder)})
        else:
            yield folder / name


class Tracer:
    def __init__(self, agent: Agent, folder: Path, edits: Edits) -> None:
        self.folder = real(folder)
        self.all_folders = [*reversed(self.folder.parents), self.folder]  # from the root down to the start
        self.trace = Trace(agent, self.folder)
        self._edits = {real(path): text for path, text in edits.items()}
        self._texts: dict[Path, str | None] = {}
        self._sent: set[Path] = set()
        self._garbled: set[Path] = set()

    def from_git_root(self) -> list[Path]:
        """The folders from the top of the checkout down to the start; outside git, the start alone."""
        return self.down_from(checkout_of(self.folder) or self.folder)

    def down_from(self, top: Path) -> list[Path]:
        return [folder for folder in self.all_folders if folder.is_relative_to(top)]

    def read(self, path: Path) -> str | None:
        """None if there is no such note, or it cannot be used."""
        if self._edits and real(path) in self._edits:
            return self._edits[real(path)]
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def _read(self, path: Path) -> str | None:
        if not os.path.isfile(path):
            return None
        try:
            note = read_note(NoteSource(path, "checkout"))
        except FileNotFoundError:
            return None
        except UserError as error:
            self._complain(Problem(str(path), error.message, error.hint))
            return None
        if note.content.encoding.startswith(("utf-16", "utf-32")):
            self._garbled.add(path)
        return note.text

    def settings(self, path: Path) -> object:
        """An agent's TOML, YAML or JSON settings; None if there are none to use."""
        if not os.path.isfile(path):
            return None
        try:
            text = unicode_text(read_bytes(path, MAX_SETTINGS))
            if path.suffix == ".toml":
                return tomllib.loads(text)
            if path.suffix == ".yaml":
                from signals.text.yaml_files import load_all

                return next(iter(load_all(text)), None)
            if self.trace.agent == "gemini":  # the one that allows comments
                text = _STRING_OR_COMMENT.sub(r"\1", text)
            return json.loads(text.strip() or "{}")
        except UserError as error:
            self._complain(Problem(str(path), error.message, error.hint))
        except (FileNotFoundError, ValueError, RecursionError) as error:
            message = f"{path} is not valid ({error}), so the agent's defaults were assumed."
            self._complain(Problem(str(path), message, "Correct that file."))
        return None

    def was_sent(self, path: Path) -> bool:
        return real(path) in self._sent

    def send(self, path: Path, kind: Kind, cut: Cut, imported_by: Path | None = None) -> None:
        self._sent.add(real(path))
        if not cut.text.strip() and not cut.lost:
            self.skip(path, "it has no text to send")
            return
        self.trace.loaded.append(
            Loaded(
                file=path,
                kind=kind,
                text=cut.text,
                lost=cut.lost,
                cap=cut.cap,
                imported_by=imported_by,
                garbled=path in self._garbled,
            )
        )

    def defer(self, path: Path, when: str) -> None:
        self.trace.on_demand.append(Unloaded(path, when))

    def skip(self, path: Path, why: str) -> None:
        self.trace.not_loaded.append(Unloaded(path, why))

    def finish(self) -> Trace:
        """The trace, with each file in one list only: the first that it earned."""
        trace = self.trace
        listed = {real(sent.file) for sent in trace.loaded} | {real(sent.file) for sent in trace.listed}
        for files in (trace.on_demand, trace.not_loaded):
            first: dict[Path, Unloaded] = {}
            for unloaded in files:
                first.setdefault(real(unloaded.file), unloaded)
            files[:] = [unloaded for path, unloaded in first.items() if path not in listed]
            listed.update(first)
        return trace

    def _complain(self, problem: Problem) -> None:
        if problem not in self.trace.problems:
            self.trace.problems.append(problem)
