"""The `[model]` settings."""

from typing import Literal

from msgspec import Struct

BackendName = Literal["none", "anthropic", "claude-cli", "codex-cli", "openai"]


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    backend: BackendName = "none"
    name: str = ""  # empty: the back end's default model
    daily_calls: int = 50
    daily_usd: float = 1.0
