"""Picks the conversation out of a turn: what the person said, what the agent concluded, and what failed."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from observerd.observer.reading import shortening
from observerd.observer.reading.excerpts import Excerpt, Trouble, split
from observerd.observer.rules.failures import went_wrong
from observerd.observer.rules.shell import MAX_COMMAND, command_of
from observerd.observer.transcripts.records import REFUSED, Step
from observerd.observer.transcripts.speech import answers_in, speech_of
from observerd.observer.wording import negative
from signals.secrets import redact
from signals.secrets.files import redact_output
from store.findings import Source
from store.turns import Unread

# Characters. The person's own words are never shortened.
_PASTED, _PLAN = 300, 450
_ANSWER, _DIAGNOSIS, _REMARK = 500, 340, 280
_COMMAND, _ERROR = 130, 200
# A shorter message in the middle of the work only reports progress, unless it marks a surprise or a cause.
_SHORTEST_REMARK = 110
_SURPRISE = re.compile(r"(?i)\b(?:but|however|because|instead|actually|turns out)\b")
# For how many calls after a failure its remedy is awaited.
_REACH = 12
_REMEMBERED_FAILURES = 30

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")


class _Placed(NamedTuple):
    step: Step
    position: int


@dataclass
class _Failure:
    words: set[str]
    target: str
    trouble: Trouble
    reach: int = _REACH


class Selector:
    """Sees one turn's steps in order, and keeps only the last few in memory.

    A position counts tool calls, and messages by their parts. It is stored, so the count must never change.
    """

    def __init__(self, turn: Unread, session: str, checkout: str) -> None:
        self.position = 0
        self._turn, self._session, self._checkout = turn, session, checkout
        self._message: _Placed | None = None  # the agent's latest: what follows it decides how much is shown
        self._call: _Placed | None = None  # the latest step, if it is a call that was not shown
        self._ran: _Placed | None = None  # the command just before that message, if it was not shown
        self._user_spoke = False  # since the agent last did
        self._unexplained: Trouble | None = None
        self._open: list[_Failure] = []
        self._errors: deque[tuple[str, Trouble]] = deque(maxlen=_REMEMBERED_FAILURES)

    def see(self, step: Step) -> Iterator[Excerpt]:
        placed = _Placed(step, self.position)
        parts = 1 if step.role == "tool" else sum(1 for _ in split(step.text.strip()))
        self.position += parts
        if not parts:
            return
        if step.role in ("user", "brief"):
            yield from self.finish()
            yield from self._prompt(placed, parts)
            return
        yield from self._remark()
        call, self._call = self._call, None
        if step.role == "assistant":
            self._message = placed
            self._ran = call if call and call.step.act == "run" else None
        else:
            yield from self._tool(placed)

    def finish(self) -> Iterator[Excerpt]:
        """The agent has answered, or the user cuts in: then its last call may be what they object to."""
        yield from self._said(_ANSWER)
        if call := self._call:
            yield self._excerpt(call, "tool", "call", self._command(call.step))
        self._call = None

    def _prompt(self, placed: _Placed, parts: int) -> Iterator[Excerpt]:
        speech = speech_of(placed.step)
        follows = not placed.step.opens
        own = list(split(redact(speech.own)))
        if speech.pasted and not own:
            pasted = self._clean(speech.pasted)
            text = shortening.prose(pasted, _PLAN) or shortening.ends(pasted, _PASTED)
            yield self._excerpt(placed, "pasted", "pasted", text, follows)
        for number, part in enumerate(own):
            within = _Placed(placed.step, placed.position + min(number, parts - 1))
            yield self._excerpt(within, "user", "user", part, follows and not number)
            if speech.pasted and not number:
                text = shortening.ends(" ".join(self._clean(speech.pasted).split()), _PASTED)
                yield self._excerpt(placed, "pasted", "pasted", text)
        self._user_spoke = bool(own)

    def _remark(self) -> Iterator[Excerpt]:
        """A message that more work follows."""
        if self._unexplained:
            yield from self._said(_DIAGNOSIS)
        elif self._message and self._ran and self._reports_trouble(self._message.step):
            # No exit code told of it. What the agent says it will do next may be the only sign of the remedy.
            message, self._message, self._user_spoke = self._message, None, False
            yield self._excerpt(self._ran, "tool", "call", self._command(self._ran.step), bool(self._open))
            text = shortening.start(self._clean(message.step.text), _REMARK)
            yield self._excerpt(message, "assistant", "assistant", text, follows=True)
        else:
            yield from self._said(_REMARK, only_if_telling=not self._user_spoke)

    def _reports_trouble(self, message: Step) -> bool:
        """In a remark that is too short to be shown for its own sake."""
        text = shortening.prose(self._clean(message.text), _REMARK)
        return len(text) < _SHORTEST_REMARK and (negative(text) or shortening.complains(text))

    def _said(self, room: int, *, only_if_telling: bool = False) -> Iterator[Excerpt]:
        message, self._message = self._message, None
        if message is None:
            return
        text = shortening.prose(self._clean(message.step.text), room)
        is_telling = len(text) >= _SHORTEST_REMARK or _SURPRISE.search(text)
        if text and (is_telling or not only_if_telling):
            follows = self._user_spoke or bool(self._unexplained or self._open)
            yield self._excerpt(message, "assistant", "assistant", text, follows, self._unexplained)
            self._unexplained = None
        self._user_spoke = False

    def _tool(self, placed: _Placed) -> Iterator[Excerpt]:
        step = placed.step
        if step.body == REFUSED:
            yield self._excerpt(placed, "tool", "call, refused by the user", self._command(step), True)
        elif answers := answers_in(step):
            questions, chosen = (redact("\n".join(column)) for column in zip(*answers, strict=True))
            yield self._excerpt(placed, "assistant", "assistant", shortening.ends(questions, _REMARK))
            yield self._excerpt(placed, "user", "user", shortening.ends(chosen, _ANSWER), True)
        elif step.act in ("run", "other") and went_wrong(step):
            yield from self._failure(placed)
        elif failure := self._remedied_by(step):
            command = "the same call" if step.target == failure.target else self._command(step)
            yield self._excerpt(placed, "tool", "then worked", command, True, failure.trouble)
        else:
            self._call = placed

    def _failure(self, placed: _Placed) -> Iterator[Excerpt]:
        step = placed.step
        if step.text.startswith("<tool_use_error>"):  # the agent's program refused the call's form
            return
        output = redact_output(step.target, _COLOUR.sub("", step.text), is_command=step.act == "run")
        error = shortening.error(self._relative(output), _ERROR)
        kind = re.sub(r"\d++", "", error)
        if trouble := next((trouble for known, trouble in self._errors if known == kind), None):
            trouble.failures += 1
        else:
            trouble = Trouble()
            self._errors.append((kind, trouble))
            text = f"{self._command(step)}\n{error}"
            yield self._excerpt(placed, "tool", "FAILED", text, bool(self._open), trouble)
        self._unexplained = trouble
        self._open = [*self._open[-2:], _Failure(_words(step), step.target, trouble)]

    def _remedied_by(self, step: Step) -> _Failure | None:
        """The open failure that this call repeats, more or less, with success."""
        if not self._open:
            return None
        words = _words(step)
        alike = [f for f in self._open if _alike(f.words, words)]
        for failure in self._open:
            failure.reach -= 1
        self._open = [failure for failure in self._open if failure.reach and failure not in alike]
        return alike[-1] if alike else None

    def _command(self, step: Step) -> str:
        target = " ".join(self._clean(step.target).split())
        named = target if step.act == "run" else f"{redact(step.tool[:100])} {target}"
        return shortening.ends(named.strip(), _COMMAND)

    def _clean(self, text: str) -> str:
        return self._relative(redact(_COLOUR.sub("", text)))

    def _relative(self, text: str) -> str:
        return text.replace(f"{self._checkout}/", "").strip() if len(self._checkout) > 1 else text.strip()

    def _excerpt(
        self,
        placed: _Placed,
        source: Source,
        label: str,
        text: str,
        follows: bool = False,
        trouble: Trouble | None = None,
    ) -> Excerpt:
        line = placed.step.line
        return Excerpt(
            self._turn, placed.position, source, label, text, line, self._session, follows, trouble
        )


def _words(step: Step) -> set[str]:
    if step.act != "run":
        return {step.tool}
    command = command_of(step.target, step.cwd)
    return set(command.words if command else step.target[:MAX_COMMAND].split())


def _alike(failed: set[str], worked: set[str]) -> bool:
    """It was wrapped in another command, or most of its words stayed."""
    shared = len(failed & worked)
    return failed <= worked or 2 * shared > len(failed | worked) or shared >= max(3, len(failed) - 1)
