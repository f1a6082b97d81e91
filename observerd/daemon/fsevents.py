"""watchdog's observer for macOS, with two kinds of event that it leaves out. Import it only there."""

import os
from typing import Any

from watchdog.events import EventsLostEvent, FileSystemEvent
from watchdog.observers.api import BaseObserver, EventEmitter
from watchdog.observers.fsevents import FSEventsEmitter, FSEventsObserver


class _Emitter(FSEventsEmitter):
    def queue_event(self, event: FileSystemEvent) -> None:
        """A flat watch would drop the coming and going of a child folder, such as .git/rebase-merge."""
        if event.is_directory and os.path.dirname(event.src_path) == os.path.realpath(self.watch.path):
            EventEmitter.queue_event(self, event)
        else:
            super().queue_event(event)

    def queue_events(self, timeout: float, events: list[Any]) -> None:  # type: ignore[override]
        if any(event.must_scan_subdirs for event in events):
            EventEmitter.queue_event(self, EventsLostEvent(self.watch.path))
        super().queue_events(timeout, events)


class Observer(FSEventsObserver):
    def __init__(self) -> None:
        BaseObserver.__init__(self, _Emitter)
