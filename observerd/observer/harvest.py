"""Turns what the rules noticed in a turn into redacted records for the store."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from observerd.observer.places import Home
from observerd.observer.rules.commands import Attempt, spelled
from observerd.observer.rules.instructions import instructions_in
from observerd.observer.rules.notice import Noticed
from observerd.observer.tail import Tail
from observerd.observer.transcripts.records import Span
from observerd.observer.wording import ECHO, Statements, opposite, paragraphs, words
from signals.secrets import may_hold_secret, redact
from store import findings
from store.db import Store
from store.failed_attempts import FailedAttempt
from store.failed_commands import FailedCommand
from store.findings import Finding, Sighting
from store.records import Project

_OF_ONE_MACHINE = ("not found", "the system's Python is locked")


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

    def instructions(self, span: Span, noticed: Noticed, home: Home, tail: Tail) -> Iterator[Finding]:
        found, headless = _finder(span, home, tail), span.context.headless
        for message, line in noticed.messages:
            if not any(instructions_in(message, headless=headless)):
                continue  # redacting costs more than looking twice
            for text, quote in instructions_in(redact(message), headless=headless):
                if not may_hold_secret(text) and not self._echoes(text, home.project, tail):
                    finding_id = findings.id_of(home.project.id, " ".join(words(text)))
                    yield found(
                        id=finding_id, kind="instruction", text=text, quote=quote, source="user", line=line
                    )

    def _echoes(self, text: str, project: Project, tail: Tail) -> bool:
        known = (self._statements(project), self._loaded(*tail.notes.values()))
        return any(statements.state(text, ECHO) for statements in known)


def _statements_of(project: Project) -> Statements:
    from observerd.observer import memory  # most passes find no instruction, and need not load this

    return memory.statements_of(project)


def _finder(span: Span, home: Home, tail: Tail) -> Callable[..., Finding]:
    return partial(
        Finding,
        project_id=home.project.id,
        agent=tail.agent,
        session=redact(span.context.session[:100]),
        transcript=tail.path,
        turn_id=span.id,
        at=span.at,
    )


def failed_commands_of(span: Span, noticed: Noticed, home: Home, tail: Tail) -> Iterator[FailedCommand]:
    by_fault: dict[tuple[str, str], list[Attempt]] = {}
    for attempt in noticed.commands:
        typed = attempt.step.target
        if attempt.teaches(home.checkout) and redact(typed) == typed and not may_hold_secret(typed):
            start = attempt.start.replace(f"{home.checkout}/", "")
            by_fault.setdefault((start, attempt.cause or ""), []).append(attempt)
    for (start, cause), attempts in by_fault.items():
        advised = (_advice(attempt, _finder(span, home, tail), home) for attempt in attempts)
        sighting = Sighting(span.id, span.at, len(attempts))
        yield FailedCommand(start, cause, sighting, next(filter(None, advised), None))


def _advice(attempt: Attempt, found: Callable[..., Finding], home: Home) -> Finding | None:
    if attempt.worked is None or attempt.worked_in is None:
        return None
    worked, failed = spelled(attempt.worked, home.checkout), spelled(attempt.command, home.checkout)
    if attempt.cause == "not found" and failed.split()[1:] == worked.split()[1:]:
        # The lesson is the program, whatever it was given.
        worked, failed = worked.split()[0], failed.split()[0]
    why = f" ({attempt.cause})" if attempt.cause else ""
    advice, text = f"Run `{worked}`.", f"Run `{worked}`, not `{failed}`, which fails{why}."
    if may_hold_secret(redact(text)):
        return None
    return found(
        id=findings.id_of(home.project.id, advice),
        kind="command",
        text=text,
        audited=advice,
        quote=redact(attempt.worked_in.target),
        source="tool",
        line=attempt.worked_in.line,
        personal=attempt.cause in _OF_ONE_MACHINE,
    )
