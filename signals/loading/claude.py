"""What Claude Code loads."""

import os
from pathlib import Path

from signals.git.locate import checkout_of, project_of
from signals.homes import claude_home
from signals.loading.caps import cut_index
from signals.loading.listing import list_files, skills_in
from signals.loading.records import Cut, Kind
from signals.loading.tracer import Tracer, files_under, real, setting, strings
from signals.loading.visible import joined, visible_lines
from signals.notes import front_matter
from signals.notes.imports import MAX_HOPS, imports_of
from signals.notes.index import INDEX
from signals.notes.memory import claude_settings, memory_dir

_REBUILT_WIDTH = 150
_OWN = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACK = ("AGENTS.md", ".claude/AGENTS.md")
_NOT_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".mp4", ".wasm"}


class Claude:
    names: tuple[str, ...] = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")

    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.home = claude_home()
        layers = claude_settings(tracer.folder)
        self.excludes = [glob for layer in layers for glob in strings(layer.get("claudeMdExcludes"))]
        self.folders = tracer.all_folders
        self.main = Path(project_of(tracer.folder).root)
        self.checkout = checkout_of(tracer.folder) or self.main
        self.has_own = False
        # Only the user's settings can choose this.
        options = setting(layers[0], "pluginConfigs", "agents-md@builtin", "options")
        self.choice = setting(options, "instructionFiles")

    def start(self) -> None:
        self._load(self.home / "CLAUDE.md", "user", trusted=True)
        self._rules(self.home / "rules", trusted=True)
        own = (folder / name for folder in self.folders for name in _OWN if self._counts(folder, name))
        self.has_own = any(self._has_content(path) for path in own)
        for folder in self.folders:
            self._folder(folder)
        self._memory()

    def skills(self) -> None:
        homes = [self.home, *(folder / ".claude" for folder in reversed(self.tracer.from_git_root()))]
        list_files(self.tracer, "skill", skills_in(home / "skills" for home in homes))
        list_files(self.tracer, "command", _markdown_in(homes, "commands"))
        list_files(self.tracer, "subagent", _markdown_in([*homes[1:], self.home], "agents"))

    def below(self, folder: Path) -> None:
        """A folder under the start: its notes wait until a file there is read."""
        when = f"once a file in {folder.relative_to(self.tracer.folder)}/ is read"
        own = [folder / name for name in _OWN if self._has_content(folder / name)]
        others = [folder / name for name in _FALLBACK if self._reads_agents_md(bool(own))]
        for path in (*own, *others, *files_under(folder / ".claude" / "rules")):
            if path.suffix == ".md" and os.path.isfile(path) and not self._excluded(path):
                self.tracer.defer(path, when)

    def why_not(self, path: Path) -> str | None:
        if self._excluded(path):
            return "claudeMdExcludes matches it"
        if path.name == "AGENTS.md" and path.parent != self.home:
            if self.choice == "claude-md":
                return "the setting instructionFiles leaves it out"
            return "AGENTS.md is read only where no CLAUDE.md or CLAUDE.local.md has content"
        return None

    def _reads_agents_md(self, has_own_below: bool = False) -> bool:
        if self.choice in ("claude-md", "claude-md-and-agents-md"):
            return bool(self.choice == "claude-md-and-agents-md")
        return not (self.has_own or has_own_below)

    def _counts(self, folder: Path, name: str) -> bool:
        """A worktree inside its main checkout has its own copy of the files that git tracks."""
        outer = folder.is_relative_to(self.main) and not folder.is_relative_to(self.checkout)
        return name == "CLAUDE.local.md" or not outer

    def _has_content(self, path: Path) -> bool:
        if self.tracer.was_sent(path) and real(path) == real(self.home / "CLAUDE.md"):
            return False  # the user's own file, met again because the project lies in the home folder
        return not self._excluded(path) and bool(visible_lines(self.tracer.read(path) or ""))

    def _folder(self, folder: Path) -> None:
        tracked = self._counts(folder, "CLAUDE.md")
        if tracked:
            self._load(folder / "CLAUDE.md", "project")
            self._load(folder / ".claude" / "CLAUDE.md", "project")
            self._rules(folder / ".claude" / "rules", trusted=False)
        self._load(folder / "CLAUDE.local.md", "local")
        if tracked and self._reads_agents_md():
            for name in _FALLBACK:
                self._load(folder / name, "project")

    def _rules(self, folder: Path, *, trusted: bool) -> None:
        for path in files_under(folder):
            inside = real(path).is_relative_to(real(folder.parent.parent))
            if path.suffix != ".md":
                self.tracer.skip(path, "a rule's name must end in .md")
            elif not (trusted or inside or self._may_import(path)):
                self.tracer.skip(path, "it links outside the project, which you have not approved")
            else:
                self._load(path, "rule", trusted=trusted)

    def _load(self, path: Path, kind: Kind, *, trusted: bool = False, chain: tuple[Path, ...] = ()) -> None:
        if (text := self.tracer.read(path)) is None or self.tracer.was_sent(path):
            return
        if self._excluded(path):
            self.tracer.skip(path, "claudeMdExcludes matches it")
            return
        if kind == "rule" and (globs := _scope(text)):
            self.tracer.defer(path, f"once a file that matches {', '.join(globs)} is read")
        else:
            sent = Cut(joined(visible_lines(text)).strip())
            self.tracer.send(path, kind, sent, chain[-1] if chain else None)
        # Even a rule that waits for its paths has its imports loaded at the start.
        for target in filter(os.path.isfile, imports_of(path, text)):
            if len(chain) >= MAX_HOPS:
                self.tracer.skip(target, f"imports are followed for {MAX_HOPS} hops only")
            elif target.suffix.lower() in _NOT_TEXT:
                self.tracer.skip(target, "only text files are imported")
            elif trusted or self._may_import(target):
                self._load(target, "import", trusted=trusted, chain=(*chain, path))
            else:
                why = "it is imported from outside the start folder, which you have not approved"
                self.tracer.skip(target, why)

    def _may_import(self, path: Path) -> bool:
        if real(path).is_relative_to(self.tracer.folder):
            return True
        beside = self.home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        state = self.tracer.settings(beside / ".claude.json")
        return setting(state, "projects", str(self.main), "hasClaudeMdExternalIncludesApproved") is True

    def _excluded(self, path: Path) -> bool:
        if not self.excludes:
            return False
        from pathspec import GitIgnoreSpec

        # They are matched against the absolute path, so a bare file name matches nothing.
        globs = [glob for glob in self.excludes if glob.startswith(("/", "**"))]
        try:
            spec = GitIgnoreSpec.from_lines(globs)
        except ValueError:
            return str(path) in globs
        return str(path) in globs or spec.match_file(path) or spec.match_file(real(path))

    def _memory(self) -> None:
        if (folder := memory_dir(self.tracer.folder)) is None:
            return
        topics = sorted(path for path in files_under(folder) if path.suffix == ".md" and path.name != INDEX)
        index = self.tracer.read(folder / INDEX)
        if index is None and not os.path.isfile(folder / INDEX):
            index = "".join(self._rebuilt_line(path.relative_to(folder), path) for path in topics) or None
        if index is not None:
            self.tracer.send(folder / INDEX, "memory", cut_index(index))
        for path in topics:
            self.tracer.defer(path, "when the agent opens it")

    def _rebuilt_line(self, name: Path, path: Path) -> str:
        """A topic's line in the index that the agent writes for itself when there is none."""
        if any(part.startswith(".") for part in name.parts) or (text := self.tracer.read(path)) is None:
            return ""
        description = front_matter.parse(text).fields.get("description")
        hook = f" — {' '.join(description.split())}" if isinstance(description, str) else ""
        return f"- [{name.stem}]({name}){hook}"[:_REBUILT_WIDTH] + "\n"


def _scope(rule: str) -> list[str]:
    """The globs that a rule waits for; none if it loads at the start."""
    front = front_matter.parse_as_agents_do(rule)
    globs = [] if front.error else [glob for glob in strings(front.fields.get("paths")) if glob.strip()]
    return [] if set(globs) <= {"**", "**/**"} else globs


def _markdown_in(homes: list[Path], name: str) -> list[Path]:
    return [path for home in homes for path in sorted(files_under(home / name)) if path.suffix == ".md"]
