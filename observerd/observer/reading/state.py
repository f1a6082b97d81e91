"""Chooses what a call is told about the past: stored findings and notes, word for word, never a summary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from observerd.observer.reading.excerpts import Excerpt, weight
from observerd.observer.reading.prompt import FINDINGS_ROOM, NOTES_ROOM, Question, listed
from observerd.observer.wording import Statements, words
from store import claims, findings
from store.db import Store
from store.findings import Finding
from store.records import Claim

T = TypeVar("T", Finding, Claim)

_LATEST = 3  # shown whatever their words: the next excerpt of a turn may disprove them
_CANDIDATES = 40
_QUERY_WORDS = 200
# What people and the agent say names the subject better than what tools print.
_WEIGHTS = {"user": 20, "assistant": 3, "tool": 0}


class State:
    def __init__(self, db: Store, project_id: str) -> None:
        self._db, self._project_id = db, project_id
        self._claims = [
            claim for claim in claims.live(db, project_id) if claim.file and claim.kind != "heading"
        ]
        self._statements = Statements(claim.text for claim in self._claims)

    def question(self, excerpts: Sequence[Excerpt]) -> Question:
        text = "\n".join(excerpt.text for excerpt in excerpts)
        counts = Counter(words(text))
        for excerpt in excerpts:
            counts.update(dict.fromkeys(words(excerpt.text), _WEIGHTS[excerpt.source]))
        query = [word for word, _ in counts.most_common(_QUERY_WORDS) if 2 < len(word) < 40]
        known = findings.latest(self._db, self._project_id, limit=_LATEST)
        known += findings.related(self._db, self._project_id, query, _CANDIDATES)
        notes = [self._claims[index] for index in self._statements.nearest(text, _CANDIDATES)]
        distinct = {finding.id: finding for finding in known}.values()
        return Question(excerpts, _fitting("F", distinct, FINDINGS_ROOM), _fitting("N", notes, NOTES_ROOM))


def _fitting(letter: str, items: Iterable[T], room: int) -> dict[str, T]:
    chosen: dict[str, T] = {}
    for item in items:
        label = f"{letter}{len(chosen) + 1}"
        if (size := weight(listed(label, item.text))) <= room:
            chosen[label] = item
            room -= size
    return chosen
