"""Chooses what a call is told about the past: stored findings and notes, word for word, never a summary."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import TypeVar

from observerd.observer.reading.excerpts import Excerpt, weight
from observerd.observer.reading.prompt import FINDINGS_ROOM, NOTES_ROOM, Question, listed
from observerd.observer.wording import Statements, stems, words
from store import claims, findings
from store.db import Store
from store.findings import Finding
from store.records import Claim

T = TypeVar("T", Finding, Claim)

_LATEST = 3  # shown whatever their words, each with the finding most like it, in case the two are one
_CANDIDATES = 40
_NOTES_PER_TEXT = 8
_QUERY_WORDS = 200
# What the person says names the subject better than what the agent says or tools print.
_WEIGHTS = {"user": 20, "assistant": 3, "tool": 1, "pasted": 1}


class State:
    def __init__(self, db: Store, project_id: str) -> None:
        self._db, self._project_id = db, project_id
        noted = (claim for claim in claims.live(db, project_id) if claim.file and claim.kind != "heading")
        self._claims = list({claim.text: claim for claim in noted}.values())  # notes are often copies
        self._statements = Statements(claim.text for claim in self._claims)

    def question(self, excerpts: Sequence[Excerpt], earlier: str) -> Question:
        known = _fitting("F", self._findings(excerpts), FINDINGS_ROOM)
        return Question(excerpts, earlier, known, _fitting("N", self._notes(excerpts), NOTES_ROOM))

    def notes_like(self, text: str, limit: int) -> list[Claim]:
        return [self._claims[index] for index in self._statements.nearest(text, limit)]

    def _findings(self, excerpts: Sequence[Excerpt]) -> list[Finding]:
        db, project_id = self._db, self._project_id
        counts: Counter[str] = Counter()
        for excerpt in excerpts:
            counts.update(dict.fromkeys(words(excerpt.text), _WEIGHTS[excerpt.source]))
        latest = findings.latest(db, project_id, limit=_CANDIDATES)
        alike = (findings.related(db, project_id, words(one.text), 2) for one in latest[:_LATEST])
        query = [word for word, _ in counts.most_common(_QUERY_WORDS)]
        related = findings.related(db, project_id, query, _CANDIDATES)
        return [*latest[:_LATEST], *chain(*alike), *related, *latest]

    def _notes(self, excerpts: Sequence[Excerpt]) -> list[Claim]:
        """Each message of the user finds its own notes, or the many other words of a call would drown it."""
        texts = [excerpt.text for excerpt in excerpts if excerpt.source == "user"]
        for _, turn in groupby(excerpts, key=lambda excerpt: excerpt.turn.id):
            texts.append("\n".join(excerpt.text for excerpt in turn))
        likeness: dict[int, float] = {}
        for text in texts:
            said = stems(text)
            for index in self._statements.nearest(text, _NOTES_PER_TEXT):
                noted = stems(self._claims[index].text)
                score = len(said & noted) ** 2 / math.sqrt(len(said) * len(noted))
                likeness[index] = max(score, likeness.get(index, 0))
        return [self._claims[index] for index in sorted(likeness, key=lambda index: -likeness[index])]


def _fitting(letter: str, items: Iterable[T], room: int) -> dict[str, T]:
    chosen: dict[str, T] = {}
    for item in {item.id: item for item in items}.values():
        label = f"{letter}{len(chosen) + 1}"
        if (size := weight(listed(label, item))) <= room:
            chosen[label] = item
            room -= size
    return chosen
