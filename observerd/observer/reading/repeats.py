"""Asks whether new findings repeat other findings or notes.

A model that is reading turns may overlook that, and the notes that it sees are chosen by the turns' words.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from adjudicator.fence import RULE, fence
from observerd.observer.reading.excerpts import weight
from observerd.observer.reading.prompt import TURNS_ROOM, Merge
from observerd.observer.reading.state import State
from observerd.observer.wording import stems, words
from store import cursors, findings
from store.db import Store
from store.findings import Finding
from store.records import Claim

# To be worth a question, two texts must have some words in common; two findings, a share of the shorter one.
_SHARED_WORDS = 2
_ALIKE = 0.25
_CANDIDATES = 4
_NOTE_LENGTH = 240

SYSTEM = f"""These lessons were taken from conversations, for a project's coding agents. The notes are what \
those agents are told already.

- merged: some lessons may be one lesson twice: the same advice in other words, or one that only gives a \
part or an instance of another. Lessons on the same subject that ask for different things are not the same. \
List each pair that is: `keep` the id of the more complete one, and `drop` the other.
- noted: each lesson whose advice a note gives already, in any words, with that note. An agent that followed \
the note would not need the lesson. A note that is only on the same subject does not count.

Often there is none of either.

{RULE}"""


class Noted(Struct):
    lesson: str
    note: str


class Repeats(Struct):
    merged: list[Merge] = []
    noted: list[Noted] = []


@dataclass(frozen=True)
class Comparison:
    findings: dict[str, Finding]  # by the id that the model sees; empty if none is like anything
    notes: dict[str, Claim]
    left: list[str]  # the new findings for which there was no room

    def messages(self) -> list[str]:
        notes = "\n".join(f"{label}: {_shown(note)}" for label, note in self.notes.items())
        lessons = "\n".join(f"{label}: {one.text}" for label, one in self.findings.items())
        return [fence("notes", notes or "(none)"), fence("lessons", lessons)]

    def noted(self, reply: Repeats) -> Iterator[tuple[Finding, Claim]]:
        """Of the pairs that the model names, those that can be right."""
        for pair in reply.noted:
            finding, note = self.findings.get(pair.lesson), self.notes.get(pair.note)
            if finding is None or note is None or finding.contradicts:
                continue
            if _share_words(finding, note):
                yield finding, note


def uncompared(db: Store, project_id: str) -> list[str]:
    return cursors.load(db, f"uncompared:{project_id}", list[str]) or []


def set_uncompared(db: Store, project_id: str, finding_ids: list[str]) -> None:
    cursors.save(db, f"uncompared:{project_id}", finding_ids)


def comparison(db: Store, state: State, new_ids: list[str]) -> Comparison:
    """As many of these findings as fit one call, with the findings and notes that are like them."""
    shown: dict[str, Finding | Claim] = {}
    left: list[str] = []
    for index, finding_id in enumerate(new_ids):
        more = shown | {one.id: one for one in _with_its_like(db, state, finding_id)}
        if shown and sum(weight(_shown(one)) for one in more.values()) > TURNS_ROOM:
            left = new_ids[index:]
            break
        shown = more
    lessons = [one for one in shown.values() if isinstance(one, Finding)]
    notes = [one for one in shown.values() if isinstance(one, Claim)]
    return Comparison(
        {f"F{number}": one for number, one in enumerate(lessons, 1)},
        {f"N{number}": one for number, one in enumerate(notes, 1)},
        left,
    )


def _shown(one: Finding | Claim) -> str:
    return one.text if isinstance(one, Finding) else " ".join(one.text[:_NOTE_LENGTH].split())


def _with_its_like(db: Store, state: State, finding_id: str) -> list[Finding | Claim]:
    new = findings.get(db, finding_id)
    if new is None or new.superseded is not None:
        return []
    related = findings.related(db, new.project_id, words(new.text), _CANDIDATES)
    others = [old for old in related if old.id != new.id and _are_alike(new, old)]
    notes = [note for note in state.notes_like(new.text, _CANDIDATES) if _share_words(new, note)]
    return [new, *others, *notes] if others or notes else []


def _are_alike(one: Finding, other: Finding) -> bool:
    mine, theirs = stems(one.text), stems(other.text)
    return len(mine & theirs) >= max(_SHARED_WORDS, _ALIKE * min(len(mine), len(theirs)))


def _share_words(finding: Finding, note: Claim) -> bool:
    return len(stems(finding.text) & stems(note.text)) >= _SHARED_WORDS
