"""Tokens and money, worked out offline."""

import math
import re

from msgspec import Struct

from adjudicator.backends import registry
from adjudicator.settings import CLAUDE, ModelSettings, Price
from signals.loading.records import CHARACTERS_PER_TOKEN

CACHE_WRITE, CACHE_READ = 1.25, 0.1  # multiples of the input price

PRICES = {
    "claude-fable-5-1": Price(10, 50),
    "claude-opus-5": Price(5, 25),
    "claude-opus-5-5": Price(4, 20),
    "claude-opus-5-6": Price(4, 20),
    "claude-sonnet-5": Price(2, 10),
    "claude-sonnet-5-5": Price(2, 10),
    "claude-sonnet-5-6": Price(2, 10),
    "claude-haiku-4-5": Price(1, 5),
    "claude-haiku-5-5": Price(0.1, 0.5),
}
LONG_PROMPT = 100_000  # tokens; above this, the whole request has the price below
LONG_PROMPT_PRICES = {"claude-haiku-5-5": Price(0.5, 2.5)}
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
    return math.ceil(sum(map(len, texts)) / CHARACTERS_PER_TOKEN)


def model_name(settings: ModelSettings) -> str:
    if settings.backend == "none":
        return settings.name or CLAUDE
    return settings.name or registry.find(settings.backend).default_model


def label_of(settings: ModelSettings) -> str:
    return f"{settings.backend}:{model_name(settings)}"


def known_price(settings: ModelSettings, prompt_tokens: int = 0) -> Price | None:
    name = model_name(settings)
    undated = re.sub(r"-\d{8}$", "", name)
    plain = undated.rpartition("/")[2].replace(".", "-")  # a gateway says anthropic/claude-haiku-4.5
    built_in = PRICES | LONG_PROMPT_PRICES if prompt_tokens > LONG_PROMPT else PRICES
    if listed := settings.prices.get(name) or settings.prices.get(undated) or built_in.get(plain):
        return listed
    if settings.backend == "none":
        return None
    return FREE if settings.free or registry.find(settings.backend).is_free(settings) else None


def price_of(settings: ModelSettings, prompt_tokens: int = 0) -> Price:
    return known_price(settings, prompt_tokens) or UNLISTED


def cost(
    settings: ModelSettings, calls: int, input_tokens: int, output_tokens: int | None = None
) -> Estimate:
    """The most that so many tokens may cost. With no `output_tokens`, every reply is as long as it may be."""
    output = calls * settings.max_output_tokens if output_tokens is None else output_tokens
    turns = 1 if settings.backend == "none" else registry.find(settings.backend).turns
    # Each further turn sends the question again, with the replies so far.
    sent = turns * input_tokens + sum(range(turns)) * output
    return Estimate(
        calls, input_tokens, _usd(price_of(settings, input_tokens // max(calls, 1)), sent, turns * output)
    )


def _usd(price: Price, input_tokens: int, output_tokens: int) -> float:
    return (input_tokens * CACHE_WRITE * price.input + output_tokens * price.output) / 1e6


def first_sweep(lines: int, notes: int, settings: ModelSettings) -> Estimate:
    """A guess at the usual cost of judging notes for the first time, from their size alone."""
    calls = 3 * math.ceil(lines / 300) if notes else 0
    sent = calls * 1_000 + lines * 45
    return Estimate(calls, sent, _usd(price_of(settings), sent, calls * 1_500 + lines * 15))
