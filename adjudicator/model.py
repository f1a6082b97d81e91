"""The one way to ask a model: redacted, counted against the budget, and answered in a known shape."""

import dataclasses
import json
import time
from collections.abc import Collection, Sequence
from typing import TypeVar

from adjudicator import estimate, replies
from adjudicator.backends import registry
from adjudicator.backends.base import Completion, Request, Usage
from adjudicator.budget import Budget
from adjudicator.errors import BadReply, Unavailable
from adjudicator.settings import ModelSettings
from signals.secrets import redact
from signals.text.files import well_formed
from store.errors import UserError
from store.spend import Spend

T = TypeVar("T")

LONGEST_WAIT = 30.0  # a one-off run sits out no longer a rate limit than this


class Model:
    """A back end with a budget. Threads may share one. Raises UserError if the back end cannot work."""

    def __init__(
        self,
        settings: ModelSettings,
        budget: Budget,
        *,
        chosen_by_flag: bool = False,
        second: "Model | None" = None,
    ) -> None:
        self.settings = settings  # with the back end and the name that are in use
        self.label = estimate.label_of(settings)
        self.chosen_by_flag = chosen_by_flag  # if not, it may see only the projects that the user allowed
        self.second = second or self  # gives second opinions, from the same budget
        self._backend = registry.find(settings.backend)(settings)
        self._budget = budget

    @property
    def spent(self) -> Spend:
        return self._budget.spent

    @property
    def outcomes(self) -> Sequence[UserError | None]:
        """How each attempt ended, the second opinions' too. None is a usable reply."""
        return self._budget.outcomes

    @property
    def calls_left(self) -> int:
        """`sys.maxsize` where there is no cap."""
        return self._budget.calls_left

    def ask(
        self,
        *,
        system: str,
        messages: Sequence[str],
        reply: type[T],
        purpose: str,
        project_id: str | None = None,
        max_tokens: int | None = None,
        cache: bool = False,
        bounds: replies.Bounds | None = None,
        own_lines: Collection[str] = (),
    ) -> T:
        """One question in a clean context. Call it outside any transaction.

        `messages` are the parts of one user turn. To follow up, send them again with more parts at the end;
        set `cache` when that is likely. `reply` is a msgspec Struct without dicts or recursion.
        `own_lines` are not redacted here, so that they can repeat the model's search for `token=\\w+`.
        The caller must have redacted whatever else is in them, such as text from the repository.
        Raises OverBudget or Unavailable (leave the work pending), or BadReply (the result is unknown).
        """
        request = Request(
            system=well_formed(system),
            parts=tuple(_redacted(well_formed(part), own_lines) for part in messages if part),
            schema=replies.schema_of(reply),
            bounds=bounds or {},
            max_tokens=min(max_tokens or self.settings.max_output_tokens, self.settings.max_output_tokens),
            cache=cache,
        )
        completion = self._with_retries(request, purpose, project_id or "")
        try:
            if completion.fault:
                raise BadReply(f"{self.label} gave no usable reply: {completion.fault}.")
            answer = replies.parse(completion.text, reply)
        except BadReply as error:
            self._budget.outcomes.append(error)
            raise
        self._budget.outcomes.append(None)
        return answer

    def _with_retries(self, request: Request, purpose: str, project_id: str) -> Completion:
        """A one-off run waits out a short rate limit. The daemon backs off, and gets on with other work."""
        attempt = 0
        while True:
            try:
                return self._attempt(request, purpose, project_id)
            except Unavailable as error:
                wait = error.retry_after
                may_retry = attempt < self.settings.retries and not self._budget.daily and self.calls_left
                if not may_retry or wait is None or wait > LONGEST_WAIT:
                    raise
                time.sleep(min(wait * 2**attempt, LONGEST_WAIT))
                attempt += 1

    def _attempt(self, request: Request, purpose: str, project_id: str) -> Completion:
        ceiling = self._ceiling(request)
        call = self._budget.reserve(project_id=project_id, purpose=purpose, model=self.label, usd=ceiling.usd)
        try:
            completion = self._backend.complete(dataclasses.replace(request, max_usd=ceiling.usd))
        except Unavailable as error:
            self._budget.settle(call, ceiling if error.billed else Spend())
            self._budget.back_off(self.label, error)
            self._budget.outcomes.append(error)
            raise
        usage = completion.usage
        self._budget.settle(call, self._bill(usage) if usage and usage.credible else ceiling)
        self._budget.recovered(self.label)
        return completion

    def _ceiling(self, request: Request) -> Spend:
        """The most that a call may cost: two bytes to a token, and the longest reply."""
        texts = (request.system, json.dumps(request.schema), *request.parts)
        most = sum(len(text.encode()) for text in texts) // 2
        usd = estimate.cost(self.settings, 1, most, request.max_tokens).usd
        return Spend(input_tokens=estimate.tokens(*texts), usd=usd)

    def _bill(self, usage: Usage) -> Spend:
        price = estimate.price_of(self.settings, usage.input + usage.cache_write + usage.cache_read)
        weighted = (
            usage.input + usage.cache_write * estimate.CACHE_WRITE + usage.cache_read * estimate.CACHE_READ
        )
        return Spend(
            input_tokens=usage.input + usage.cache_write,
            cached_tokens=usage.cache_read,
            output_tokens=usage.output,
            usd=(weighted * price.input + usage.output * price.output) / 1e6,
        )


def _redacted(text: str, own_lines: Collection[str]) -> str:
    lines = text.split("\n")
    others = redact("\n".join("" if line in own_lines else line for line in lines)).split("\n")
    return "\n".join(line if line in own_lines else other for line, other in zip(lines, others, strict=True))
