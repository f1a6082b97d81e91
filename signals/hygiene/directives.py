"""Imperative rules in English and Chinese, and when they are too long or too many."""

import re
from collections.abc import Iterable, Iterator

from signals.hygiene.project_notes import Fault, ProjectNotes, excerpt, on_claim
from signals.hygiene.similar import CJK
from signals.notes.markup import prose_only
from store.records import Claim

MAX_RULES = 40
MAX_LENGTH = 300
_EMPHATIC = re.compile(
    r"\b(?:MUST|NEVER|ALWAYS|DO NOT|DON'T|[Mm]ust)\b"
    # Elsewhere than at the start of a clause, these describe: "the cache is never flushed".
    r"|(?i:(?:^|[.!:;,—–-]\s|\b(?:you|should|please)\s)[^\w\s]{0,6} ?[*_]{0,2}"
    r"(?:always|never|do not|don['’]t)\b(?!-))"
    r"|必须|必須|不要|禁止|不得|不准|不允许|务必|務必|严禁|嚴禁|切勿|请勿|始终|绝不|一律|^(?:总是|永远)"
)
# Verbs that set a habit. Others, such as "Add" or "Run", begin the steps of a recipe unless they say when.
_HABITUAL = re.compile(
    r"[*_]{0,2}(?:(?:Use|Prefer|Avoid|Keep|Follow|Ensure|Make sure|Write|Only use|You should)"
    r"[*_]{0,2} (?!cases?\b)"
    r"|(?:Run|Check|Ask|Update|Add) .{1,120}\b(?:before|after|whenever) \w|请(?!求)|避免|确保|优先(?!级))"
)
_LINK = r"https?://\S+|\]\([^)]{0,500}\)"
_WIDE = f"[{CJK}]"


def is_emphatic(text: str) -> bool:
    """A rule in the manner of "must" or "never", which holds wherever it stands."""
    return bool(_EMPHATIC.search(text) and _EMPHATIC.search(prose_only(text)))


def is_directive(text: str) -> bool:
    return bool(_HABITUAL.match(text)) or is_emphatic(text)


def directives(claims: Iterable[Claim]) -> list[Claim]:
    return [
        claim for claim in claims if claim.kind in ("sentence", "item", "row") and is_directive(claim.text)
    ]


def rule_too_long(project_notes: ProjectNotes) -> Iterator[Fault]:
    for claim in project_notes.prose():
        is_long = len(claim.text) * 2 > MAX_LENGTH and _length(claim.text) > MAX_LENGTH
        # An explanation that mentions a rule in passing is not a long rule.
        if is_long and is_directive(re.split(r"(?<=[.!?])\s|[。\n]", claim.text, maxsplit=1)[0]):
            message = f"This rule runs to {len(claim.text):,} characters. Set its reasons apart from it."
            yield on_claim(claim, excerpt(claim.text, 60), message, 0.15)


def too_many_rules(project_notes: ProjectNotes) -> Iterator[Fault]:
    for file, claims in project_notes.claims.items():
        if "/skills/" in file:
            continue  # a skill is a manual of one subject, and loads only for that
        if len(claims) >= MAX_RULES and len(rules := directives(claims)) >= MAX_RULES:
            yield Fault(
                file=file,
                subject="rules",
                message=f"This file has {len(rules)} imperative rules, which compete for attention. "
                "Move those that concern one part of the code to a note that loads with it.",
                strength=0.2,
            )


def _length(text: str) -> int:
    """Without code and addresses, which cannot be shortened; a Chinese character counts twice."""
    words = " ".join(re.sub(_LINK, "", prose_only(text)).split())
    return len(words) + len(re.findall(_WIDE, words))
