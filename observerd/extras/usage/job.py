"""One run of a `usage` command: its projects, their notes, and a window for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adjudicator.model import Model
from observerd.auditing.survey import survey
from observerd.auditing.targets import targets
from observerd.base.config import Config
from observerd.base.consent import refusal
from observerd.base.files import existing_folder
from observerd.base.output import say, say_json, warn
from observerd.base.own_backends import suggested_backend
from observerd.extras.usage import breaches, compactions, notes, sources, text
from observerd.extras.usage.inferring import LoadModel
from observerd.extras.usage.rules import Rulebook, RuleUse
from observerd.extras.usage.sources import Conversation, Window
from observerd.observer.ingest import ingest
from signals.notes.note import Note
from store.db import Store
from store.records import Problem, Project


@dataclass
class Job:
    db: Store
    config: Config
    path: Path | None
    requests: Path | None = None
    problems: list[Problem] = field(default_factory=list)
    incomplete: bool = False
    windows: dict[str, Window] = field(default_factory=dict)  # by project root

    def notes(self) -> dict[str, list[notes.NoteUse]]:
        found = {}
        for project, window in self._projects():
            own = self._notes_of(project)
            talks = map(LoadModel(project, own).completed, self._conversations(project, window))
            found[project.root] = notes.uses(own, talks, window)
        return found

    def compactions(self) -> dict[str, list[compactions.Compacted]]:
        return {
            project.root: compactions.compacted(self._conversations(project, window))
            for project, window in self._projects()
        }

    def rules(self, model: Model | None, turns: int) -> dict[str, list[RuleUse]]:
        found = {}
        asked: list[breaches.Question] = []
        for project, window in self._projects():
            own = self._notes_of(project)
            book = Rulebook(own, self.problems)
            talks = map(LoadModel(project, own).completed, self._conversations(project, window))
            headless = self.config.observer.read_headless
            latest = book.read(talks, window, turns if model else 0, headless=headless)
            asked += breaches.questions(project.id, book.uses, latest)
            found[project.root] = book.uses
        if model and asked:
            refused = refusal(model, self.config, found, breaches.estimate(self.db, asked, model))
            failures = [refused] if refused else breaches.judge(self.db, asked, model)
            self.problems += failures
            self.incomplete = bool(failures)
        return found

    def report(self, key: str, found: Mapping[str, Any], output: str, model: Model | None = None) -> None:
        problems = list(dict.fromkeys(self.problems))
        warn(problems)
        if output == "json":
            projects = [{"root": root, "window": self.windows[root], key: found[root]} for root in found]
            say_json({"projects": projects, "problems": problems} | ({"spend": model.spent} if model else {}))
            return
        for root, items in found.items():
            text.print_window(root, self.windows[root])
            text.PRINTERS[key](items)
            if key == "rules" and items and not any(use.turns_checked for use in items):
                flag = f"--backend {suggested_backend(self.config.model)}"
                say((f"No model read a turn, so whether they were kept is unknown (see {flag}).", "dim"))

    def _projects(self) -> Iterator[tuple[Project, Window]]:
        folder = existing_folder(self.path) if self.path else None
        if not self.requests:
            self.problems += ingest(self.db, self.config).problems
        for project, focus in targets(self.db, self.config, folder, (), None):
            if focus.personal:
                continue
            window = self.windows[project.root] = Window("request" if self.requests else "conversation")
            yield project, window

    def _notes_of(self, project: Project) -> list[Note]:
        found = survey(project, (), self.config.projects, {}, patient=False)
        self.problems += [problem for problem in found.problems if problem.source in found.unreadable]
        return list(found.notes.values())

    def _conversations(self, project: Project, window: Window) -> Iterator[Conversation]:
        if self.requests:
            yield from sources.requests(self.requests, window, self.problems)
        elif self.config.projects.covers(project.root):
            yield from sources.conversations(self.db, project, window, self.problems)
        else:
            message = f"The transcripts of {project.root} were not read: the settings leave it out."
            self.problems.append(Problem(project.root, message, "See projects.include and projects.exclude."))
