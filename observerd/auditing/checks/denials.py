"""Raises both claims when one plainly denies the other: either may be the one that is wrong."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from observerd.auditing.checks.check import Audit, Result
from signals import policy
from signals.claim_set import ClaimSet
from signals.git.locate import checkout_of
from signals.hygiene.project_notes import excerpt
from signals.notes.front_matter import body_start
from signals.text.denials import denials
from store.records import Alert, Claim, Evidence, Signal, alert_on

RULES = {"claim-denied": "One claim plainly denies what another says."}

# Under such a heading or lead-in, "use X" may mean the opposite.
_TURNS_AROUND = re.compile(r"(?i)\b(?:not|never|avoid|bad|wrong|anti-?patterns?|mistakes)\b|n['’]t|❌")
_FOR_SOME_FILES = re.compile(r"(?m)^(?:paths|globs|applyTo):")


def run(audit: Audit) -> Result:
    raised = [alert for claim_set in audit.claim_sets for alert in _alerts(claim_set)]
    return Result(list({alert.id: alert for alert in raised}.values()))


def statements(claim_set: ClaimSet) -> list[Claim]:
    """The claims of notes and exports that can be read alone, the neighbours' too."""
    return [
        claim
        for claim in (*claim_set.claims, *claim_set.neighbours)
        if claim.file and claim.kind in ("sentence", "item", "entry")
        if not claim.text.rstrip("*_").endswith(":") and not _TURNS_AROUND.search(" ".join(claim.context))
    ]


def quoted(other: Claim) -> tuple[str, Evidence]:
    """How an alert names the other side: its subject, and its evidence."""
    return excerpt(other.text, 60), Evidence(
        other.file or "", other.line_start or None, excerpt(other.text, 200)
    )


def _alerts(claim_set: ClaimSet) -> Iterator[Alert]:
    claims, own = statements(claim_set), {claim.id for claim in claim_set.claims}
    for said, denial in denials([claim.text for claim in claims]):
        pair = claims[said], claims[denial]
        if not _cover_the_same(claim_set, pair):
            continue
        for claim, other in (pair, pair[::-1]):
            if claim.id in own:
                subject, evidence = quoted(other)
                message = f'{os.path.basename(evidence.path)} says the opposite: "{evidence.text}"'
                signal = Signal(
                    rule="claim-denied",
                    proof="conflict",
                    subject=subject,
                    message=message,
                    evidence=(evidence,),
                )
                project_id = claim_set.project.id
                yield alert_on(
                    claim, policy.judged(signal), project_id=project_id, origin="denials", score=0.6
                )


def _cover_the_same(claim_set: ClaimSet, pair: Sequence[Claim]) -> bool:
    """Sections of one note, and the notes of two folders, may each have their own rule."""
    first, second = pair
    if first.file == second.file:
        shorter, longer = sorted((first.context, second.context), key=len)
        return longer[: len(shorter)] == shorter
    return _scope(claim_set, first.file or "") == _scope(claim_set, second.file or "")


def _scope(claim_set: ClaimSet, file: str) -> str:
    """The folder that a note speaks for, or the note itself if it chooses its own files."""
    note = claim_set.notes[file]
    if _FOR_SOME_FILES.search(note.text, 0, body_start(note.text)):
        return file
    top = checkout_of(note.path.parent) if note.scope == "checkout" else None
    folders = note.path.parent.relative_to(top).parts if top else ()
    return "/".join(takewhile(lambda name: not name.startswith("."), folders))
