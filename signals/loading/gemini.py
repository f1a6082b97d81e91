"""What Gemini CLI loads."""

import os
import re
from pathlib import Path

from signals.homes import gemini_home
from signals.loading.listing import list_files, skills_in
from signals.loading.records import Cut, Kind
from signals.loading.tracer import Tracer, real, setting, strings
from signals.notes.imports import imports_of

MAX_HOPS = 5


class Gemini:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.home = gemini_home()
        self.folders = tracer.from_git_root()
        layers = [self.home, *([tracer.folder / ".gemini"] if self._trusted() else [])]
        settings = [tracer.settings(folder / "settings.json") for folder in layers]
        chosen = [setting(layer, "context", "fileName") for layer in settings]
        self.names = tuple(dict.fromkeys([*(strings(chosen[-1]) or strings(chosen[0])), "GEMINI.md"]))

    def start(self) -> None:
        for name in self.names:
            self._load(self.home / name, "user", self.home)
        memory = memory_file(self.tracer)
        self._load(memory, "memory", memory.parent)
        for folder in self.folders:
            for name in self.names:
                self._load(folder / name, "project", self.folders[0])

    def skills(self) -> None:
        """Those of the start folder, and of no folder above it."""
        tops = (self.tracer.folder, self.home.parent)
        homes = [top / name for top in tops for name in (".agents", ".gemini")]
        list_files(self.tracer, "skill", skills_in(home / "skills" for home in homes))
        list_files(self.tracer, "subagent", sorted(self.home.glob("agents/*.md")))
        for path in sorted(self.tracer.folder.glob(".gemini/agents/*.md")):
            self.tracer.defer(path, "once you have approved this subagent in Gemini CLI")

    def below(self, folder: Path) -> None:
        when = f"once a tool touches {folder.relative_to(self.tracer.folder)}/"
        for path in filter(os.path.isfile, (folder / name for name in self.names)):
            self.tracer.defer(path, when)

    def why_not(self, path: Path) -> str | None:
        if path.name in ("AGENTS.md", "CLAUDE.md") and path.name not in self.names:
            return "the setting context.fileName does not name it"
        return None

    def _load(self, path: Path, kind: Kind, root: Path, chain: tuple[Path, ...] = ()) -> None:
        if (text := self.tracer.read(path)) is None or self.tracer.was_sent(path):
            return
        self.tracer.send(path, kind, Cut(text), chain[-1] if chain else None)
        # Unlike Claude Code, it follows an import that stands in a comment.
        for target in filter(os.path.isfile, imports_of(path, text.replace("<!--", "x "))):
            if len(chain) >= MAX_HOPS:
                self.tracer.skip(target, f"imports are followed for {MAX_HOPS} hops only")
            elif real(target).is_relative_to(root):
                self._load(target, "import", root, (*chain, path))
            else:
                self.tracer.skip(target, "it is imported from outside the project")

    def _trusted(self) -> bool:
        levels = self.tracer.settings(self.home / "trustedFolders.json")
        upwards = (setting(levels, str(folder)) for folder in reversed(self.tracer.all_folders))
        return next(filter(None, upwards), None) in ("TRUST_FOLDER", "TRUST_PARENT")


def memory_file(tracer: Tracer) -> Path:
    """The private note for sessions that start in the tracer's folder, existing or not."""
    index = gemini_home() / "tmp" / _project_name(tracer) / "memory" / "MEMORY.md"
    older = index.with_name("GEMINI.md")  # loaded only while there is no index
    return next((file for file in (index, older) if tracer.read(file) is not None), index)


def _project_name(tracer: Tracer) -> str:
    """The folder under `tmp`: the one on record, or else the one that a first run would take."""
    taken = setting(tracer.settings(gemini_home() / "projects.json"), "projects")
    if isinstance(name := setting(taken, str(tracer.folder)), str):
        return name
    name = re.sub("[^a-z0-9]+", "-", tracer.folder.name.lower()).strip("-") or "project"
    return f"{name}-new" if isinstance(taken, dict) and name in taken.values() else name
