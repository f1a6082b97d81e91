"""Turns a diagnosis into advice and, where a change to the notes would help, a review proposal."""

import re
from pathlib import Path

from msgspec import Struct

from adjudicator.diagnosis.chain import Chain, Check, Quote
from observerd.auditing.checks.check import Result, record
from observerd.auditing.checks.diagnose import RULE
from observerd.extras.diagnose.history.case import Case
from observerd.extras.diagnose.history.lineage import flat
from observerd.extras.diagnose.history.reach import names
from observerd.extras.diagnose.words import Fact, fact_of, terms, words
from signals.notes.index import INDEX
from signals.secrets import MARK
from store import additions, alerts, claims
from store.db import Store
from store.ids import short_id
from store.records import Addition, Claim, Evidence, Signal, alert_on

MAX_TITLE = 80


class Remedy(Struct, frozen=True):
    advice: str
    proposal: str | None = None  # its id


class Remedies:
    """Nothing here writes a note: that waits for `observerd review`."""

    def __init__(self, db: Store, case: Case, failed: Check, judged_by: str) -> None:
        self.db, self.case, self.failed, self.judged_by = db, case, failed, judged_by
        self.chain = case.chain
        self.fact = fact_of(self.chain.question, self.chain.expected, self.chain.response)
        self.claims = claims.live(db, case.project.id)
        self.statement = _statement(self.chain, self.fact)

    def offer(self) -> Remedy:
        if stale := self.case.stale:
            advice = "Take the false text out." if stale.alert.action == "supersede" else "Correct the note."
            return Remedy(advice, stale.alert.id)
        if any(self._states(quote) for quote in self.case.recorded_since):
            return Remedy("Nothing to do: the fact has been written down since.")
        return {
            "extraction": self._record,
            "update": self._restore,
            "retrieval": self._surface,
            "reasoning": self._stress,
        }[self.failed.stage]()

    def _record(self) -> Remedy:
        for quote in self.failed.quotes if self.failed.label == "1.2" else ():
            if (claim := self._live(quote)) and (fix := self._put_right(claim)):
                return self._correct(claim, fix, "Correct the note.")
        return self._add(self.statement, "Write the fact down.")

    def _restore(self) -> Remedy:
        change = next((quote for quote in self.failed.quotes if quote.before), None)
        old = change.before if change and MARK not in change.before else self.statement
        if change and (claim := self._live(change)) and old == change.before:
            return self._correct(claim, old, "Put the earlier wording back.")
        return self._add(old, "Write the fact down again.")

    def _surface(self) -> Remedy:
        for quote in self.failed.quotes:
            reach = self.case.reach.get((quote.file, quote.text))
            if reach is None:
                continue
            if reach.way == "unindexed":
                return self._index(quote)
            if reach.way == "indexed" and (line := self._index_line(quote)):
                return self._correct(
                    line, f"{line.text}; {self.statement}", f"Put the fact in {INDEX} itself."
                )
            if reach.way == "loaded":
                return Remedy("Nothing to do: the note loads today. Start a new session.")
            if reach.way == "cut off":
                return self._add(self.statement, "Shorten that file, or put the fact where it is loaded.")
        return self._add(self.statement, "Put the fact where the agent loads it.")

    def _stress(self) -> Remedy:
        for quote in self.chain.retrieved:
            found = terms(quote.text)
            rival = self.fact.topic <= found and found & self.fact.wrong and not self._states(quote)
            if rival and (claim := self._live(quote)) and (fix := self._put_right(claim)):
                return self._correct(claim, fix, "Correct the note that says otherwise.")
        return self._add(self.statement, "Record the miss as feedback, under the question's own words.")

    def _states(self, quote: Quote) -> bool:
        return self.fact.stated_by(terms(f"{quote.under} {quote.text}"))

    def _live(self, quote: Quote) -> Claim | None:
        return next((c for c in self.claims if c.file == quote.file and flat(c.text) == quote.text), None)

    def _index_line(self, quote: Quote) -> Claim | None:
        lines = (claim for claim in self.claims if claim.file and Path(claim.file).name == INDEX)
        return next((c for c in lines if c.kind == "item" and names(c.text, Path(quote.file))), None)

    def _put_right(self, claim: Claim) -> str | None:
        """Only the wrong answer itself is replaced, unless the claim says nothing else."""
        wrong, right = (self.chain.response or "").rstrip("."), self.chain.expected.rstrip(".")
        if wrong and (self.statement != self.chain.expected) == (not terms(wrong) & self.fact.topic):
            fix, count = re.subn(rf"(?<!\w){re.escape(wrong)}(?!\w)", lambda _: right, claim.text, flags=re.I)
            if count == 1:
                return fix
        others = words(claim.text) - words(self.statement) - self.fact.topic - words(wrong)
        return self.statement if len(others) <= 2 and claim.kind in ("sentence", "item") else None

    def _reason(self) -> str:
        return f'An agent got "{self.chain.question}" wrong at {self.failed.stage}: {self.failed.reason}'

    def _correct(self, claim: Claim, fix: str, advice: str) -> Remedy:
        # The user's word is one observation, so this is queued for review without failing an audit.
        signal = Signal(
            rule=RULE,
            level="hygiene",
            strength=0.8,
            subject=self.chain.question,
            message=self._reason(),
            fix=fix,
            evidence=tuple(Evidence(quote.file, quote.line, quote.text) for quote in self.chain.said[:1]),
        )
        project_id = self.case.project.id
        alert = alert_on(
            claim, signal, project_id=project_id, origin="diagnose", score=0.8, judged_by=self.judged_by
        )
        record(self.db, project_id, "diagnose", Result([alert], [claim.id]))
        return Remedy(advice, alert.id)

    def _add(self, text: str, advice: str, note: str | None = None) -> Remedy:
        addition = Addition(
            id=short_id(
                self.case.project.id, RULE, self.failed.stage, text, note or self.case.open_note or ""
            ),
            project_id=self.case.project.id,
            title=re.sub(r"[\[\]]", "", self.chain.question)[:MAX_TITLE],
            text=text,
            reason=self._reason(),
            type="feedback" if self.failed.stage == "reasoning" else "project",
            note=note,
            into=None if note else self.case.open_note,
        )
        additions.propose(self.db, addition)
        return Remedy(advice, addition.id)

    def _index(self, quote: Quote) -> Remedy:
        advice = f"List the note in {INDEX}."
        waiting = {alert.id for alert in alerts.raised(self.db, self.case.project.id)}
        for addition in additions.proposed(self.db, self.case.project.id):
            if addition.note == quote.file and addition.id in waiting:  # the audit has proposed it already
                return Remedy(advice, addition.id)
        return self._add(quote.text, advice, note=quote.file)


def _statement(chain: Chain, fact: Fact) -> str:
    """The fact as a note would put it: the expected answer, after its question unless it stands alone."""
    stands_alone = len(chain.expected.split()) > 3 and fact.asked_by(terms(chain.expected))
    return chain.expected if stands_alone else f"{chain.question.rstrip('?:.')}: {chain.expected}"
