"""Reads the ways in which stores spell a moment."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_LATEST = 4e9  # a larger number is in milli-, micro- or nanoseconds
_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_CLOCK = re.compile(
    r"(?i)[T, ]+(?:at )?(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([ap]m)? ?(?:Z|UTC|GMT|[+-][\d:]+)?$"
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)")


class AmbiguousDate(ValueError):
    """Day first and month first are both possible."""


def moment(value: object) -> float:
    """Epoch seconds; UTC where no zone is given. Raises ValueError."""
    text = str(value).strip()[:100] if isinstance(value, str | int | float) else ""
    if re.fullmatch(r"\d+(?:\.\d*)?(?:e\+?\d\d?)?", text) and not re.fullmatch(r"20\d{6}", text):
        seconds = float(text)
        while seconds > _LATEST:
            seconds /= 1000
        return seconds
    parsed = _parse(text)
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def _parse(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper().removesuffix(" UTC"))
    if re.match(r"[A-Za-z]{3}, \d", text):
        with suppress(ValueError):
            return parsedate_to_datetime(text)
    if not (clock := _CLOCK.search(text)):
        return _day(text)
    hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
    return _day(text[: clock.start()]).replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))


def _day(text: str) -> datetime:
    if found := _DAY_AND_MONTH.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4].rjust(3, "0").rjust(4, "2"))
        if found[2] != "." and first != second and max(first, second) <= 12:
            raise AmbiguousDate(text)
        day, month = (second, first) if second > 12 else (first, second)
        return datetime(year, month, day, tzinfo=UTC)
    parts = " ".join(re.findall(r"\d+|[A-Za-z]{3,}", text))
    for spelling in _DAYS:
        with suppress(ValueError):
            return datetime.strptime(parts, spelling).replace(tzinfo=UTC)
    raise ValueError(text)
