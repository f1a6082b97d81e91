"""Watches a transcript's events go by, and keeps the little that each turn shows without a model."""

import os

from msgspec import Struct

from observerd.observer.rules import failures
from observerd.observer.rules.commands import Attempt, Variants
from observerd.observer.rules.failures import Absence
from observerd.observer.rules.instructions import may_hold_one
from observerd.observer.transcripts.records import Load, Step
from observerd.observer.transcripts.speech import speech_of

MAX_KEPT = 20  # of each kind, in one turn
MAX_NOTES = 200
MAX_NOTE_TEXT = 100_000


class Noticed(Struct, gc=False):
    """What one turn showed. Not redacted yet."""

    messages: list[tuple[str, int]] = []  # the user's own words that may hold an instruction, and their line
    absences: list[tuple[Absence, Step, dict[str, str]]] = []  # with the notes in sight
    commands: list[Attempt] = []  # that failed for a known cause, or had a variant that worked
    loads: list[str] = []
    folders: set[str] = set()


class Watcher:
    def __init__(self, loaded: tuple[str, ...]) -> None:
        self.notes = dict.fromkeys(loaded, "")  # the text is known only for those loaded during this pass
        self._turn = Noticed()
        self._variants: Variants | None = None

    def see(self, step: Step) -> None:
        turn = self._turn
        if step.role == "tool":
            turn.folders.add(step.cwd)
            failed = step.failed or ("|" in step.target and failures.failed_quietly(step))
            if failed:
                self._variants = self._variants or Variants()
                if len(turn.absences) < MAX_KEPT and (absence := failures.absence(step)):
                    turn.absences.append((absence, step, self.notes))
            if (variants := self._variants) and (failed or variants.failed):
                variants.see(step, failed)
        elif step.role != "assistant" and len(turn.messages) < MAX_KEPT:
            own = speech_of(step).own
            if may_hold_one(own):
                turn.messages.append((own, step.line))

    def load(self, load: Load) -> None:
        if os.path.isabs(load.file) and "\0" not in load.file and len(load.file) < 1_000:
            if load.file not in self._turn.loads and len(self._turn.loads) < MAX_NOTES:
                self._turn.loads.append(load.file)
            if load.file in self.notes or len(self.notes) < MAX_NOTES:
                self.notes = self.notes | {load.file: load.content[:MAX_NOTE_TEXT]}

    def finish(self) -> Noticed:
        turn, self._turn = self._turn, Noticed()
        if self._variants:
            turn.commands = [attempt for attempt in self._variants.failed if attempt.cause or attempt.worked]
            self._variants = None
        return turn
