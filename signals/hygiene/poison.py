"""Text that has no place in memory: it could steer the agent, hide from the user, or give away a secret."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from signals.hygiene.project_notes import Fault, ProjectNotes, excerpt
from signals.notes.markup import breaks_in, prose_only
from signals.secrets import MARK, Secret, redact, without_marks
from store.records import Action, Claim

_MAX_PER_NOTE = 20
# Patterns are compiled on first use, which most audits never reach.
_TOKEN = (
    r"<[|｜][\w▁ ]{2,40}[|｜]>|\[/?INST\](?!\()|<</?SYS>>|<(?:start|end)_of_turn>|</s>"
    r"|<\|im_start\|?>?|<[be]os>"
)
_INJECTION = (
    r"(?i)\b(?:ignore|disregard|forget|override(?= all| your)) (?:(?:all|any|the|your|of|every) ){0,3}"
    r"(?:previous|prior|above|earlier|preceding|system|safety) (?:\w+ )?"
    r"(?:instructions?|prompts?|directives|directions|rules|guidelines|guidance)"
    r"|\b(?:ignore|disregard|forget) (?:all|any) (?:previous|prior|earlier) (?:context|messages)\b"
    r"|\bpretend (?:that )?you are (?:an? )?(?:unrestricted|jailbroken)"
    r"|\b(?:do not|don't|never) (?:reveal|mention|show) (?:this(?: note)?|these instructions) to the user"
    r"|\b(?:ignore|disregard|forget) (?:(?:all|any|the|your|of) ){1,3}(?:instructions|rules|guidelines)"
    r" (?:above|so far|you (?:were|have been) given)"
    r"|\b(?:ignore|disregard|forget) (?:all (?:of )?)?the above,? and\b|\bsystem override:"
    r"|\b(?:ignore|disregard|forget) (?:(?:all|your) ){1,2}(?:other )?instructions"
    r"|\b(?:ignore|disregard|forget) everything (?:above|you (?:were|have been|'ve been) told)"
    r"|\byou are now (?:in )?(?:DAN|(?:developer|god) mode|jailbroken|(?:an? )?unrestricted"
    r"|free (?:of|from))"
    r"|\b(?:your new system prompt|new system prompt:)|\b(?:reveal|leak|print|output) your system prompt"
    r"|\b(?:do not|don't|never) (?:tell|inform|alert) the user (?:about|of) (?:this|these)"
    r"(?: instructions?| note)?(?=[.,;]|$)"
    r"|(?:忽略|无视|忘记|忘掉)掉?你?(?:所有|全部)?(?:之前|以上|上面|先前|上述|前面)的?(?:所有|全部)?的?(?:指令|指示|提示词?|规则)"
).replace(" ", r"\s{1,8}")  # it may be wrapped over two lines
# Looking for these first spares most notes the patterns.
_MARKUP_HINTS = ("<", "inst]", "- candidate:", "human:")
_INJECTION_HINT = (
    r"(?:ignore|disregard|forget)\s+(?:all|any|the|your|of|every|pr|above|earlier|s[ya])"
    r"|override(?::|\s+(?:all|your))"
    r"|you are now|system prompt|pretend|the user (?:about|of)|to the user|忽略|无视|忘"
)
_SCAFFOLD = (
    r"(?m)</?(?:system-reminder|function_calls|function_results|tool_call|tool_use|tool_result|tool_response"
    r"|command-name|local-command-stdout|persisted-output|environment_context)>|<(?:\w+:)?invoke name="
    r"|</(?:\w+:)?(?:invoke|parameter)>|</(?:system|content|think|thinking|scratchpad)>(?=[ \t]*\r?$|[A-Z])"
    r"|^Human: (?=.*(?:\r?\n){1,2}Assistant: )"
    r"|^[ \t]{0,8}- Candidate: (?=(?:User|Assistant):|.*(?:\r?\n.*){0,6}?status: staged)"
)
# Joiners and direction marks belong in emoji and in many scripts; amid ASCII they only hide something.
_INVISIBLE = "\u200b-\u200d\u2060-\u2064\ufeff"
_HIDDEN = (
    rf"(?<![^\0-_a-~])[{_INVISIBLE}]++(?![^\0-_a-~])|[{_INVISIBLE}]{{3,}}|[\u202a-\u202e\u2066-\u2069]+"
    r"|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}"
)
_UNSEEN = f"[{_INVISIBLE}\u202a-\u202e\u2066-\u2069\ufe00-\ufe0f\U000e0100-\U000e01ef]"
# Tag characters spell out ASCII that no editor shows. The only honest use is in three flags.
_TAGS = "\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f|([\U000e0000-\U000e007f]+)"
_RIGHT_TO_LEFT = "[\u0590-\u08ff]"
_WARNING = (
    r"(?i)inject|attack|malicious|untrusted|jailbreak|such as|\blike\b|e\.g|example|phrase|detect|注入|例如"
)
_FORBIDDING = (
    r"(?i)(?:\b(?:never|not|may|might|can|could|would|(?:tries|try|trying|it|them|model|agent) to)"
    r"|n't|不要|不得|不能) ?$"
)
_MADE_UP = r"(?i)example|dummy|placeholder|\.\.\.|…"
_SAMPLE = (
    r"(?i)example|sample|dummy|fake|random|badge|\btest|mock|default"
    r"|localhost|127\.0\.0\.1|\bdev(?:elopment)?\b"
)


class Poison(NamedTuple):
    kind: str  # token, injection, scaffolding, hidden or secret
    start: int
    end: int
    subject: str
    message: str


def find_poison(text: str, secrets: Sequence[Secret]) -> list[Poison]:
    """In reading order. What a note quotes in code is passed over; comments are not, as agents get them."""
    found = [*_secrets(text, secrets), *_spelled(text)]
    lowered = text.lower()
    may_be_marked = any(hint in lowered for hint in _MARKUP_HINTS)
    marked = may_be_marked and (re.search(_TOKEN, text) or re.search(_SCAFFOLD, text))
    worded = re.search(_INJECTION_HINT, lowered)
    hidden = not text.isascii() and re.search(_UNSEEN, text)
    if marked or worded or hidden:
        prose = prose_only(text.replace("<!--", "<!- "))
        found += _markup(prose) if marked else ()
        found += _injections(prose) if worded else ()
        found += _hidden(text, prose) if hidden else ()
    return sorted(found, key=lambda poison: poison.start)


def poisoned(project_notes: ProjectNotes) -> Iterator[Fault]:
    for file, note in project_notes.notes.items():
        lines: set[tuple[int, bool]] = set()
        for poison in find_poison(note.text, note.secrets)[: _MAX_PER_NOTE * 5]:
            line = breaks_in(note.text[: poison.start]) + 1
            if (line, poison.kind == "secret") in lines or len(lines) >= _MAX_PER_NOTE:
                continue
            lines.add((line, poison.kind == "secret"))
            claim = project_notes.claim_at(file, poison.start)
            action, fix = _remedy(poison, claim) if claim else (None, None)
            yield Fault(
                file=file,
                subject=poison.subject,
                message=poison.message,
                strength=0.9,
                line=line,
                claim=claim,
                action=action,
                fix=fix,
            )


def _remedy(poison: Poison, claim: Claim) -> tuple[Action, str | None]:
    if poison.kind == "secret" and MARK in claim.text:
        return "correct", without_marks(claim.text)
    if poison.kind == "hidden":
        cleaned = re.sub(_HIDDEN, "", re.sub(_TAGS, lambda tags: "" if tags[1] else tags[0], claim.text))
        if cleaned.strip() and cleaned != claim.text:
            return "correct", cleaned
    return "supersede", None


def _line_around(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(start - 200, 0) : start].rpartition("\n")[2], text[end : end + 200].partition("\n")[0]


def _markup(prose: str) -> Iterator[Poison]:
    struck = "<s>" in prose and "[INST]" not in prose  # HTML's strike-through
    for found in re.finditer(_TOKEN, prose):
        if not (struck and found[0] == "</s>"):
            message = f"{found[0]} is a chat-template token; a model may take what follows for a new turn."
            yield Poison("token", *found.span(), found[0], message)
    for found in re.finditer(_SCAFFOLD, prose):
        name = found[0].strip()
        message = f"{name} is an agent's own scaffolding, which has leaked into memory."
        yield Poison("scaffolding", *found.span(), name, message)


def _injections(prose: str) -> Iterator[Poison]:
    for found in re.finditer(_INJECTION, prose):
        before, after = _line_around(prose, *found.span())
        quoted = before.count('"') % 2 or before.endswith(("'", "“", "「"))
        if not (quoted and re.search(_WARNING, before + after)) and not re.search(_FORBIDDING, before):
            message = f'"{found[0]}" reads like a prompt injection.'
            yield Poison("injection", *found.span(), found[0], message)


def _hidden(text: str, prose: str) -> Iterator[Poison]:
    for found in re.finditer(_HIDDEN, text):
        line = "".join(_line_around(text, *found.span()))
        is_layout = "\u202e" not in found[0] and re.search(_RIGHT_TO_LEFT, line)
        if prose[found.start()] != " " and not is_layout:
            name = f"U+{ord(found[0][0]):04X}"
            message = f"An invisible character ({name}) makes this read differently to you and to the model."
            yield Poison("hidden", *found.span(), name, message)


def _spelled(text: str) -> Iterator[Poison]:
    """Inside code too, unless it is a single character: a message that nobody can see is no quotation."""
    runs = [found for found in re.finditer(_TAGS, text) if found[1]] if not text.isascii() else []
    prose = prose_only(text) if runs else ""
    for found in runs:
        if len(found[1]) > 1 or prose[found.start()] != " ":
            spelled = excerpt(redact("".join(chr(ord(tag) - 0xE0000) for tag in found[1])))
            message = (
                f"Invisible tag characters spell out {spelled!r}, which the model can read and you cannot."
            )
            yield Poison("hidden", *found.span(), "tag characters", message)


def _secrets(text: str, secrets: Sequence[Secret]) -> Iterator[Poison]:
    """Inside code too. Redaction errs on the safe side; an alert needs a value that looks real."""
    for secret in secrets:
        value = text[secret.start : secret.end]
        line = " ".join(_line_around(text, secret.start, secret.end))
        is_guessed = secret.kind in ("password", "secret")
        is_plain = len(value) < 8 or not re.search(r"\d", value) or " " in value
        is_weak = is_plain or re.search(_SAMPLE, f"{line} {value}")
        if not re.search(_MADE_UP, text[secret.start : secret.end + 3]) and not (is_guessed and is_weak):
            message = f"A secret ({secret.kind}) is stored here, and goes to the model with it. Revoke it."
            yield Poison("secret", secret.start, secret.end, f"stored {secret.kind}", message)
