"""The first message: the numbered claims in their notes, and what the rules noticed."""

import itertools
import os
import re
import textwrap
from collections.abc import Iterable, Mapping
from functools import lru_cache

from adjudicator.fence import fence
from adjudicator.judge.batch import Batch, Case
from adjudicator.probes.prober import Prober
from signals.secrets import find_secrets, redact
from store.records import Claim, Signal

MARGIN = 160  # characters of the note that are shown on each side of a claim
TITLE = 70
MAX_SIGNAL = 170
# A commit, which no probe can use, and what the lookup of names says again.
_NEEDLESS = re.compile(r' in [0-9a-f]{7,} \(".{0,100}?"\)|, and no [\w ]+ now|, nor was it [\w ]+')
_CODE = r"`[^`\n]{0,200}`"
_BOLD = rf"(?<![^\s\]|])\*\*(?=[\w`])((?:{_CODE}|[^*`\n]){{1,200}})(?<![ /])\*\*(?![A-Za-z\d_])"
_CODE_OR_BOLD = re.compile(f"({_CODE})|{_BOLD}")


def name_of(claim: Claim, prober: Prober) -> str:
    """The claim's note, by a name that is the same in every checkout."""
    if claim.file is None:
        return "findings from past sessions" if claim.finding_id else "memory entries"
    inside = claim.file.removeprefix(f"{prober.repo.root}/")
    return inside if inside != claim.file else f"agent memory: {os.path.basename(claim.file)}"


def notes(cases: Mapping[int, Case], batch: Batch) -> str:
    prober, sections = batch.prober, []
    for file, group in itertools.groupby(cases.items(), key=lambda item: item[1].claim.file):
        claims = {number: case.claim for number, case in group}
        note = prober.claim_set.notes.get(file or "")
        shown = _lines if batch.is_second_hearing else _excerpts
        body = _compact(shown(note.text, claims)) if note else _listed(claims)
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


def _lines(text: str, claims: Mapping[int, Claim]) -> str:
    """Just these claims, each with the start of its line, under what they belong to."""
    text = _masked(text)
    parts: list[str] = []
    position, seen = 0, {""}
    for number, claim in claims.items():
        if new := [title for title in claim.context[-2:] if title not in seen]:
            parts.append(
                f"\n# {' > '.join(textwrap.shorten(title, TITLE, placeholder='…') for title in new)}"
            )
        before = text[max(position, claim.start - MARGIN) : claim.start]
        if "\n" in before:
            before = before[before.rindex("\n") :]
        elif claim.start - position > MARGIN:
            before = f"\n…{before.partition(' ')[2]}"
        parts += [before, f"[{number}]{redact(claim.text)}"]
        position, seen = claim.end, {*claim.context, claim.text}
    return "".join(parts)


def _compact(text: str) -> str:
    """Without what only pleases the eye. Words and depth of nesting stay."""
    text = re.sub(r"[│├└][─ \xa0]{3}", "  ", text.replace("\r\n", "\n"))
    text = re.sub(r"(?m)^[-|: ]{3,}$", "", text)  # a rule, or the line under a table's head
    text = re.sub(r"(?m)^( *)[-*+] (?=\[\d+\])", r"\1", text)
    text = _CODE_OR_BOLD.sub(lambda found: found[1] or found[2], text)
    text = re.sub(r"(?<=\S)[ \t]{2,}", " ", text)
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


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
    """Each message once, with the numbers of its claims."""
    numbers: dict[str, list[int]] = {}
    for number, case in cases.items():
        messages = [_message(signal, prober) for signal in case.leads]
        if case.dispute:
            messages.append(f"The user said of this claim: “{' '.join(case.dispute.split())}”")
        if case.is_hinted and not messages:
            messages.append("Their code has changed since.")
        for message in dict.fromkeys(messages):
            numbers.setdefault(message, []).append(number)
    return (f"[{','.join(map(str, group))}] {message}" for message, group in numbers.items())


def _message(signal: Signal, prober: Prober) -> str:
    if any(place.line and prober.is_secret(place.path) for place in signal.evidence):
        return "A rule doubts this, on evidence in a secret file."  # a message may quote its evidence
    message = _NEEDLESS.sub("", signal.message.replace(f"{prober.repo.root}/", ""))[:MAX_SIGNAL]
    rivals = [place.text for place in signal.evidence if place.path in prober.claim_set.notes and place.text]
    if not rivals or rivals[0] in message:
        return message
    return f"{message} Which holds: this, or “{rivals[0][:MAX_SIGNAL]}”?"
