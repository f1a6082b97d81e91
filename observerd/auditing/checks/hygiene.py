"""Runs the hygiene rules on a project, and stores their alerts and proposals."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from observerd.auditing.checks.check import Audit, Result
from signals.claim_set import ClaimSet
from signals.edits.hygiene import action_for_removal
from signals.git.locate import checkouts
from signals.hygiene import registry
from signals.hygiene.index import title_of
from signals.hygiene.project_notes import Fault, ProjectNotes
from signals.loading.trace import AGENTS, trace
from signals.notes.note import Note
from signals.secrets import redact
from store import additions, moves
from store.errors import UserError
from store.ids import short_id
from store.records import Addition, Alert, Claim, Project

RULES = {name: rule.summary for name, rule in registry.RULES.items()}


def run(audit: Audit) -> Result:
    project_notes = gather_notes(audit.project, audit.claim_sets, list(audit.survey.notes.values()))
    moved = moves.trail(audit.db, audit.project.id).moves
    raised, index_lines = [], []
    for name, rule in registry.RULES.items():
        level = audit.config.rules.levels.get(name, "on" if rule.on_by_default else "off")
        if rule.check is None or level == "off":
            continue
        for fault in rule.check(project_notes):
            note = audit.survey.notes[fault.file]
            raised.append(_alert(audit.project, name, fault, note, moves.names_of(fault.file, moved)[0]))
            if fault.action == "add":
                index_lines.append(_addition(raised[-1], fault, note))

    def save() -> None:
        for addition in index_lines:
            additions.propose(audit.db, addition)

    return Result(raised, save=save)


def gather_notes(project: Project, claim_sets: Sequence[ClaimSet], notes: Sequence[Note]) -> ProjectNotes:
    on_request = {str(note.path): note for note in notes if note.is_on_request}
    notes = [note for note in notes if not note.is_on_request]
    claims: dict[str, list[Claim]] = {
        str(n.path): unstored_claims(n) if n.scope == "global" else [] for n in notes
    }
    for claim_set in claim_sets:
        for claim in claim_set.claims:
            if claim.file in claims:
                claims[claim.file].append(claim)
    return ProjectNotes(
        notes={str(note.path): note for note in notes},
        on_request=on_request,
        claims=claims,
        traces=[trace(top, agent, nearby=False) for top in checkouts(project) for agent in AGENTS],
        claim_sets=claim_sets,
        now=time.time(),
    )


def unstored_claims(note: Note) -> list[Claim]:
    """A global note's claims belong to no project, so they have no id, and no project may edit them."""
    from signals.notes.split import split_claims

    try:
        return [replace(claim, text=redact(claim.text)) for claim in split_claims(note.text, str(note.path))]
    except UserError:
        return []


def _alert(project: Project, rule: str, fault: Fault, note: Note, first_path: str) -> Alert:
    claim = fault.claim
    editable = fault.action != "add" and note.scope != "global"
    action = fault.action
    if claim and action == "supersede":
        action = action_for_removal(note.text, claim, rule, fault.subject)
    place = (claim.id or claim.key) if claim else str(fault.line) if rule == "poisoned" else ""
    return Alert(
        id=short_id(project.id, first_path, place, rule, fault.subject),
        project_id=project.id,
        origin="hygiene",
        rule=rule,
        level="hygiene",
        score=fault.strength,
        subject=redact(fault.subject),
        message=redact(fault.message),
        file=fault.file,
        line_start=fault.line,
        line_end=fault.last_line or fault.line,
        claim_id=(claim.id or None) if claim else None,
        action=action if editable else None,
        fix=fault.fix if editable else None,
        evidence=fault.evidence,
    )


def _addition(alert: Alert, fault: Fault, note: Note) -> Addition:
    """It shares the alert's id, so that the id in an audit can be approved."""
    return Addition(
        id=alert.id,
        project_id=alert.project_id,
        title=title_of(note),
        text=fault.fix or "",
        reason=alert.message,
        note=fault.file,
    )
