"""The skill with which the user's own agent drafts rewrites. Only the user can invoke it."""

import json
from pathlib import Path

from observerd.base.program import typed_command

_DESCRIPTION = "Draft rewrites of this project's stale agent notes, for the user to approve."
_FRONT_MATTER = f"name: observerd\ndescription: {_DESCRIPTION}\n"


def for_claude() -> dict[str, str]:
    return {
        "skills/observerd/SKILL.md": f"---\n{_FRONT_MATTER}disable-model-invocation: true\n---\n\n{_steps()}"
    }


def for_codex() -> dict[str, str]:
    return {
        "skills/observerd/SKILL.md": f"---\n{_FRONT_MATTER}---\n\n{_steps()}",
        "skills/observerd/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    }


def for_gemini() -> dict[str, str]:
    """A command, since Gemini CLI lets the model choose among its skills."""
    prompt = json.dumps(_steps(), ensure_ascii=False)  # such a JSON string is a TOML string too
    return {"commands/observerd.toml": f'description = "{_DESCRIPTION}"\nprompt = {prompt}\n'}


def _steps() -> str:
    template = Path(__file__).with_name("skill.md").read_text(encoding="utf-8")
    return template.replace("OBSERVERD", typed_command())
