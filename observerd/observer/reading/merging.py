"""Asks whether new findings repeat others: a model that is reading turns may overlook it."""

from dataclasses import dataclass

from msgspec import Struct

from adjudicator.fence import RULE, fence
from observerd.observer.reading.excerpts import weight
from observerd.observer.reading.prompt import TURNS_ROOM, Merge
from observerd.observer.wording import stems, words
from store import cursors, findings
from store.db import Store
from store.findings import Finding

# The share of the shorter one's words that two findings must have in common to be worth a question.
_ALIKE = 0.25
_CANDIDATES = 4

SYSTEM = f"""These lessons were noted for a project's coding agents. Some may be one lesson twice: the same \
advice in other words, or one that only gives a part or an instance of another. Lessons on the same subject \
that ask for different things are not the same. List each pair that is: `keep` the id of the more complete \
one, and `drop` the other. Often there is none.

{RULE}"""


class Merges(Struct):
    merged: list[Merge] = []


@dataclass(frozen=True)
class Comparison:
    findings: dict[str, Finding]  # by the id that the model sees; empty if none is like another
    left: list[str]  # the new findings for which there was no room

    def message(self) -> str:
        return fence("lessons", "\n".join(f"{label}: {one.text}" for label, one in self.findings.items()))


def uncompared(db: Store, project_id: str) -> list[str]:
    return cursors.load(db, f"uncompared:{project_id}", list[str]) or []


def set_uncompared(db: Store, project_id: str, finding_ids: list[str]) -> None:
    cursors.save(db, f"uncompared:{project_id}", finding_ids)


def comparison(db: Store, new_ids: list[str]) -> Comparison:
    """As many of these findings as fit one call, each followed by those that are like it."""
    shown: dict[str, Finding] = {}
    left: list[str] = []
    for index, finding_id in enumerate(new_ids):
        more = shown | {one.id: one for one in _with_its_like(db, finding_id)}
        if shown and sum(weight(one.text) for one in more.values()) > TURNS_ROOM:
            left = new_ids[index:]
            break
        shown = more
    return Comparison({f"F{number}": one for number, one in enumerate(shown.values(), 1)}, left)


def _with_its_like(db: Store, finding_id: str) -> list[Finding]:
    new = findings.get(db, finding_id)
    if new is None or new.superseded is not None:
        return []
    related = findings.related(db, new.project_id, words(new.text), _CANDIDATES)
    alike = [old for old in related if old.id != new.id and _are_alike(new, old)]
    return [new, *alike] if alike else []


def _are_alike(one: Finding, other: Finding) -> bool:
    mine, theirs = stems(one.text), stems(other.text)
    return len(mine & theirs) >= max(2, _ALIKE * min(len(mine), len(theirs)))
