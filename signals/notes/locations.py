"""Where each agent keeps the text that it reads."""

import re
from typing import Literal, NamedTuple

# A document is one that a note points to, or a note that the project ships as a template.
Kind = Literal["instructions", "steering", "memory", "skill", "subagent", "command", "document"]
ON_REQUEST: frozenset[Kind] = frozenset({"skill", "subagent", "command", "document"})
MARKDOWN = (".md", ".mdc")


class Location(NamedTuple):
    agent: str
    kind: Kind
    places: str  # with spaces between them; a folder ends in "/", and `*` is part of a folder's name
    suffixes: tuple[str, ...] = MARKDOWN  # of the files in a folder, at any depth


IN_A_PROJECT = (
    Location("Claude Code", "instructions", "CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/AGENTS.md"),
    Location("Claude Code", "instructions", ".claude/rules/"),
    Location("Claude Code", "memory", ".claude/agent-memory/ .claude/agent-memory-local/ .claude/memory/"),
    Location("Claude Code", "skill", ".claude/skills/"),
    Location("Claude Code", "subagent", ".claude/agents/"),
    Location("Claude Code", "command", ".claude/commands/"),
    Location("Codex", "instructions", "AGENTS.md AGENTS.override.md"),
    Location("Codex", "skill", ".agents/skills/ .codex/skills/"),
    Location("Codex", "subagent", ".codex/agents/", (".md", ".toml")),
    Location("Codex", "command", ".codex/prompts/"),
    Location("Gemini CLI", "instructions", "GEMINI.md"),
    Location("Gemini CLI", "skill", ".gemini/skills/"),
    Location("Gemini CLI", "subagent", ".gemini/agents/"),
    Location("Gemini CLI", "command", ".gemini/commands/", (".md", ".toml")),
    Location("Cursor", "instructions", ".cursorrules .cursor/rules/"),
    Location("Cursor", "skill", ".cursor/skills/"),
    Location("Cursor", "subagent", ".cursor/agents/"),
    Location("Cursor", "command", ".cursor/commands/"),
    Location("Copilot", "instructions", ".github/copilot-instructions.md .github/instructions/"),
    Location("Copilot", "skill", ".github/skills/"),
    Location("Copilot", "subagent", ".github/agents/ .github/chatmodes/"),
    Location("Copilot", "command", ".github/prompts/"),
    Location("Antigravity", "instructions", ".agents/rules/ .agent/rules/"),
    Location("Antigravity", "skill", ".agent/skills/"),
    Location("Antigravity", "command", ".agents/workflows/ .agent/workflows/"),
    Location("Devin", "instructions", ".devin/rules/ .windsurf/rules/ .windsurfrules"),
    Location("Devin", "skill", ".devin/skills/ .windsurf/skills/"),
    Location("Devin", "command", ".devin/workflows/ .windsurf/workflows/"),
    Location("Cline", "command", ".clinerules/workflows/"),
    Location("Cline", "instructions", ".clinerules .clinerules/"),
    Location("Cline", "skill", ".cline/skills/"),
    Location("Cline", "memory", "memory-bank/ .memory-bank/ memory_bank/"),
    Location("Kiro", "steering", ".kiro/steering/"),
    Location("Kiro", "skill", ".kiro/skills/"),
    Location("Roo", "instructions", ".roorules .roo/rules/ .roo/rules-*/"),
    Location("Roo", "skill", ".roo/skills/"),
    Location("Roo", "command", ".roo/commands/"),
    Location("Junie", "instructions", ".junie/guidelines.md .junie/AGENTS.md .junie/rules/"),
    Location("Junie", "skill", ".junie/skills/"),
    Location("Qwen", "instructions", "QWEN.md QWEN.local.md .qwen/QWEN.local.md"),
    Location("Qwen", "skill", ".qwen/skills/"),
    Location("Qwen", "subagent", ".qwen/agents/"),
    Location("Qwen", "command", ".qwen/commands/", (".md", ".toml")),
    Location("OpenCode", "instructions", ".opencode/AGENTS.md .opencode/memories/"),
    Location("OpenCode", "skill", ".opencode/skill/ .opencode/skills/"),
    Location("OpenCode", "subagent", ".opencode/agent/ .opencode/agents/"),
    Location("OpenCode", "command", ".opencode/command/ .opencode/commands/"),
    Location("Serena", "memory", ".serena/memories/"),
    Location("Any", "skill", "SKILL.md"),
)
# These start at the agent's own folder: see `signals.homes`.
IN_THE_HOME = (
    Location("Claude Code", "instructions", "CLAUDE.md rules/"),
    Location("Claude Code", "memory", "agent-memory/"),
    Location("Codex", "instructions", "AGENTS.md AGENTS.override.md"),
    Location("Codex", "memory", "memories/memory_summary.md"),
    Location("Gemini CLI", "instructions", "GEMINI.md"),
    Location("Copilot", "instructions", "copilot-instructions.md instructions/"),
    Location("Kiro", "instructions", "steering/"),
    Location("Roo", "instructions", "rules/"),
    Location("Qwen", "instructions", "QWEN.md"),
    Location("OpenCode", "instructions", "AGENTS.md"),
)

PLACES = {place: location for location in IN_A_PROJECT for place in location.places.split()}
_FILES = {place.lower(): location for place, location in PLACES.items() if not place.endswith("/")}
_FOLDERS = {place: location for place, location in PLACES.items() if place.endswith("/")}
_TOPS = frozenset(place.partition("/")[0] for place in PLACES if "/" in place)
_VARIANT = re.compile(r"-[^/]*/$")


def kind_of(path: str) -> Kind | None:
    """What agents take the file at this relative path for. The outermost folder decides."""
    parts = path.lower().split("/")
    for at, part in enumerate(parts[:-1]):
        if part not in _TOPS:
            continue
        inner = f"{part}/{parts[at + 1]}/"
        location = _FOLDERS.get(inner) or _FOLDERS.get(_VARIANT.sub("-*/", inner)) or _FOLDERS.get(f"{part}/")
        if location:
            return location.kind if parts[-1].endswith(location.suffixes) else None
    location = _FILES.get("/".join(parts[-2:])) or _FILES.get(parts[-1])
    return location.kind if location else None


def served_folder(folder: str) -> str:
    """The folder that the notes in this one speak for: `app` for `app/.claude/rules`."""
    parts = folder.split("/")
    return "/".join(parts[: next((at for at, part in enumerate(parts) if part in _TOPS), len(parts))])
