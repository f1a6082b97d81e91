"""Tokens and money, worked out offline."""

import math

from msgspec import Struct

from adjudicator.settings import ModelSettings, Price

CHARS_PER_TOKEN = 3.5
CACHE_WRITE, CACHE_READ = 1.25, 0.1  # multiples of the input price

DEFAULT_MODELS = {
    "none": "claude-sonnet-5-6",  # for "what would a model cost?"
    "anthropic": "claude-sonnet-5-6",
    "claude-cli": "claude-sonnet-5-6",
    "codex-cli": "default",
    "openai": "default",
}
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
    return settings.name or DEFAULT_MODELS[settings.backend]


def label_of(settings: ModelSettings) -> str:
    return f"{settings.backend}:{model_name(settings)}"


def price_of(settings: ModelSettings) -> Price:
    name = model_name(settings)
    if listed := settings.prices.get(name) or PRICES.get(name):
        return listed
    if settings.backend == "openai":
        from adjudicator.backends.access import is_local

        return FREE if is_local(settings) else UNLISTED
    return FREE if settings.backend == "codex-cli" else UNLISTED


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
