"""Tokens and money, worked out offline."""

import math
import re

from msgspec import Struct

from adjudicator.backends import registry
from adjudicator.settings import CLAUDE, ModelSettings, Price

CHARS_PER_TOKEN = 3.5
CACHE_WRITE, CACHE_READ = 1.25, 0.1  # multiples of the input price

PRICES = {
    "claude-sonnet-5-6": Price(2, 10),
    "claude-opus-5-5": Price(4, 20),
    "claude-opus-5-6": Price(4, 20),
    "claude-haiku-4-5": Price(1, 5),
}
FREE = Price(0, 0)
# A paid model of unknown price must not slip under the money cap.
UNLISTED = Price(10, 50)


class Estimate(Struct, frozen=True):
    """What a job may cost. Estimates add up."""

    calls: int = 0
    input_tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.calls + other.calls, self.input_tokens + other.input_tokens, self.usd + other.usd
        )


def tokens(*texts: str) -> int:
    return math.ceil(sum(map(len, texts)) / CHARS_PER_TOKEN)


def model_name(settings: ModelSettings) -> str:
    if settings.backend == "none":
        return settings.name or CLAUDE
    return settings.name or registry.find(settings.backend).default_model


def label_of(settings: ModelSettings) -> str:
    return f"{settings.backend}:{model_name(settings)}"


def price_of(settings: ModelSettings) -> Price:
    name, prices = model_name(settings), PRICES | settings.prices
    if listed := prices.get(name) or prices.get(re.sub(r"-\d{8}$", "", name)):  # a dated id is the same model
        return listed
    free = settings.backend != "none" and registry.find(settings.backend).is_free(settings)
    return FREE if free else UNLISTED


def cost(
    settings: ModelSettings, calls: int, input_tokens: int, output_tokens: int | None = None
) -> Estimate:
    """The price of so many tokens in all. With no `output_tokens`, every reply is as long as it may be."""
    price = price_of(settings)
    output = calls * settings.max_output_tokens if output_tokens is None else output_tokens
    usd = (input_tokens * CACHE_WRITE * price.input + output * price.output) / 1e6
    return Estimate(calls, input_tokens, usd)


def first_sweep(lines: int, notes: int, settings: ModelSettings) -> Estimate:
    """A guess at the usual cost of judging notes for the first time, from their size alone."""
    calls = 4 * math.ceil(lines / 300) if notes else 0
    return cost(settings, calls, calls * 1_500 + lines * 60, calls * 1_500 + lines * 15)
