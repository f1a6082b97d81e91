"""A model's advice on notes: junk, rules drawn from one incident, and things said to exist."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from adjudicator import fence
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.estimate import Estimate, cost, model_name, tokens
from adjudicator.model import Model
from adjudicator.settings import ModelSettings
from observerd.auditing.checks.check import Result, record
from signals import policy
from signals.claim_set import ClaimSet
from signals.hygiene import lookup
from signals.hygiene.project_notes import PROSE, excerpt
from signals.secrets import redact
from signals.text.files import well_formed
from store import alerts
from store.cache import Cache
from store.db import Store
from store.ids import digest
from store.records import Alert, Claim, Problem, Signal, alert_on

RULES = {
    "junk": "A model takes this for a passing task, restated instructions or noise.",
    "overgeneralized": 'A model takes this "always" or "never" to come from one incident.',
    "not-found": "A model read that a path or program exists, and a lookup did not find it.",
}
MAX_CLAIMS = 120
MAX_CHARACTERS = 20_000
_MAX_CLAIM = 1_000
_MAX_REPLY = 8_000

SYSTEM = f"""You review numbered statements from the long-term memory of an AI agent, grouped by the note \
that they stand in. Most are fine. Remark only on a statement that clearly is one of these:

- transient: the state of one task or conversation, of no use once that is over ("currently editing the \
form").
- restated: the assistant's own system prompt or stock behaviour, written down as if it had been learned. \
Conventions and instructions that are meant for this project or user are not this.
- noise: a greeting, filler, a log fragment or the like, with no information. A short label, or a fragment \
that makes sense with its neighbours, is not noise.
- overgeneralized: an "always" or "never" rule whose own note shows that it rests on one incident, with no \
lasting cause and no instruction from the user behind it.
- path: it says in plain words that a particular file or folder exists now. Put its exact spelling in \
`name`. Not examples, patterns, build output, files to be created, or files on other machines or in other \
projects.
- program: it says that a particular command-line program is installed or available on this machine. Put \
the command, exactly as the statement spells it, in `name`. Telling the reader to run or install one is \
not this.

You cannot see the files and need not: code looks each path and program up. Leave `name` empty for the \
other kinds, and give a `reason` of one short sentence. When in doubt, say nothing; an empty list is a \
good answer.

{fence.RULE}"""


class Remark(Struct, frozen=True):
    statement: int
    kind: Literal["transient", "restated", "noise", "overgeneralized", "path", "program"]
    name: str
    reason: str


class Reply(Struct):
    remarks: list[Remark]


class _Item(Struct, frozen=True):
    key: str
    claim: Claim


_JUNK = {"transient": "a passing task", "restated": "restated instructions", "noise": "noise"}
_ABSOLUTE = re.compile(r"(?i)always|never|must|do not|don['’]t|every time|必须|不要|禁止|永远|始终")


def estimate(db: Store, claim_sets: Sequence[ClaimSet], settings: ModelSettings) -> Estimate:
    prompts = [
        _prompt(batch)
        for claim_set in claim_sets
        for batch in _batches(_unasked(db, _items(claim_set, settings)))
    ]
    size = sum(tokens(SYSTEM, prompt) for prompt in prompts)
    return cost(settings, len(prompts), size, len(prompts) * min(_MAX_REPLY, settings.max_output_tokens))


def advise(db: Store, claim_sets: Sequence[ClaimSet], model: Model) -> list[Problem]:
    """Store the advice on a project's claims."""
    problems = []
    for claim_set in claim_sets:
        raised, failures = alerts_for(db, claim_set, model)
        # Where a rule has already spoken of a missing thing, a lookup adds nothing.
        doubted = {
            alert.claim_id for alert in alerts.raised(db, claim_set.project.id) if alert.level != "hygiene"
        }
        raised = [alert for alert in raised if alert.rule != "not-found" or alert.claim_id not in doubted]
        unanswered = {item.claim.id for item in _unasked(db, _items(claim_set, model.settings))}
        settled = {claim.id for claim in claim_set.claims} - unanswered
        record(db, claim_set.project.id, "advice", Result(raised, settled))
        problems += failures
    return problems


def alerts_for(db: Store, claim_set: ClaimSet, model: Model) -> tuple[list[Alert], list[Problem]]:
    """Ask about the claims that have no answer yet. The lookups are free, and are made afresh."""
    items = _items(claim_set, model.settings)
    problems = []
    for batch in _batches(_unasked(db, items)):
        try:
            _ask(db, batch, model, claim_set.project.id)
        except (OverBudget, Unavailable) as error:
            problems.append(Problem(model.label, f"The advice was cut short: {error.message}", error.hint))
            break
        except BadReply as error:
            source = batch[0].claim.file or "findings"
            problems.append(Problem(source, f"No advice on {source}: {error.message}", error.hint))
    answers = Cache(db).get_many("advice", (item.key for item in items))
    raised = [
        _alert(claim_set, item.claim, signal)
        for item in items
        for remark in msgspec.json.decode(answers.get(item.key, b"[]"), type=list[Remark])
        if (signal := _signal(claim_set, item.claim, remark))
    ]
    return list({alert.id: alert for alert in raised}.values()), problems


def _items(claim_set: ClaimSet, settings: ModelSettings) -> list[_Item]:
    """A statement is read with its neighbours, so its key covers them; an entry stands alone."""
    basis = digest(SYSTEM, settings.backend, model_name(settings))
    claims = (claim for claim in claim_set.claims if claim.kind in (*PROSE, "entry"))
    items = []
    for _, group in itertools.groupby(claims, key=_section):
        section = list(group)
        context = digest(basis, *(claim.text for claim in section))
        items += [_Item(digest(context, claim.text), claim) for claim in section]
    return items


def _section(claim: Claim) -> object:
    return claim.id if claim.entry_id or claim.finding_id else (claim.file, claim.context[:2])


def _unasked(db: Store, items: Sequence[_Item]) -> list[_Item]:
    known = Cache(db).get_many("advice", (item.key for item in items))
    return list({item.key: item for item in items if item.key not in known}.values())


def _batches(items: Sequence[_Item]) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    size = 0
    for item in items:
        length = min(len(item.claim.text), _MAX_CLAIM)
        if len(batch) == MAX_CLAIMS or size + length > MAX_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += length
    if batch:
        yield batch


def _prompt(batch: Sequence[_Item]) -> str:
    parts = []
    for label, group in itertools.groupby(enumerate(batch, 1), key=lambda pair: _label(pair[1].claim)):
        lines = (f"{number}. {excerpt(item.claim.text, _MAX_CLAIM)}" for number, item in group)
        parts.append(fence.fence(label, "\n".join(lines)))
    return "\n".join(parts)


def _label(claim: Claim) -> str:
    if claim.entry_id or not claim.file:
        return "separate memories"
    return " / ".join([Path(claim.file).name, *(excerpt(heading, 60) for heading in claim.context[:2])])


def _ask(db: Store, batch: Sequence[_Item], model: Model, project_id: str) -> None:
    reply = model.ask(
        system=SYSTEM,
        messages=[_prompt(batch)],
        reply=Reply,
        purpose="advice",
        project_id=project_id,
        max_tokens=_MAX_REPLY,
    )
    answers = {}
    for number, item in enumerate(batch, 1):
        own = [remark for remark in reply.remarks if remark.statement == number][:5]
        clean = [Remark(0, r.kind, _tidy(r.name), _tidy(r.reason)) for r in own]
        answers[item.key] = msgspec.json.encode(clean)
    Cache(db).put_many("advice", answers)


def _tidy(text: str) -> str:
    return excerpt(redact(well_formed(text)), 300)


def _signal(claim_set: ClaimSet, claim: Claim, remark: Remark) -> Signal | None:
    if remark.kind in _JUNK:
        rule, subject = "junk", str(remark.kind)
        message = f"this looks like {_JUNK[remark.kind]}. {remark.reason}"
    elif remark.kind == "overgeneralized":
        if not _ABSOLUTE.search(claim.text):
            return None
        rule, subject = "overgeneralized", "rule"
        message = f"this rule seems to rest on one incident. {remark.reason}"
    elif _is_missing(claim_set, claim, remark):
        where = "on PATH" if remark.kind == "program" else "by a lookup"
        rule, subject = "not-found", remark.name
        message = f"this says that {remark.name} exists, and it was not found {where}."
    else:
        return None
    message = f"Model-judged: {message}"
    return policy.judged(Signal(rule=rule, proof="untidy", strength=0.2, subject=subject, message=message))


def _is_missing(claim_set: ClaimSet, claim: Claim, remark: Remark) -> bool:
    if not remark.name or remark.name not in claim.text:
        return False  # the model may only point at the note's own words
    if remark.kind == "program":
        return lookup.program_is_missing(remark.name, claim_set.repo)
    return lookup.path_is_missing(remark.name, claim_set.repo, claim.file)


def _alert(claim_set: ClaimSet, claim: Claim, signal: Signal) -> Alert:
    """Advice proposes no edit."""
    alert = alert_on(
        claim,
        signal,
        project_id=claim_set.project.id,
        origin="advice",
        score=signal.strength,
        judged_by="model",
    )
    return msgspec.structs.replace(alert, action=None)
