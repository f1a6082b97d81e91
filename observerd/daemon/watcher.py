"""File events, as hints. Whatever is missed here, a rescan finds."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from watchdog import events, observers
from watchdog.observers.api import BaseObserver, ObservedWatch

MAX_PENDING = 20_000
# Not opens and closes: our own reads would wake us.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


@dataclass(frozen=True)
class _Active:
    watch: ObservedWatch
    inode: int


class Watcher(events.FileSystemEventHandler):
    def __init__(self, wake: Callable[[], None]) -> None:
        self.refused: dict[str, str] = {}  # folders that must be polled, and why
        self._wake = wake
        self._lock = threading.Lock()
        self._paths: set[str] = set()
        self._removed: set[str] = set()
        self._lost = False
        self._wanted: dict[str, bool] = {}
        self._active: dict[str, _Active] = {}
        self._awaited: list[str] = []  # absent, and no event would tell of their arrival
        self._observer = _observer()
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        """Runs on watchdog's thread, so it only takes note."""
        with self._lock:
            asleep = not self._paths and not self._lost
            if isinstance(event, events.EventsLostEvent) or len(self._paths) > MAX_PENDING:
                self._lost = True
            else:
                self._paths.update(os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
                if isinstance(event, events.DirDeletedEvent | events.DirMovedEvent):
                    self._removed.add(os.fsdecode(event.src_path))
        if asleep:
            self._wake()

    def drain(self) -> tuple[set[str], bool]:
        """The paths that changed, and whether some events were lost."""
        with self._lock:
            paths, removed, lost = self._paths, self._removed, self._lost
            self._paths, self._removed, self._lost = set(), set(), False
        for folder in list(self._active) if lost else removed & self._active.keys():
            self._drop(folder)  # a folder that is made again may get its old inode, but never its old watch
        if lost or not paths.isdisjoint(self._wanted) or any(map(os.path.isdir, self._awaited)):
            paths |= self.repair()
        return paths, lost

    def want(self, folders: Mapping[str, bool]) -> set[str]:
        """Watch just these folders, each recursively or not. Returns those whose watch is new."""
        deep = {folder for folder, recursive in folders.items() if recursive}
        self._wanted = {f: recursive for f, recursive in folders.items() if deep.isdisjoint(ancestors(f))}
        return self.repair()

    def repair(self) -> set[str]:
        """Follow folders that came, went or were replaced, and return them."""
        changed = set()
        inodes = {folder: _inode(folder) for folder in self._wanted}
        for folder, active in list(self._active.items()):
            if inodes.get(folder) != active.inode or self._wanted[folder] != active.watch.is_recursive:
                self._drop(folder)
                changed.add(folder)
        self.refused = {}
        for folder, inode in inodes.items():
            if inode is None or folder in self._active:
                continue
            try:
                watch = self._observer.schedule(
                    self, folder, recursive=self._wanted[folder], event_filter=_WANTED
                )
            except (OSError, RuntimeError) as error:  # out of watches, descriptors or threads
                self.refused[folder] = str(error)
            else:
                self._active[folder] = _Active(watch, inode)
                changed.add(folder)
        absent = (folder for folder, inode in inodes.items() if inode is None)
        self._awaited = [folder for folder in absent if os.path.dirname(folder) not in self._wanted]
        return changed

    def _drop(self, folder: str) -> None:
        with contextlib.suppress(KeyError, OSError):
            self._observer.unschedule(self._active.pop(folder).watch)

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join(2)


def _observer() -> BaseObserver:
    if sys.platform == "darwin":
        with contextlib.suppress(ImportError):  # without its native part, watchdog has other ways
            from observerd.daemon import fsevents

            return fsevents.Observer()
    return observers.Observer()


def ancestors(path: str) -> list[str]:
    """Nearest first, without the root."""
    found = []
    while path := path.rpartition("/")[0]:
        found.append(path)
    return found


def _inode(folder: str) -> int | None:
    try:
        return os.stat(f"{folder}/").st_ino
    except OSError:
        return None
