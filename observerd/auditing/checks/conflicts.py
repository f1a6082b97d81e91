"""Raises both a finding and a note when they contradict each other: either may be the one that is wrong."""

import re
from collections.abc import Iterator, Sequence

from observerd.base.display import one_line
from observerd.observer.wording import negative, stems
from signals import policy
from signals.claim_set import ClaimSet
from signals.score import suspicion
from store.findings import Finding
from store.records import Alert, Claim, Evidence, Signal, alert_on

RULE = "finding-contradicts"

_TERM = r"(`[^`]++`|[\w./@-]*\w)"
_PREFERS = (
    rf"(?i)\b(?:use|run|prefer) {_TERM}[^.]{{0,40}}?\b(?:not|never|instead of|rather than) {_TERM}(?=[,.]|$)"
)


def alerts(claim_sets: Sequence[ClaimSet], live: Sequence[Finding]) -> Iterator[Alert]:
    claims = {claim.id: claim for claim_set in claim_sets for claim in claim_set.claims}
    own = {claim.finding_id: claim for claim in claims.values() if claim.finding_id}
    noted = [
        (claim, claim.text.casefold()) for claim in claims.values() if claim.file and claim.kind != "heading"
    ]
    for finding in (finding for finding in live if finding.id in own):
        opposed = [claims[claim_id] for claim_id in finding.contradicts if claim_id in claims]
        if finding.found_by == "rules":
            opposed += _opposed(finding.text, noted)
        for claim in opposed:
            yield from _both(finding, own[finding.id], claim)


def _opposed(text: str, noted: list[tuple[Claim, str]]) -> list[Claim]:
    """Notes that advise the b of "use a, not b", or that state a "never ..." without the never."""
    if preference := re.search(_PREFERS, text):
        wanted, unwanted = (term.strip("`").casefold() for term in preference.groups())
        end = "`" if " " in unwanted else r"[ `,]|\.(?!\w)|$"
        advised = re.compile(rf"(?:`|\b(?:use|run|with|using) ){re.escape(unwanted)}(?:{end})")
        return [
            claim
            for claim, said in noted
            if unwanted in said
            and not (wanted in said or negative(said))
            and advised.search(f"`{said}`" if claim.kind == "command" else said)
        ]
    banned = stems(text.partition(". ")[0])
    if not re.match(r"(?i)(?:never|don['’]t|do not) ", text) or len(banned) < 2:
        return []
    return [
        claim
        for claim, said in noted
        if all(stem in said for stem in banned) and len(stems(said) ^ banned) <= 2 and not negative(said)
    ]


def _both(finding: Finding, own: Claim, claim: Claim) -> Iterator[Alert]:
    speaker = "the user said" if finding.source == "user" else "a session found"
    views = (
        (
            claim,
            finding.id,
            f"This conflicts with what {speaker}: {finding.text}",
            Evidence(finding.transcript, finding.line, finding.quote),
        ),
        (
            own,
            one_line(claim.text, 60),
            f"A note says otherwise: {one_line(claim.text)}",
            Evidence(claim.file or "", claim.line_start, claim.text),
        ),
    )
    for about, subject, message, evidence in views:
        signal = policy.judged(
            Signal(rule=RULE, proof="conflict", subject=subject, message=message, evidence=(evidence,))
        )
        yield alert_on(
            about,
            signal,
            project_id=finding.project_id,
            origin="transcript",
            score=suspicion([signal], checked=True),
            judged_by="rules" if finding.found_by == "rules" else "model",
        )
