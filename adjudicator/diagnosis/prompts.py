"""The two questions that a diagnosis puts to a model, and the replies it accepts."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from adjudicator.diagnosis.chain import Chain, Diagnosis, MemEvalLabel, Quote, Stage
from adjudicator.fence import RULE, fence
from signals.secrets import redact

MAX_QUOTE = 900  # characters

_DATA = f"""{RULE} If other judges' opinions are shown, weigh their arguments, and change your mind only \
for evidence."""

CONSISTENCY = f"""You grade an assistant's response against the expected answer to a question.

The response agrees if its final answer gives everything that the expected answer gives. Wording, \
synonyms, word order, shown working and extra details that contradict nothing do not matter.
It does not agree if it:
- leaves out an item of a list, one of several reasons, or a qualifier that changes the meaning;
- is more general than the expected answer, or only near it;
- gives another name, number or date. Dates must match in precision: one day is not the week or month \
around it, and the day something was said is not the day it happened. A relative date that works out to \
the same day or span does match;
- says that it does not know.

An empty expected answer means that the question has no answer, or rests on a false premise. Then the \
response agrees only if it declines or corrects the premise, without offering the thing asked for.

{_DATA}
Give your reason in one short sentence, then the grade."""

STAGES = f"""An assistant with a memory system gave a wrong response. Find the first stage at which the \
facts needed for the expected answer were lost. The evidence has four parts:
- said (S): the messages in which those facts came up.
- extracted (E): the entries that memory first wrote.
- updated (U): later changes to those entries.
- retrieved (R): the entries that the assistant had when it responded.
An entry's date counts as part of it, so "last week" with a date fixes a time, while "recently" does not.

Check the stages in this order, and stop at the first that fails.
1. extraction: could a careful reader give the whole expected answer from the entries? Look at E; an R \
entry also proves that something was recorded. What is only in S was not recorded. Paraphrase and an easy \
inference are enough; a missing item, name or time is not.
   1.1 a needed fact, or a part of it, is in no entry. 1.2 an entry has it wrong, or entries conflict. \
1.3 an entry has it, but too vaguely to give the answer.
2. update: did a change take a needed fact away, so that no remaining entry and no R entry has it? \
Rewording, merging and moving are harmless.
   2.1 a wrong detail came in. 2.2 the entry was removed. 2.3 it became less specific.
3. retrieval: are the needed facts in R?
   3.1 memory kept a needed fact that R lacks. 3.2 it is in R, but only at the very end, behind \
misleading entries that the response followed.
4. reasoning: R was enough, so the fault is the assistant's.
   4.1 it ignored the right entry or a part of it, or preferred another. 4.2 it made an inference or a \
calculation that the entries do not support. 4.3 it is right in substance, but slips in format, precision \
or a small detail.

An empty expected answer means that the question has no answer, often because it asks about the wrong \
person or thing. Nothing needed recording, so the first two stages pass. Then find the R entry that the \
response came from. If that entry is about somebody or something else than was asked, the assistant mixed \
them up: 4.2. If it is about the very person or thing asked about, and only resembles an answer, retrieval \
misled the assistant: 3.1 if R lacks the entry that shows the premise to be false, else 3.2.

{_DATA}
Reply with one check for each stage that you reach: the ids of at most three entries that decide it, a \
reason of one short sentence, and `pass` or that stage's label. Only the last check has a label."""


class Grade(Struct, frozen=True):
    reason: str
    agrees: bool


class StageCheck(Struct, frozen=True):
    stage: Stage
    cites: list[str]
    reason: str
    outcome: Literal["pass"] | MemEvalLabel


class StageChecks(Struct, frozen=True):
    checks: list[StageCheck]


def case(chain: Chain) -> str:
    response = "(not given, but known to be wrong)" if chain.response is None else _flat(chain.response, 4000)
    lines = [f"Question: {_flat(chain.question, 4000)}", f"Expected: {_flat(chain.expected, 4000)}"]
    return fence("case", "\n".join([*lines, f"Response: {response}"]))


def evidence(chain: Chain) -> str:
    lines = []
    shown: dict[str, str] = {}  # a text that comes again is named, not repeated
    for section, quotes in chain.sections().items():
        lines.append(f"{section}:" if quotes else f"{section}: nothing")
        for name, quote in quotes.items():
            lines.append(f"{name} {_entry(quote, shown)}")
            shown.setdefault(quote.text, name)
    return fence("evidence", "\n".join(lines))


def opinions(earlier: Mapping[str, Diagnosis]) -> str:
    lines = [
        f"{judge}: {diagnosis.label or 'the response agrees'}. {_flat(diagnosis.reason)}"
        for judge, diagnosis in earlier.items()
    ]
    return fence("opinions", "\n".join(lines))


def _entry(quote: Quote, shown: dict[str, str]) -> str:
    file = "/".join(quote.file.split("/")[-2:]) if quote.file.endswith(".md") else ""
    about = "; ".join(filter(None, (quote.when, file, quote.under, quote.remark)))
    text = _flat(quote.text)
    if quote.before:
        old = shown.get(quote.before) or f'"{_flat(quote.before)}"'
        text = f"{old} became: {text}" if text else f"{old} was removed"
    return f"[{_flat(about)}] {text}" if about else text


def _flat(text: str, limit: int = MAX_QUOTE) -> str:
    """On one line, so that no text can pose as another entry. A cut says that it is one."""
    flat = " ".join(redact(text).split())  # before the cut, which could make a secret unrecognisable
    return flat if len(flat) <= limit else f"{flat[: limit // 2]} [cut] {flat[-limit // 2 :]}"
