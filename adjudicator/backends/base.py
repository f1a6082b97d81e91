"""What every back end is given, and what it gives back."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any, ClassVar

from adjudicator.errors import Unavailable
from adjudicator.replies import Bounds
from adjudicator.settings import ModelSettings
from signals.secrets import redact

_TOO_LONG = re.compile(r"too (long|large)|context.{0,12}(size|length|window|limit)", re.IGNORECASE)
_LOWER = "lower `model.max_input_tokens` or `model.max_output_tokens`"
_HINTS = {
    401: "Check the API key.",
    402: "Check the account's credit.",
    403: "Check the API key and its permissions.",
    404: "Check the model's id and the server's address.",
}


@dataclass(frozen=True, kw_only=True)
class Request:
    system: str
    parts: tuple[str, ...]  # of one user turn
    schema: dict[str, Any]
    bounds: Bounds  # for a server that can enforce them
    max_tokens: int
    cache: bool  # a later request will probably start with these parts
    max_usd: float = 0.0  # what is held back for the call

    @property
    def prompt(self) -> str:
        return "\n\n".join(self.parts)


@dataclass(frozen=True)
class Usage:
    """Tokens. The three kinds of input do not overlap."""

    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def credible(self) -> bool:
        """A server's own figures settle the bill, so nonsense must not lift the cap on money."""
        return all(0 <= count < 10**9 for count in astuple(self))


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage | None  # None: not reported, so the call counts at the most it may have cost
    fault: str = ""  # why the text must not be used


class Backend(ABC):
    default_model: ClassVar[str] = "default"
    turns: ClassVar[int] = 1  # the most requests that one call sends to the provider
    key_variable: ClassVar[str] = ""

    def __init__(self, settings: ModelSettings) -> None:
        """Raise UserError here if a key, an address or a program is missing."""
        self.settings = settings
        self.model_name = settings.name or self.default_model

    @staticmethod
    def is_free(settings: ModelSettings) -> bool:
        """Whether a model that has no listed price costs nothing, even if the user has not said so."""
        return False

    @abstractmethod
    def complete(self, request: Request) -> Completion:
        """Make exactly one attempt, within the time-out. Raises only Unavailable."""


def brief(said: str) -> str:
    """A server's or a program's own words, fit for an error message."""
    return " ".join(redact(said[:2000]).split())[:300].rstrip(".")


def timed_out(who: str, seconds: float) -> Unavailable:
    return Unavailable(
        f"{who} did not answer within {seconds:g} s; the work stays pending.",
        hint="Try again later, or raise `model.timeout_seconds`.",
        billed=True,
    )


def foreign(who: str, body: bytes) -> Unavailable:
    """A login page or a wrong address is an outage, and no fault of the question."""
    return Unavailable(
        f"{who} answered with something other than a model's reply; the work stays pending.",
        hint="Check the server's address, and any proxy on the way.",
        billed=body.lstrip().startswith(b"{"),  # it may be a reply that lost its end
    )


def refused(who: str, status: int, body: str, headers: Mapping[str, str]) -> Completion:
    """An HTTP error is the question's fault only if that was too long. Any other raises Unavailable."""
    if status == 413 or (status == 400 and _TOO_LONG.search(body)):
        return Completion("", Usage(), f"the question is too long for it; {_LOWER}")
    message = f"{who} answered HTTP {status}: {brief(body)}. The work stays pending."
    if status in (408, 409, 429) or status >= 500:
        stated = headers.get("retry-after", "")
        raise Unavailable(message, retry_after=float(stated) if stated.isdecimal() else 1.0)
    if "anthropic-workspace-id" in body.lower():
        raise Unavailable(
            message, hint="Set `model.workspace_id` or ANTHROPIC_WORKSPACE_ID to the key's workspace."
        )
    raise Unavailable(message, hint=_HINTS.get(status, "Check the `[model]` settings and the account."))
