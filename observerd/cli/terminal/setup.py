"""The dialogue of `observerd setup`. A step that fails is named, and the others go on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from adjudicator import sweep
from adjudicator.settings import BackendName
from observerd.auditing.project import audit_project
from observerd.auditing.reports.text import print_report
from observerd.auditing.request import Request, audit_projects
from observerd.base import config, config_edits, identity
from observerd.base.config import Config
from observerd.base.display import cost_of, plural, short_path
from observerd.base.failures import explain
from observerd.base.model_test import try_model
from observerd.base.opening import open_store
from observerd.base.output import complain, say, warn
from observerd.base.own_backends import own_backends, suggested_backend
from observerd.daemon.heartbeat import last_beat
from observerd.daemon.service import installing
from observerd.integrations import hook_settings, receipt, skill_files, undo
from observerd.integrations.agents import AGENTS, Agent
from observerd.integrations.recent_projects import recent_projects
from observerd.integrations.waiting import waiting_line
from signals.git.locate import current_checkout, project_of
from store.errors import UserError

LISTED_PROJECTS = 5


class Setup:
    def __init__(self, *, yes: bool) -> None:
        self.failed = False
        self._yes = yes
        self._unanswered = False
        self._receipt = receipt.load()

    def run(self, backend: BackendName | None, *, with_service: bool) -> None:
        settings, checkout = config.load(), current_checkout()
        agents = [agent for agent in AGENTS if agent.is_present()]
        roots = list(recent_projects(settings.projects))
        _show_found(agents, roots)
        here = project_of(checkout).root if checkout else None
        if here and settings.projects.covers(here):
            with self._step("This project"):
                _audit(settings)
        else:
            here = None
        if with_service:
            with self._step("The service"):
                self._offer_service()
        with self._step("A model"):
            others = [] if self._yes else [root for root in roots if root != here][:LISTED_PROJECTS]
            self._offer_model(backend, [here, *others] if here else others)
        for agent in agents:
            with self._step(f"{agent.title}: the notice"):
                self._offer_notice(agent)
            with self._step(f"{agent.title}: the skill"):
                self._offer_skill(agent)
        say()
        if self._unanswered:
            self._fail(
                UserError("Some questions got no answer.", hint="Run this in a terminal, or pass --yes.")
            )
        say("`observerd setup --undo` takes out what was added.")
        if waiting_line(checkout):
            say("Next: ", ("observerd fix", "bold"), " for the known edits, `observerd review` for the rest.")

    def undo(self) -> None:
        steps = list(undo.steps(self._receipt))
        for what, take_out in steps:
            with self._step():
                take_out()
                say(f"Removed {what}.")
        if steps:
            undo.remove_empty_folders(self._receipt)
            self._receipt.save()
        say(
            "Your notes, the store and the archive are as they were." if steps else "Setup has added nothing."
        )

    def _offer_service(self) -> None:
        manager = installing.manager_named(None)
        file, definition = manager.file(), installing.definition(manager)
        if last_beat() and file.exists() and file.read_text() == definition:
            say("It is installed and running.")
            return
        say("It checks notes after each commit and reads your agents' transcripts, on this machine.")
        _show(file, definition)
        if self._agrees("Install and start it?"):
            self._receipt.service |= not file.exists()
            self._receipt.make_folder_for(file)
            self._receipt.save()
            installing.install(manager, start=True)
            say("Started.")

    def _offer_model(self, named: BackendName | None, roots: list[str]) -> None:
        settings = config.load()
        current = settings.model.backend
        if current != "none" and (named == "none" or (self._yes and not named)):
            say(f"The model stays {current}. `observerd config allow` lets it see a project.")
            return
        if settings.projects.allowed:
            allowed = ", ".join(map(short_path, settings.projects.allowed))
            say(f"Whichever model is chosen sees the projects that you have allowed already: {allowed}.")
        backend = named or self._choose_backend(settings)
        if backend in (None, "none"):
            command = f"observerd setup --backend {suggested_backend(settings.model)}"
            say(f"None chosen. The rules need none; `{command}` adds one.")
            return
        chosen = replace(settings, model=settings.model.using(backend, None))
        if backend != current:
            if replace(chosen.model, backend=current) != settings.model:
                message = f"Your settings are for {current}, and were left as they are."
                raise UserError(
                    message, hint="Change model.backend and its key or address with `observerd config`."
                )
            if named and not self._agrees(f"Use {backend}, and make one small test call?"):
                return
            _test_call(chosen)
            if not self._receipt.backend:
                self._receipt.backend_before = current
            self._receipt.backend = backend
            self._receipt.save()
            config_edits.change("model.backend", backend)
        caps = f"{chosen.model.daily_calls} calls or ${chosen.model.daily_usd:.2f}"
        say(f"The model is {backend}. The daemon stops each day at {caps} in all.")
        say("It is shown the notes, code and new transcript turns of the projects that you allow.")
        for root in roots:
            with self._step():
                self._offer_consent(chosen, root)

    def _choose_backend(self, settings: Config) -> BackendName | None:
        if self._yes:
            return None
        if settings.model.backend != "none":
            return settings.model.backend
        say("A model also checks behaviour, drafts rewrites and finds lessons. It costs money or quota.")
        for name, reason in own_backends(settings.model).items():
            if self._agrees(f"Use {name} ({reason}), and make one small test call?", default=False):
                return name
        return None

    def _offer_consent(self, settings: Config, root: str) -> None:
        if settings.projects.allows(root):
            say(f"{short_path(root)} is allowed.")
            return
        with open_store() as db:
            audited = audit_project(db, identity.project_of(db, Path(root)), settings)
            estimate = sweep.plan(db, audited.claim_sets, settings.model).estimate
        say(f"The first sweep of {short_path(root)} takes at most {cost_of(estimate)}.")
        if self._agrees("Allow it?", default=False):
            self._receipt.allowed.append(root)
            self._receipt.save()
            config_edits.allow(root)

    def _offer_notice(self, agent: Agent) -> None:
        planned = hook_settings.plan(agent, self._receipt)
        if planned is None:
            say("It is set up.")
            return
        say("When a session starts, one line tells you, and not the model, what waits for review.")
        say("The second hook does nothing unless you turn agents.end_of_turn_check on.")
        _show(planned.file, "\n".join(planned.entries), verb="Adds to the hooks in")
        if self._agrees("Add it?"):
            hook_settings.register(planned, self._receipt)
            say(f"Added. {agent.hook_advice}".strip())

    def _offer_skill(self, agent: Agent) -> None:
        planned = skill_files.plan(agent, self._receipt)
        if not planned:
            say("It is set up.")
            return
        say(f"When you type {agent.skill_call}, the agent drafts rewrites for you to approve.")
        for file, text in planned.items():
            _show(file, text, most=6)
        if self._agrees("Add it?"):
            skill_files.write(planned, self._receipt)
            say("Added.")

    def _agrees(self, question: str, *, default: bool = True) -> bool:
        if self._yes:
            return True
        while not self._unanswered:
            print(f"{question} [{'Y/n' if default else 'y/N'}] ", end="", flush=True)
            line = sys.stdin.readline()
            if not sys.stdin.isatty():
                print()
            self._unanswered = not line
            answer = line.strip().lower() or ("y" if default else "n")
            if line and answer in ("y", "yes", "n", "no"):
                return answer.startswith("y")
        return False

    @contextmanager
    def _step(self, title: str = "") -> Iterator[None]:
        if title:
            say()
            say((title, "bold"))
        try:
            yield
        except (UserError, OSError) as error:
            self._fail(explain(error))

    def _fail(self, error: UserError) -> None:
        self.failed = True
        sys.stdout.flush()
        complain("error", error.message, error.hint)


def _show_found(agents: list[Agent], roots: list[str]) -> None:
    titles = ", ".join(agent.title for agent in agents)
    say(("Agents    ", "bold"), titles or "none of Claude Code, Codex and Gemini CLI was found")
    if roots:
        more = len(roots) - LISTED_PROJECTS
        listed = ", ".join(map(short_path, roots[:LISTED_PROJECTS]))
        say(("Projects  ", "bold"), listed, f" and {plural(more, 'other')}" if more > 0 else "")


def _audit(settings: Config) -> None:
    with open_store() as db:
        report = audit_projects(db, settings, Request(backend="none"))
    warn(report.problems)
    print_report(report, complete=False)


def _test_call(settings: Config) -> None:
    with open_store() as db:
        tested = try_model(db, settings)
    if tested.problem:
        raise UserError(f"{tested.problem.message} It was not chosen.", hint=tested.problem.hint)
    say(f"{tested.model} answered in {tested.seconds:.1f} s.")
    warn(tested.warnings)


def _show(file: Path, text: str, *, verb: str = "Writes", most: int = 60) -> None:
    say(f"{verb} {short_path(file)}:")
    lines = text.splitlines()
    for line in lines[:most]:
        say((f"  | {line}", "dim"))
    if len(lines) > most:
        say((f"  | ... and {plural(len(lines) - most, 'more line')}", "dim"))
