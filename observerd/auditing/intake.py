"""Brings the stored notes and claims into line with the files and the findings."""

import time
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from observerd.auditing import ignores
from observerd.auditing.redactions import carry_rejections
from observerd.auditing.survey import Survey
from signals.notes.note import Note
from signals.secrets import Secret, redact, within
from signals.secrets.spans import marked
from signals.watches import note_key, subject_keys
from store import alerts, assessments, claims, findings, notes
from store.db import Store, transaction
from store.errors import UserError
from store.records import Claim, Problem


def take_in(db: Store, project_id: str, found: Survey) -> bool:
    """Record what changed, and mark the claims that it can affect for assessment. True if anything did."""
    stored = notes.digests(db, project_id)
    own = {file: note for file, note in found.notes.items() if note.scope != "global"}
    gone = [file for file in stored if found.is_gone(file)]
    changed = {file: note for file, note in own.items() if stored.get(file) != note.digest}
    for checkout, repo in found.heads.items():
        if repo and checkout in map(found.checkout_of.get, changed):
            repo.read_ahead()
    edited, texts = split_notes(changed, found)
    # A new claim is no younger than its file. Once the file is saved again, only this says so.
    edited = {f: [replace(c, first_seen=min(own[f].mtime, time.time())) for c in edited[f]] for f in edited}
    sources: dict[str, Sequence[Claim]] = {**edited, **dict.fromkeys(gone, ())}
    live_findings = findings.as_claims(db, project_id)
    if _identities(live_findings) != _identities(claims.live(db, project_id, claims.FINDINGS)):
        sources[claims.FINDINGS] = live_findings
    if not sources:
        return False

    after = [claim for placed in sources.values() for claim in placed]
    was_ignored = ignores.load(db, project_id)
    ignored = {file: kept for file, kept in was_ignored.items() if file not in gone}
    ignored |= {file: ignores.find(own[file].text, split) for file, split in edited.items()}
    new = _in_place(after, ignored)
    with transaction(db):
        for file, text in texts.items():
            notes.record(db, project_id, file, own[file].digest, text)
        for file in gone:
            notes.record_gone(db, project_id, file)
        before = claims.place(db, project_id, sources)
        old = _in_place(before, was_ignored)
        left = [claim for place, claim in old.items() if place not in new]
        arrived = [claim for place, claim in new.items() if place not in old] if stored else []
        keys = subject_keys([*left, *arrived]) | set(map(note_key, sources))
        carry_rejections(db, project_id, before, after)
        ignores.save(db, project_id, ignored)
        alerts.withdraw_orphans(db, project_id)
        assessments.forget(db, {claim.id for claim in left} | assessments.watching(db, project_id, keys))
    return True


def _in_place(placed: Sequence[Claim], ignored: ignores.Ignores) -> dict[tuple[object, ...], Claim]:
    """Each claim by all that its assessment takes from the note. Its neighbours show that it has moved."""
    keys = ["", *(claim.key for claim in placed), ""]
    found: dict[tuple[object, ...], Claim] = {}
    for previous, claim, following in zip(keys, placed, keys[2:], strict=False):
        is_ignored = ignores.covers(ignored, claim.file, claim.line_start)
        words = (claim.key, claim.kind, claim.text, claim.context)
        found[claim.file, claim.finding_id, *words, previous, following, is_ignored] = claim
    return found


def split_notes(edited: Mapping[str, Note], found: Survey) -> tuple[dict[str, list[Claim]], dict[str, str]]:
    """The claims of each note, and its text, both without secrets."""
    if not edited:
        return {}, {}
    from signals.notes.split import is_measurable, split_claims

    split, texts = {}, {}
    for file, note in edited.items():
        try:
            claims_found, secrets = split_claims(note.text, file), note.secrets
            if note.is_on_request:
                claims_found = list(filter(is_measurable, claims_found))
            split[file] = _redacted(claims_found, note.text, secrets) if secrets else claims_found
            texts[file] = marked(note.text, secrets)
        except UserError as error:
            del found.notes[file]
            found.unreadable.add(file)
            found.problems.append(Problem(file, error.message, error.hint))
    return split, texts


def _redacted(split: list[Claim], text: str, secrets: list[Secret]) -> list[Claim]:
    """Secrets are sought in the whole note, since one (a private key, say) may run over many claims."""
    redact_label = cache(redact)  # claims share their headings
    return [
        replace(
            claim,
            text=redact(text[claim.start : claim.end], within(secrets, claim.start, claim.end)),
            context=tuple(map(redact_label, claim.context)),
        )
        for claim in split
    ]


def _identities(placed: Sequence[Claim]) -> set[tuple[str, str | None]]:
    return {(claim.key, claim.finding_id) for claim in placed}
