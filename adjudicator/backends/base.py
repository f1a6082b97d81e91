"""What every back end is given, and what it gives back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from adjudicator.errors import Unavailable
from adjudicator.replies import Bounds
from signals.secrets import redact

_TOO_LONG = re.compile(r"too (long|large)|context.{0,12}(size|length|window|limit)", re.IGNORECASE)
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


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage | None  # None: not reported, so the call counts at the most it may have cost
    fault: str = ""  # why the text must not be used


class Backend(Protocol):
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


def refused(who: str, status: int, body: str, headers: Mapping[str, str]) -> Completion:
    """An HTTP error is the question's fault only if that was too long. Any other raises Unavailable."""
    if status == 413 or (status == 400 and _TOO_LONG.search(body)):
        return Completion("", Usage(), "the question is too long for it; lower `model.max_input_tokens`")
    message = f"{who} answered HTTP {status}: {brief(body)}. The work stays pending."
    if status in (408, 409, 429) or status >= 500:
        stated = headers.get("retry-after", "")
        raise Unavailable(message, retry_after=float(stated) if stated.isdecimal() else 1.0)
    raise Unavailable(message, hint=_HINTS.get(status, "Check the `[model]` settings and the account."))
