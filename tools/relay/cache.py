"""Prompt caching as the Messages API bills it, with tokens estimated from characters."""

from dataclasses import dataclass, field

from tools.relay.prompt import Json, digest, input_tokens, parts, tokens

MAX_MARKS = 4
LOOKBACK_BLOCKS = 20


@dataclass(frozen=True)
class Prefix:
    key: str
    tokens: int
    marked: bool


def minimum_tokens(model: str) -> int:
    """The shortest prefix that is cached. Other models get the highest published figure."""
    return 1024 if "sonnet" in model else 4096


@dataclass
class PromptCache:
    """Entries never expire: how long an answerer takes says nothing about how long the model would."""

    written: set[str] = field(default_factory=set)

    def readable_tokens(self, request: Json) -> int:
        """The longest prefix that an earlier request marked, at or shortly before a mark of this one."""
        prefixes = _cacheable(request)
        reachable = [
            earlier
            for index, prefix in enumerate(prefixes)
            if prefix.marked
            for earlier in prefixes[: index + 1][-LOOKBACK_BLOCKS:]
        ]
        return max((prefix.tokens for prefix in reachable if prefix.key in self.written), default=0)

    def write(self, request: Json) -> None:
        self.written.update(prefix.key for prefix in _cacheable(request) if prefix.marked)


def input_usage(request: Json, read: int) -> dict[str, int]:
    marked = max((prefix.tokens for prefix in _cacheable(request) if prefix.marked), default=0)
    return {
        "input_tokens": input_tokens(request) - marked,
        "cache_creation_input_tokens": marked - read,
        "cache_read_input_tokens": read,
    }


def _cacheable(request: Json) -> list[Prefix]:
    key, characters, prefixes = request["model"], 0, []
    for part in parts(request):
        key = digest([key, part.title, part.text])
        characters += len(part.text)
        prefixes.append(Prefix(key, tokens(characters), part.cache_mark))
    return [prefix for prefix in prefixes if prefix.tokens >= minimum_tokens(request["model"])]
