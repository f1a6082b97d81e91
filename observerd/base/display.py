"""Makes outside text safe and short to show."""

import os
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from adjudicator.estimate import Estimate

# Controls (but for tab and line feed), line separators, bidi marks, tag characters and lone surrogates.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
    "\U000e0000-\U000e007f]"
)


def escape(text: str) -> str:
    """Spell out the characters that could drive a terminal or reorder what the reader sees."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 200) -> str:
    flat = escape(" ".join(text.split()))
    return flat if len(flat) <= width else flat[: width - 1] + "…"


def short_path(path: str | os.PathLike[str]) -> str:
    """Relative to the current folder if below it, else to `~`."""
    full = os.fspath(path)
    try:
        here = os.getcwd()
    except FileNotFoundError:
        here = os.sep
    for base, sign in ((here, ""), (os.path.expanduser("~"), "~/")):
        if full.startswith(base + os.sep):
            return sign + full[len(base) + 1 :]
    return full


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def cost_of(estimate: "Estimate") -> str:
    return f"{plural(estimate.calls, 'call')}, {estimate.input_tokens:,} input tokens and ${estimate.usd:.2f}"
