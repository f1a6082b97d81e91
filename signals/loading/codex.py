"""What Codex loads."""

import os
from pathlib import Path

from signals.homes import codex_home
from signals.loading.caps import CODEX_BYTES, cut_codex
from signals.loading.listing import SKILL, list_files
from signals.loading.records import Cut
from signals.loading.tracer import Tracer, files_under, setting, strings

_NAMES = ("AGENTS.override.md", "AGENTS.md")


class Codex:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.home = codex_home()
        self.layers = [tracer.settings(self.home / "config.toml")]
        self.markers = setting(self.layers[0], "project_root_markers")
        self.folders = tracer.from_git_root() if self.markers is None else tracer.down_from(self._root())
        trust = (setting(self.layers[0], "projects", str(folder), "trust_level") for folder in self.folders)
        if "trusted" in trust:
            self.layers += [tracer.settings(folder / ".codex" / "config.toml") for folder in self.folders]
        self.names: tuple[str, ...] = (*_NAMES, *strings(self._setting("project_doc_fallback_filenames")))

    def start(self) -> None:
        if self._setting("features", "memories") is True:
            summary = self.home / "memories" / "memory_summary.md"
            if text := self.tracer.read(summary):
                self.tracer.send(summary, "memory", Cut(text))
        for name in _NAMES:  # here, unlike in a project, an empty override gives way
            if (text := self.tracer.read(self.home / name)) and text.strip():
                self.tracer.send(self.home / name, "user", Cut(text))
                break
        chosen = self._setting("project_doc_max_bytes")
        limit = chosen if isinstance(chosen, int) else CODEX_BYTES
        used = 0
        for path in filter(None, map(self._first_in, self.folders)):
            text = self.tracer.read(path) or ""
            if not limit:
                self.tracer.skip(path, "project_doc_max_bytes is 0")
                continue
            self.tracer.send(path, "project", cut_codex(text, used, limit))
            used += len(text.encode()) if text.strip() else 0

    def skills(self) -> None:
        homes = [folder / name for folder in self.folders for name in (".codex", ".agents")]
        folders = [home / "skills" for home in (*homes, self.home, Path.home() / ".agents")]
        files = [
            path
            for folder in folders
            for path in sorted(files_under(folder))
            if path.name.lower() == SKILL.lower() and "/." not in f"/{path.relative_to(folder)}"
        ]
        list_files(self.tracer, "skill", files, self._waits)

    def below(self, folder: Path) -> None:
        if path := self._first_in(folder):
            self.tracer.skip(path, "it is below the start folder; Codex sends it only when started there")

    def why_not(self, path: Path) -> str | None:
        first = self._first_in(path.parent)
        if path.name in self.names and first and first != path:
            return f"{first.name} in the same folder replaces it"
        if path.name == "CLAUDE.md" and path.name not in self.names:
            return "project_doc_fallback_filenames does not name it"
        if path.name in self.names and self.markers is not None and path.parent in self.folders[0].parents:
            return "it is above the folder that project_root_markers makes the root"
        return None

    def _root(self) -> Path:
        start, markers = self.tracer.folder, strings(self.markers)
        upwards = (start, *start.parents)
        return next((top for top in upwards if any(os.path.exists(top / name) for name in markers)), start)

    def _waits(self, skill: Path) -> str | None:
        settings = self.tracer.settings(skill.parent / "agents" / "openai.yaml")
        is_manual = setting(settings, "policy", "allow_implicit_invocation") is False
        return "when you name the skill" if is_manual else None

    def _first_in(self, folder: Path) -> Path | None:
        paths = (folder / name for name in self.names)
        return next((path for path in paths if self.tracer.read(path) is not None), None)

    def _setting(self, *keys: str) -> object:
        values = (setting(layer, *keys) for layer in reversed(self.layers))
        return next((value for value in values if value is not None), None)
