"""The first message: the numbered claims in their notes, and what the rules noticed."""

import itertools
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache

from adjudicator.fence import fence
from adjudicator.judge.batch import Case
from adjudicator.probes.prober import Prober
from signals.secrets import find_secrets, redact
from store.records import Claim

MARGIN = 160  # characters of the note that are shown on each side of a claim
MAX_SIGNAL = 170


def name_of(claim: Claim, prober: Prober) -> str:
    """The claim's note, by a name that is the same in every checkout."""
    if claim.file is None:
        return "findings from past sessions" if claim.finding_id else "memory entries"
    inside = claim.file.removeprefix(f"{prober.repo.root}/")
    return inside if inside != claim.file else f"agent memory: {os.path.basename(claim.file)}"


def notes(cases: Mapping[int, Case], prober: Prober) -> str:
    sections = []
    for file, group in itertools.groupby(cases.items(), key=lambda item: item[1].claim.file):
        claims = {number: case.claim for number, case in group}
        note = prober.claim_set.notes.get(file or "")
        body = _excerpts(note.text, claims) if note else _listed(claims)
        sections.append(fence(name_of(next(iter(claims.values())), prober), body))
    if hints := "\n".join(_signals(cases, prober)):
        sections.append(fence("rule signals", hints))
    return "\n".join(sections)


def _listed(claims: Mapping[int, Claim]) -> str:
    return "\n".join(f"[{number}] {claim.text}" for number, claim in claims.items())


def _excerpts(text: str, claims: Mapping[int, Claim]) -> str:
    """The note around these claims, with each one's number put before it."""
    text = _masked(text)
    parts, position = [], 0
    for number, claim in claims.items():
        if claim.start - position > 2 * MARGIN:
            under = f" (under: {' > '.join(claim.context)})" if claim.context else ""
            before = text[claim.start - MARGIN : claim.start]
            parts += [_after(text, position), f"\n…{under}\n", before.partition("\n")[2] or before]
        else:
            parts.append(text[position : claim.start])
        parts.append(f"[{number}]{redact(claim.text)}")
        position = claim.end
    return "".join([*parts, _after(text, position)]).strip()


@lru_cache(maxsize=2)  # a long note is judged in many batches
def _masked(text: str) -> str:
    """Secrets go first, and offsets stay: an excerpt's edge could part a secret from what gives it away."""
    characters = list(text)
    for secret in find_secrets(text):
        characters[secret.start : secret.end] = "*" * (secret.end - secret.start)
    return "".join(characters)


def _after(text: str, position: int) -> str:
    following = text[position : position + MARGIN] if position else ""
    return following if len(following) < MARGIN else following.rpartition("\n")[0]


def _signals(cases: Mapping[int, Case], prober: Prober) -> Iterable[str]:
    for number, case in cases.items():
        for signal in [signal for signal in case.assessment.signals if signal.level][:2]:
            # A message may quote its evidence.
            if any(place.line and prober.is_secret(place.path) for place in signal.evidence):
                yield f"[{number}] A rule doubts this, on evidence in a secret file."
                continue
            message = signal.message.replace(f"{prober.repo.root}/", "")[:MAX_SIGNAL]
            rivals = [
                place.text for place in signal.evidence if place.path in prober.claim_set.notes and place.text
            ]
            conflict = f" Which holds: this, or “{rivals[0][:MAX_SIGNAL]}”?" if rivals else ""
            yield f"[{number}] {message}{conflict}"
