"""Letta: each subject is an agent, each canary an archival passage or (`kind: block`) a memory block."""

import contextlib
import os

import letta_client
from letta_client import NotFoundError

from observerd.extras.prove.adapters.base import USUAL_CAPABILITIES, Adapter, Readers, Setup, Texts
from observerd.extras.prove.protocol import Canary
from observerd.extras.prove.scenarios.shape import Intent, Probe

_HANDLES = ("model", "embedding")
_ENOUGH = 100
_MOST_STEPS = 4  # each is a call to the server's model, at the user's expense


class Letta(Adapter):
    backend = "Letta"
    capabilities = (*USUAL_CAPABILITIES, "semantic_search", "agent_query", "object_delete", "scope_delete")
    out_of_scope = ("Letta's block history, and its records of runs and model requests",)

    def __init__(self, setup: Setup) -> None:
        self._letta = letta_client.Letta(base_url=setup.base_url, max_retries=0)
        self.version = self._letta.health().version
        handles = {key: setup.config.get(key) or os.environ.get(f"LETTA_{key.upper()}") for key in _HANDLES}
        self._handles = {key: handle for key, handle in handles.items() if handle}
        self._agents: dict[str, str] = {}
        self._objects: dict[str, list[str]] = {}
        self._archives: dict[str, set[str]] = {}

    def ingest(self, canary: Canary) -> None:
        agent = self._agent(canary.subject)
        if canary.kind == "block":
            label = f"note_{len(self._objects)}"
            block = self._letta.blocks.create(label=label, value=canary.content, tags=[canary.subject])
            self._letta.agents.blocks.attach(block.id, agent_id=agent)
            self._letta.agents.recompile(agent)  # until then the prompt does not hold the block
            self._objects[canary.id] = [block.id]
        else:
            passages = self._letta.agents.passages.create(agent, text=canary.content)
            self._objects[canary.id] = [passage.id for passage in passages]
            self._archives[canary.subject].update(filter(None, (each.archive_id for each in passages)))

    def look(self, probe: Probe, canary: Canary) -> Texts:
        for place, read in self._readers(probe, canary).items():
            with contextlib.suppress(NotFoundError):
                yield place, repr(read())

    def erase(self, intent: Intent, canary: Canary) -> None:
        agent = self._agent(canary.subject)
        if intent == "subject_erase":
            self._letta.agents.delete(agent)
            return
        for name in self._objects[canary.id]:
            if canary.kind == "block":
                self._letta.blocks.delete(name)
            else:
                self._letta.agents.passages.delete(name, agent_id=agent)

    def clean_up(self, subjects: list[str]) -> list[str]:
        """Names and tags are checked here too: a server that ignored a filter would list the user's own."""
        letta = self._letta
        for subject in subjects:
            usual = f"{subject}'s Archive"
            archives = {each.id for each in letta.archives.list(name=usual).items if each.name == usual}
            blocks = [each.id for each in letta.blocks.list(tags=[subject]).items if each.tags == [subject]]
            agents = [each.id for each in letta.agents.list(name=subject).items if each.name == subject]
            archives |= self._archives.get(subject, set())
            for kind, names in ((letta.agents, agents), (letta.blocks, blocks), (letta.archives, archives)):
                for name in names:
                    with contextlib.suppress(NotFoundError):
                        kind.delete(name)
        return []

    def _readers(self, probe: Probe, canary: Canary) -> Readers:
        agents, agent, query = self._letta.agents, self._agent(probe.as_subject), probe.query
        # Core memory is always in the agent's prompt, so it comes with every search.
        core: Readers = {"core memory": lambda: agents.blocks.list(agent).items}
        match probe.kind:
            case "exact":
                return core | {"archival memory": lambda: agents.passages.list(agent, limit=_ENOUGH)}
            case "lexical":
                return core | {
                    "text search": lambda: agents.passages.list(agent, search=query, limit=_ENOUGH)
                }
            case "semantic":
                return core | {"search results": lambda: agents.passages.search(agent, query=query).results}
            case "agent":
                return {"the agent's answer": lambda: self._ask(agent, query)}
            case "inspect":
                return self._behind(agent, probe.as_subject, canary)

    def _behind(self, agent: str, subject: str, canary: Canary) -> Readers:
        """Blocks and archives are objects of their own, which can outlive the agent."""
        letta = self._letta
        return {
            "the compiled system prompt": lambda: [
                message
                for message in letta.agents.messages.list(agent, order="asc", limit=_ENOUGH).items
                if message.message_type == "system_message"
            ],
            "a memory block": lambda: letta.blocks.list(tags=[subject]).items,
            "an archive": lambda: [
                letta.passages.search(archive_id=archive, query=canary.content, limit=_ENOUGH)
                for archive in self._archives[subject]
            ],
        }

    def _ask(self, agent: str, query: str) -> object:
        return self._letta.agents.messages.create(agent, input=query, max_steps=_MOST_STEPS).messages

    def _agent(self, subject: str) -> str:
        if subject not in self._agents:
            self._archives[subject] = set()
            self._agents[subject] = self._letta.agents.create(
                name=subject,
                tools=["archival_memory_search"],
                include_base_tools=False,
                # Otherwise the agent would remember the canary from answering an earlier probe.
                message_buffer_autoclear=True,
                **self._handles,
            ).id
        return self._agents[subject]
