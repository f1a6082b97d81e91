"""The `[model]` settings."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

Service = Literal["anthropic", "claude-cli", "codex-cli", "openai"]  # each has its module in backends/
CLAUDE = "claude-sonnet-5-6"  # the default Claude model, and the answer to "what would a model cost?"
BackendName = Literal["none", Service]
Dollars = Annotated[float, Meta(ge=0, le=1_000_000)]


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars per million tokens."""

    input: Dollars
    output: Dollars


class SecondOpinion(Struct, frozen=True, forbid_unknown_fields=True):
    votes: Annotated[int, Meta(ge=0, le=9)] = 0  # 0: none, or one if another model is named
    min_valid: Annotated[int, Meta(ge=1, le=9)] = 1
    backend: Literal["", Service] = ""  # empty: the main one
    name: str = ""

    @property
    def wanted(self) -> int:
        """How many votes each accusation gets."""
        return max(self.votes, self.min_valid) if self.votes or self.backend or self.name else 0


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    backend: BackendName = "none"
    name: str = ""  # empty: the back end's default model
    daily_calls: Annotated[int, Meta(ge=0)] = 50
    daily_usd: Dollars = 1.0
    key_file: str = ""  # this and the next four belong to `backend`, whatever --backend says
    base_url: str = ""
    command: str = ""
    workspace_id: str = ""  # for an Anthropic key that can act on several workspaces
    free: bool = False  # the user's word that a model with no listed price costs nothing
    effort: Literal["", "low", "medium", "high"] = "medium"
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 600
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
    max_output_tokens: Annotated[int, Meta(ge=64, le=128_000)] = 16_000
    max_input_tokens: Annotated[int, Meta(ge=4_000, le=1_000_000)] = 40_000
    prices: dict[str, Price] = {}  # by model id, over the built-in ones
    second_opinion: SecondOpinion = SecondOpinion()

    def using(self, backend: BackendName | None, name: str | None) -> "ModelSettings":
        """These settings with another back end or model."""
        kept = self
        if backend and self.backend not in ("none", backend):
            # One service's key must never be sent to another.
            kept = structs.replace(
                self, name="", key_file="", base_url="", command="", workspace_id="", free=False
            )
        return structs.replace(kept, backend=backend or kept.backend, name=name or kept.name)

    def voter(self) -> "ModelSettings":
        """Of the model that gives second opinions."""
        return self.using(self.second_opinion.backend or None, self.second_opinion.name)
