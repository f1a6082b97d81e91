"""Codex's one-shot mode, for people with a subscription and no key."""

import json
import os
import tempfile
from pathlib import Path

from msgspec import Struct

from adjudicator.backends import access, logins, process
from adjudicator.backends.base import Backend, Completion, Request, Usage, brief
from adjudicator.errors import Unavailable
from adjudicator.settings import ModelSettings

_CLEAN = ("--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check", "-s", "read-only")
_FEATURES_OFF = ("hooks", "memories", "shell_tool", "apps", "plugins", "view_image")
_CONFIG = (
    "project_doc_max_bytes=0",
    "web_search=disabled",
    "approval_policy=never",
    "skills.include_instructions=false",
    "agents.enabled=false",
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
)


class _Usage(Struct):
    input_tokens: int  # includes the cached ones
    output_tokens: int  # includes reasoning
    cached_input_tokens: int = 0


class _Detail(Struct):
    type: str = ""
    text: str = ""
    message: str = ""


class _Event(Struct):
    type: str
    item: _Detail | None = None
    error: _Detail | None = None
    usage: _Usage | None = None


class Client(Backend):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._program = access.program(settings, "codex")
        self._url = access.address(settings, "")
        self._login = logins.of_codex()

    @staticmethod
    def is_free(settings: ModelSettings) -> bool:
        """A subscription is not billed by the token, but a key is."""
        return not settings.base_url and not os.environ.get("CODEX_API_KEY")

    def complete(self, request: Request) -> Completion:
        with tempfile.TemporaryDirectory(prefix="observerd-") as name:
            folder, seconds = Path(name), self.settings.timeout_seconds
            (folder / "schema.json").write_text(json.dumps(request.schema))
            (folder / "system.md").write_text(request.system, encoding="utf-8")
            done = process.run(
                self._command(folder), prompt=request.prompt, folder=folder, env={}, seconds=seconds
            )
        events = process.json_lines(done.stdout, _Event)
        used = next((event.usage for event in events if event.type == "turn.completed"), None)
        if done.returncode or used is None:
            said = next((event.error.message for event in events if event.error), done.stderr)
            raise Unavailable(
                f"`codex` failed: {brief(said) or f'exit code {done.returncode}'}. The work stays pending.",
                hint="Check that `codex exec hello` works, and that Codex is up to date.",
            )
        answers = [event.item.text for event in events if event.item and event.item.type == "agent_message"]
        fresh = max(0, used.input_tokens - used.cached_input_tokens)
        return Completion(
            "".join(answers[-1:]), Usage(fresh, 0, used.cached_input_tokens, used.output_tokens)
        )

    def _command(self, folder: Path) -> list[str]:
        config = [
            *_CONFIG,
            *self._login,
            f"model_instructions_file={json.dumps(str(folder / 'system.md'), ensure_ascii=False)}",
        ]
        if self.settings.effort:
            config.append(f"model_reasoning_effort={self.settings.effort}")
        if self._url:  # the user's own config.toml, which could name a provider, is not read
            provider = (
                f'{{name="observerd",base_url={json.dumps(self._url)},env_key="OPENAI_API_KEY",'
                'wire_api="responses",request_max_retries=0,stream_max_retries=0}'
            )
            config += ["model_provider=observerd", f"model_providers.observerd={provider}"]
        return [
            *(self._program, "exec", *_CLEAN, "--json", "--output-schema", str(folder / "schema.json")),
            *((f"--model={self.settings.name}",) if self.settings.name else ()),
            *(word for setting in config for word in ("-c", setting)),
            *(word for feature in _FEATURES_OFF for word in ("--disable", feature)),
            "-",
        ]
