"""Has the installed observer read one project's sample, from an empty store."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from tools.installed import ToolError, model_environment, run, throwaway_home
from tools.lessons.conversations import Conversation, lay_out
from tools.lessons.readable import Json


def observe(clones: Path, conversations: Sequence[Conversation], url: str | None) -> tuple[Json, list[Json]]:
    """The report of `observe`, and the live findings. With no `url` of a model, only the rules read."""
    with throwaway_home() as home:
        lay_out(clones, conversations, home)
        model = ["--backend", "anthropic", "--backfill", "--yes"] if url else []
        # An answerer behind the relay may take far longer than a model.
        _command(home, ["config", "set", "model.timeout_seconds", "3600"])
        report = json.loads(_command(home, ["observe", *model, "--format", "json"], url))
        found = json.loads(_command(home, ["findings", "--format", "json"]))["findings"]
    return report, [_to_grade(finding, conversations[0].project) for finding in found]


def _command(home: Path, arguments: list[str], url: str | None = None) -> str:
    done = run(arguments, home, extra_env=model_environment(url) if url else None, timeout=None)
    if done.returncode:
        raise ToolError(f"observerd {arguments[0]} failed: {done.stderr}")
    return done.stdout


def _to_grade(finding: Json, project: str) -> Json:
    """No quotation is kept: the session and line lead to it."""
    return {
        "id": finding["id"],
        "project": project,
        "text": re.sub(r"/\S*observerd-home-\w+", "~", finding["text"]),
        "session": Path(finding["transcript"]).stem,
        "line": finding["line"],
    }
