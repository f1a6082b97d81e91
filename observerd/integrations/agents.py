"""The coding agents that `setup` knows, and where each takes its hooks and skills from."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from observerd.integrations import skill
from signals.homes import claude_home, codex_home, gemini_home


@dataclass(frozen=True, kw_only=True)
class Agent:
    program: str
    title: str
    home: Callable[[], Path]
    hooks_file: str  # in its home
    end_of_turn: str  # the name of that hook event
    skill_files: Callable[[], dict[str, str]]  # texts, by their path in its home
    skill_call: str  # what the user types
    hook_advice: str = ""

    def is_present(self) -> bool:
        return self.home().is_dir() or shutil.which(self.program) is not None


AGENTS = (
    Agent(
        program="claude",
        title="Claude Code",
        home=claude_home,
        hooks_file="settings.json",
        end_of_turn="Stop",
        skill_files=skill.for_claude,
        skill_call="/observerd",
    ),
    Agent(
        program="codex",
        title="Codex",
        home=codex_home,
        hooks_file="hooks.json",
        end_of_turn="Stop",
        skill_files=skill.for_codex,
        skill_call="$observerd",
        hook_advice="Codex runs a hook only once you trust it: type /hooks in Codex, and review it there.",
    ),
    Agent(
        program="gemini",
        title="Gemini CLI",
        home=gemini_home,
        hooks_file="settings.json",
        end_of_turn="AfterAgent",
        skill_files=skill.for_gemini,
        skill_call="/observerd",
    ),
)
