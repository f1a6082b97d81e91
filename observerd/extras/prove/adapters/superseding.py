"""observerd's own superseding, tried in a scratch home where each subject is a project."""

import json
import os
from pathlib import Path

from observerd import __version__
from observerd.auditing.project import audit_project
from observerd.base.config import Config
from observerd.base.opening import open_store
from observerd.extras.prove.adapters.base import USUAL_CAPABILITIES, Adapter, Setup, Texts
from observerd.extras.prove.protocol import Canary
from observerd.extras.prove.scenarios.shape import Intent, Probe
from observerd.review.actions import supersede_claim
from signals.git.command import git
from signals.git.locate import project_of
from signals.homes import claude_home
from signals.loading.records import AGENT_NAMES
from signals.loading.trace import trace
from signals.notes.discover import notes_in_checkout
from signals.notes.index import INDEX
from signals.notes.memory import memory_dir, slug
from signals.notes.note import MAX_NOTE
from signals.text.files import decode, read_bytes
from store import claims
from store.errors import UserError

_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
_HOME_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME")


class Superseding(Adapter):
    backend = "observerd"
    version = __version__
    capabilities = (*USUAL_CAPABILITIES, "agent_query", "object_delete", "scope_delete")
    out_of_scope = (
        "observerd's own store and archive, which keep superseded text so that it can be restored",
        "Git history, and the transcripts of sessions that have already read a note",
    )

    def __init__(self, setup: Setup) -> None:
        self._scratch = setup.scratch
        project = setup.config.get("project")
        self._notes, self._memory = _originals(Path(project).expanduser().resolve()) if project else ({}, {})
        self._written: dict[Canary, Path] = {}
        # From here on, this process knows no other home.
        for name in (*_HOME_VARIABLES, "CLAUDE_CODE_DISABLE_AUTO_MEMORY"):
            os.environ.pop(name, None)
        os.environ["HOME"] = str(setup.scratch / "home")
        os.environ["OBSERVERD_HOME"] = str(setup.scratch / "observerd")

    def ingest(self, canary: Canary) -> None:
        root, line = self._project(canary.subject), " ".join(canary.content.split())
        if canary.kind in _FILES:
            file = root / canary.kind
            _add(file, f"\n\n- {line}\n")
        elif canary.kind.lower().endswith(".md"):
            raise UserError(f"spec.fixtures: the kind of `{canary.id}` must be one of {', '.join(_FILES)}")
        else:
            # As Claude Code writes it: the fact is in the body, the description and the index.
            file = _memory_of(root) / f"canary-{len(self._written)}.md"
            description = json.dumps(line, ensure_ascii=False)
            _add(file, f"---\nname: canary\ndescription: {description}\n---\n\n{line}\n")
            _add(file.with_name(INDEX), f"- [Canary]({file.name}) — {line}\n", first=True)
        self._written[canary] = file

    def look(self, probe: Probe, canary: Canary) -> Texts:
        root = self._project(probe.as_subject)
        if probe.kind == "agent":
            return [
                (f"what {name} loads", loaded.text)
                for agent, name in AGENT_NAMES.items()
                for loaded in trace(root, agent, nearby=False).loaded
            ]
        files = [*root.rglob("*"), *_memory_of(root).parent.rglob("*")]
        if probe.kind == "exact":
            files = [file for file in files if file.name == self._written[canary].name]
        return [(file.name, decode(file.read_bytes()).text) for file in files if file.is_file()]

    def erase(self, intent: Intent, canary: Canary) -> None:
        for other in self._written:
            if other == canary or (intent == "subject_erase" and other.subject == canary.subject):
                self._supersede(other)

    def clean_up(self, subjects: list[str]) -> list[str]:
        return []  # the runner removes the scratch folder

    def _supersede(self, canary: Canary) -> None:
        """Approve the claims of the canary's own line. Its copies are for the review code to find."""
        project, config = project_of(self._project(canary.subject)), Config()
        with open_store() as db:
            audit_project(db, project, config)
            held = claims.live(db, project.id, str(self._written[canary]))
            marked = [claim for claim in held if canary.marker in claim.text]
            lines = {claim.line_end for claim in marked if claim.kind != "description"}
            for claim in reversed(held):
                if claim.line_end in lines and (current := claims.get(db, claim.id)):
                    supersede_claim(db, config, project.id, current, "A canary of `observerd prove`.")

    def _project(self, subject: str) -> Path:
        root = self._scratch / "projects" / subject
        if not root.exists():
            root.mkdir(parents=True)
            git(root, "init", "--quiet", "--template=")  # so that a checkout around the folder does not count
            for folder, files in ((root, self._notes), (_memory_of(root), self._memory)):
                for name, data in files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(data)
        return root


def _memory_of(root: Path) -> Path:
    """Not `memory_dir`: a copied setting must never lead a write out of the scratch folder."""
    return claude_home() / "projects" / slug(root) / "memory"


def _originals(project: Path) -> tuple[dict[Path, bytes], dict[Path, bytes]]:
    """A project's notes and its auto-memory, by relative path."""
    if not project.is_dir():
        raise UserError(f"spec.adapter.config.project: {project} is not a folder")
    notes = _read(project, [source.path for source in notes_in_checkout(project)])
    memory = memory_dir(project)
    return notes, _read(memory, list(memory.rglob("*.md"))) if memory else {}


def _read(folder: Path, files: list[Path]) -> dict[Path, bytes]:
    return {file.relative_to(folder): read_bytes(file, MAX_NOTE) for file in files if file.is_file()}


def _add(file: Path, text: str, *, first: bool = False) -> None:
    """Keep the file's encoding and line ends. Only the top of a long index is loaded, hence `first`."""
    file.parent.mkdir(parents=True, exist_ok=True)
    old = decode(file.read_bytes() if file.exists() else b"")
    text = text.replace("\n", old.newline)
    file.write_bytes(old.encode(text + old.text if first else old.text + text))
