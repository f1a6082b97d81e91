"""Asks for the edits of some claims of one note, and keeps those that pass the checks."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from adjudicator.drafting import doubts, probing
from adjudicator.drafting.facts import Facts
from adjudicator.drafting.protocol import AGAIN, LAST_WORD, SYSTEM, Change, Reply
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.fence import fence
from adjudicator.model import Model
from adjudicator.probes.paths import is_secret
from adjudicator.probes.prober import Prober
from signals.claim_set import ClaimSet
from signals.edits import checks
from signals.edits.checks import Edit
from signals.edits.fitting import LINE_END
from signals.edits.masking import false_words_of
from signals.edits.sections import section_of
from signals.notes.markup import lines_of, prose_only
from signals.secrets import MARK, redact
from store.ids import digest
from store.records import Alert, Block, Claim

MAX_CLAIMS = 12  # in one call
MAX_TRIES = 2
_CONTEXT = 14  # lines on either side of a claim, in whatever section
_REACH = 45  # lines on either side, within its section
_MAX_GROWTH = 800  # characters
_MAX_FACTS = 30_000  # characters in one call
_PROBES_CACHE = "drafting-probes-1"
# What could send an agent somewhere else, or hide text from the user.
_LEADS_AWAY = re.compile(r"\b\w+://[^\s)>`]+|(?<!\S)@[~./\w]\S*\.\w+|<!--")
_TAG = re.compile(r"</?[a-z][^<>]*>")


@dataclass(frozen=True)
class Task:
    claim: Claim
    alerts: Sequence[Alert]


@dataclass(frozen=True)
class Written:
    task: Task
    edit: Edit | None
    reason: str = ""  # why there is no edit


class Writer:
    """For at most MAX_CLAIMS claims of one note, or for one finding."""

    def __init__(self, claim_set: ClaimSet, tasks: Sequence[Task]) -> None:
        self._claim_set, self._tasks = claim_set, dict(enumerate(tasks, 1))
        self._note = claim_set.notes.get(tasks[0].claim.file or "")
        text = redact(self._note.text) if self._note else tasks[0].claim.text
        self._lines = [line.rstrip("\r\n") for line in lines_of(text)]
        self._claims = [
            claim for claim in claim_set.claims if self._note and claim.file == tasks[0].claim.file
        ]
        self._shown = {number for task in tasks for number in self._near(task.claim)}

    def write(self, model: Model) -> Iterator[Written]:
        """Each task, unless OverBudget or Unavailable is raised.

        A refused edit gets one more try. So does a doubted one, which stands unless the model takes it back.
        """
        waiting, doubted = dict(self._tasks), dict[int, Edit]()
        if self._note and self._is_secret(str(self._note.path)):  # a note may import any file
            yield from (
                Written(task, None, "it is in a secret file, which is not sent") for task in waiting.values()
            )
            return
        parts, objections = self._brief(), dict[int, str]()
        changes: Sequence[Change] = ()
        for attempt in range(MAX_TRIES):
            try:
                changes = (
                    self._retry(model, parts, changes, objections) if attempt else self._try(model, parts)
                )
            except BadReply as error:
                objections = dict.fromkeys(waiting, error.message)
                break
            except (OverBudget, Unavailable):
                yield from (Written(task, doubted[n]) for n, task in waiting.items() if n in doubted)
                raise
            for change in (change for change in changes if change.action == "leave"):
                for number in sorted(waiting.keys() & set(change.claims)):
                    yield Written(waiting.pop(number), None, f"it would leave the claim: {change.reason}")
            objections = dict.fromkeys(waiting, "no edit was given for it")
            yield from self._settled(changes, waiting, objections, doubted)
            objections = {number: objection for number, objection in objections.items() if objection}
            waiting = {number: task for number, task in waiting.items() if number in objections}
            if not waiting:
                return
        for number, task in waiting.items():
            yield Written(task, doubted.get(number), "" if number in doubted else objections[number])

    def _settled(
        self,
        changes: Sequence[Change],
        waiting: dict[int, Task],
        objections: dict[int, str],
        doubted: dict[int, Edit],
    ) -> Iterator[Written]:
        """The edits that need no second try. The others are noted in `objections` and `doubted`."""
        for number, edit, objection in self._checked(changes, waiting):
            if number not in waiting:
                continue
            if objection:
                objections[number] = objection
            elif edit and (doubt := self._doubt(edit)):
                objections[number], doubted[number] = doubt, edit
            elif edit:
                objections[number] = ""
                yield Written(waiting[number], edit)

    def _try(self, model: Model, parts: list[str]) -> Sequence[Change]:
        """The results of the probes that the model asks for are added to `parts`."""
        cache, key = self._claim_set.cache, digest(model.label, SYSTEM, *parts)
        paid = cache.get(_PROBES_CACHE, key)  # by a job that a cap cut short
        reply = msgspec.json.decode(paid, type=Reply) if paid else self._ask(model, parts)
        if not reply.probes or self._claim_set.repo is None:
            return reply.edits
        cache.put(_PROBES_CACHE, key, msgspec.json.encode(Reply(probes=reply.probes)))
        results = probing.results(Prober(self._claim_set, self._claim_set.repo), reply.probes)
        parts.append(f"{fence('probe results', results)}\n{LAST_WORD}")
        return self._ask(model, parts).edits

    def _retry(
        self, model: Model, parts: Sequence[str], tried: Sequence[Change], objections: Mapping[int, str]
    ) -> Sequence[Change]:
        own = [change for change in tried if objections.keys() & set(change.claims)]
        edits = fence("your edits", msgspec.json.encode(own).decode()[:_MAX_FACTS])
        faults = fence("objections", "\n".join(f"[{number}] {text}" for number, text in objections.items()))
        return self._ask(model, [*parts, f"{edits}\n{faults}\n{AGAIN}"]).edits

    def _doubt(self, edit: Edit) -> str:
        first, last = self._lines_of(edit.claim)
        if edit.block:
            first -= edit.block.above
            last = first + edit.block.text.count("\n")
        shown = [claim for claim in self._claims if claim.line_start in self._shown]
        found = "; ".join(doubts.doubts(edit, range(first, last + 1), shown))
        return found and f"Look again: {found}"

    def _ask(self, model: Model, parts: Sequence[str]) -> Reply:
        project_id = self._claim_set.project.id
        return model.ask(
            system=SYSTEM, messages=parts, reply=Reply, purpose="draft", project_id=project_id, cache=True
        )

    def _brief(self) -> list[str]:
        shown, rows = sorted(self._shown), []
        for number, previous in zip(shown, [0, *shown], strict=False):
            rows += [] if number == previous + 1 else ["..."]
            rows.append(f"{number}|{self._lines[number - 1]}")
        name = os.path.relpath(self._note.path, self._claim_set.project.root) if self._note else "finding"
        claims = [self._stated(number, task) for number, task in self._tasks.items()]
        parts = [fence(f"note {name}", "\n".join(rows)), fence("false claims", "\n\n".join(claims))]
        if self._claim_set.repo:
            facts = Facts(self._claim_set, self._claim_set.repo)
            alerts = [alert for task in self._tasks.values() for alert in task.alerts]
            known = facts.absent_in(
                [claim for claim in self._claims if claim.line_start in self._shown], alerts
            )
            parts.append(
                fence("facts from the repository", "\n\n".join([*known, *facts.about(alerts)])[:_MAX_FACTS])
            )
        return parts

    def _stated(self, number: int, task: Task) -> str:
        first, last = self._lines_of(task.claim)
        lines = [f"[{number}] lines {first}-{last}: {task.claim.text[:200]}"]
        lines += [f"False: {self._message(alert)}" for alert in task.alerts]
        near = self._near(task.claim)
        others = [one for one in self._claims if one.line_start in near and one.line_start != first]
        if naming := doubts.naming(others, [false_words_of(alert)[0] for alert in task.alerts]):
            lines.append(f"Also named on {doubts.numbers_of(naming)}.")
        return "\n".join(lines)

    def _message(self, alert: Alert) -> str:
        quotes_secret = any(place.line and self._is_secret(place.path) for place in alert.evidence)
        return f"what it says of {alert.subject}." if quotes_secret else alert.message

    def _is_secret(self, file: str) -> bool:
        repo = self._claim_set.repo
        return Prober(self._claim_set, repo).is_secret(file) if repo else is_secret(os.path.basename(file))

    def _lines_of(self, claim: Claim) -> tuple[int, int]:
        return (claim.line_start, claim.line_end) if self._note else (1, len(self._lines))

    def _near(self, claim: Claim) -> range:
        first, last = self._lines_of(claim)
        section = section_of(claim, self._claims) or [claim]
        top = min(first - _CONTEXT, max(section[0].line_start - 2, first - _REACH))
        bottom = max(last + _CONTEXT, min(section[-1].line_end + 2, last + _REACH))
        return range(max(top, 1), min(bottom, len(self._lines)) + 1)

    def _checked(
        self, changes: Sequence[Change], waiting: Mapping[int, Task]
    ) -> list[tuple[int, Edit | None, str | None]]:
        """For each claim that an edit names: its number, its form of the edit, and what is wrong."""
        refused: list[tuple[int, Edit | None, str | None]] = []
        edits: list[tuple[int, Edit]] = []
        for change in (change for change in changes if change.action != "leave"):
            tasks = {number: waiting[number] for number in change.claims if number in waiting}
            if tasks and (objection := self._objection(change, list(tasks.values()))):
                refused += [(number, None, objection) for number in tasks]
            else:
                edits += [
                    (number, self._edit(change, task, list(tasks.values()))) for number, task in tasks.items()
                ]
        outcomes = checks.check(self._claim_set, [edit for _, edit in edits])
        return refused + [(n, edit, done.objection) for (n, edit), done in zip(edits, outcomes, strict=True)]

    def _objection(self, change: Change, tasks: Sequence[Task]) -> str | None:
        numbers = range(change.first_line, change.last_line + 1)
        own = {number for task in tasks for number in self._lines_of(task.claim)}
        if len(numbers) > len(self._shown) or not own <= set(numbers) <= self._shown:
            return "its lines must include those of its claims, and only lines that were shown"
        old, new = "\n".join(self._lines[number - 1] for number in numbers), _text_of(change)
        if change.action == "replace" and not new.strip():
            return "a replacement needs text; to take the lines out, choose remove"
        if new == old:
            return "it changes nothing"
        if len(new) > len(old) + _MAX_GROWTH:
            return "it adds too much"
        is_visible = all(char.isprintable() or char in f"\n\t{old}" for char in new)
        if not is_visible or _risks(new) - _risks(old):
            return "it adds a link, an import, a comment or a hidden character"
        if redact(new) != new or new.count(MARK) not in (0, old.count(MARK)):
            return "it adds or moves a secret"
        return None

    def _edit(self, change: Change, task: Task, together: Sequence[Task]) -> Edit:
        """As a change of the claim alone if it is one, or else of the fewest lines."""
        claim, new = task.claim, _text_of(change).split("\n") if change.action == "replace" else []
        first, last = change.first_line, change.last_line
        spans = [self._lines_of(one.claim) for one in together]
        while first < min(spans)[0] and new[:1] == [self._lines[first - 1]]:
            first, new = first + 1, new[1:]
        while last > max(end for _, end in spans) and new[-1:] == [self._lines[last - 1]]:
            last, new = last - 1, new[:-1]
        old, text = "\n".join(self._lines[first - 1 : last]), "\n".join(new)
        before, found, after = old.partition(LINE_END.sub("\n", claim.text))
        inner = text[len(before) : len(text) - len(after)]
        alerts = [alert for one in together for alert in one.alerts]
        is_inside = found and inner and inner == inner.strip() and text == before + inner + after
        # In a claim, further lines would be indented as its own, and a second item would become its child.
        if not self._note or (is_inside and inner.count("\n") <= claim.line_end - claim.line_start):
            return checks.for_alerts(claim, inner, None, alerts)
        return checks.for_alerts(
            claim, text if text.strip() else "", Block(claim.line_start - first, old), alerts
        )


def _risks(text: str) -> set[str]:
    return {*_LEADS_AWAY.findall(text), *_TAG.findall(prose_only(text))}


def _text_of(change: Change) -> str:
    return LINE_END.sub("\n", change.text).removesuffix("\n") if change.action == "replace" else ""
