"""Turns what the rules noticed in a turn into redacted records for the store."""

import os
from collections.abc import Iterator
from functools import lru_cache, partial

from observerd.observer.places import Home
from observerd.observer.rules.commands import Variant, spelled
from observerd.observer.rules.instructions import instructions_in
from observerd.observer.rules.notice import Noticed
from observerd.observer.tail import Tail
from observerd.observer.transcripts.records import Span
from observerd.observer.wording import ECHO, Statements, opposite, paragraphs, words
from signals.secrets import may_hold_secret, redact
from store import findings
from store.db import Store
from store.failed_attempts import FailedAttempt
from store.findings import Finding
from store.records import Project


def failed_attempts_of(span: Span, noticed: Noticed, path: str) -> Iterator[FailedAttempt]:
    for absence, step, notes in noticed.absences:
        # The whole command decides what is a secret: a password looks like any word when alone.
        if absence.subject in redact(step.target):
            name = os.path.basename(absence.subject.rstrip("/"))
            yield FailedAttempt(
                kind=absence.kind,
                subject=absence.subject,
                cwd=redact(absence.folder),
                at=min(step.at or span.at, span.at),
                transcript=path,
                line=step.line,
                loaded=tuple(notes),
                named_in=tuple(file for file, text in notes.items() if name in text),
            )


def keep(db: Store, finding: Finding) -> bool:
    """Store it, and say whether it is new. Of an instruction and its very opposite, the later one stands."""
    was_live = findings.is_live(db, finding.id)
    new = findings.add(db, finding)
    if finding.kind == "instruction" and not was_live:
        for other in findings.related(db, finding.project_id, words(finding.text), 10):
            if other.kind == "instruction" and other.id != finding.id and opposite(finding.text, other.text):
                findings.settle(db, finding, other)
    return new


class Harvester:
    """Keeps the notes that it has read, so it must not outlive one pass."""

    def __init__(self) -> None:
        self._statements = lru_cache(maxsize=16)(_statements_of)
        self._loaded = lru_cache(maxsize=16)(
            lambda *notes: Statements(part for note in notes for part in paragraphs(note))
        )

    def findings(self, span: Span, noticed: Noticed, home: Home, tail: Tail) -> Iterator[Finding]:
        project_id = home.project.id
        found = partial(
            Finding,
            project_id=project_id,
            agent=tail.agent,
            session=redact(span.context.session[:100]),
            transcript=tail.path,
            turn_id=span.id,
            at=span.at,
        )
        for step in noticed.messages:
            for text, quote in instructions_in(redact(step.text), headless=span.context.headless):
                if not may_hold_secret(text) and not self._echoes(text, home.project, tail):
                    finding_id = findings.id_of(project_id, " ".join(words(text)))
                    yield found(
                        id=finding_id,
                        kind="instruction",
                        text=text,
                        quote=quote,
                        source="user",
                        line=step.line,
                    )
        for variant in noticed.variants:
            advice, text = _worded(variant, home.checkout)
            if variant.teaches(home.checkout) and not may_hold_secret(redact(text)):
                yield found(
                    id=findings.id_of(project_id, advice),
                    kind="command",
                    text=text,
                    audited=advice,
                    quote=redact(variant.step.target),
                    source="tool",
                    line=variant.step.line,
                )

    def _echoes(self, text: str, project: Project, tail: Tail) -> bool:
        known = (self._statements(project), self._loaded(*tail.notes.values()))
        return any(statements.state(text, ECHO) for statements in known)


def _statements_of(project: Project) -> Statements:
    from observerd.observer import memory  # most passes find no instruction, and need not load this

    return memory.statements_of(project)


def _worded(variant: Variant, checkout: str) -> tuple[str, str]:
    worked, failed = spelled(variant.worked, checkout), spelled(variant.failed, checkout)
    if variant.cause == "not found" and failed.split()[1:] == worked.split()[1:]:
        # The lesson is the program, whatever it was given.
        worked, failed = worked.split()[0], failed.split()[0]
    why = f" ({variant.cause})" if variant.cause else ""
    return f"Run `{worked}`.", f"Run `{worked}`, not `{failed}`, which fails{why}."
