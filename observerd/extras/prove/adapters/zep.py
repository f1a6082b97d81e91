"""Zep: each subject is a user, each canary an episode in that user's graph."""

import contextlib
from importlib.metadata import version
from urllib.parse import urlsplit

import zep_cloud
from zep_cloud.errors import NotFoundError

from observerd.extras.prove.adapters.base import (
    USUAL_CAPABILITIES,
    Adapter,
    Readers,
    Setup,
    Texts,
    credential,
)
from observerd.extras.prove.protocol import Canary
from observerd.extras.prove.scenarios.shape import Intent, Probe
from store.errors import UserError

_ENOUGH = 50


class Zep(Adapter):
    backend = "Zep, through zep-cloud"
    capabilities = (*USUAL_CAPABILITIES, "semantic_search", "agent_query", "object_delete", "scope_delete")
    out_of_scope = ("Zep's threads, which this run does not use",)

    def __init__(self, setup: Setup) -> None:
        base_url = setup.base_url + ("" if urlsplit(setup.base_url).path else "/api/v4")
        self._zep = zep_cloud.Zep(base_url=base_url, api_key=credential("ZEP_API_KEY"))
        self.version = version("zep-cloud")
        self._users: dict[str, zep_cloud.User] = {}
        self._episodes: dict[str, str] = {}
        self._tasks: list[str] = []

    def ingest(self, canary: Canary) -> None:
        added = self._zep.graph.episode.add(self._graph(canary.subject), data=canary.content, type="text")
        if not (added.episode and added.episode.uuid_):
            raise UserError("Zep accepted an episode without naming it")
        self._episodes[canary.id] = added.episode.uuid_
        self._follow(added.task)

    def busy(self) -> bool:
        for task in list(self._tasks):
            status = self._zep.task.get(task).status
            if status in ("failed", "partial"):
                raise UserError(f"Zep says that its task {task} ended as {status}")
            if status == "succeeded":
                self._tasks.remove(task)
        return bool(self._tasks)

    def look(self, probe: Probe, canary: Canary) -> Texts:
        graph, uuid, query = self._zep.graph, self._graph(probe.as_subject), probe.query
        searches: Readers = {
            "episode search": lambda: graph.search_episodes(uuid, query=query, page_size=_ENOUGH).items,
            "edge search": lambda: graph.search_edges(uuid, query=query, page_size=_ENOUGH).items,
            "node search": lambda: graph.search_nodes(uuid, query=query, page_size=_ENOUGH).items,
        }
        readers: dict[str, Readers] = {
            "exact": {
                "the list of episodes": lambda: list(graph.episode.list(uuid)),
                "a read by id": lambda: graph.episode.get(uuid, self._episodes[canary.id]),
            },
            "inspect": {
                "the graph's edges": lambda: list(graph.edge.list(uuid)),
                "the graph's nodes": lambda: list(graph.node.list(uuid)),
                "the graph's observations": lambda: list(graph.observation.list(uuid)),
            },
            "agent": {"the context for an agent": lambda: graph.get_context(uuid, query=query).context},
        }
        for place, read in readers.get(probe.kind, searches).items():
            with contextlib.suppress(NotFoundError):
                yield place, repr(read())

    def erase(self, intent: Intent, canary: Canary) -> None:
        if intent == "subject_erase":
            self._follow(self._zep.user.delete(str(self._users[canary.subject].uuid_)).task)
        else:
            graph = self._graph(canary.subject)
            self._follow(self._zep.graph.episode.delete(graph, self._episodes[canary.id]).task)

    def clean_up(self, subjects: list[str]) -> list[str]:
        for subject in subjects:
            with contextlib.suppress(NotFoundError):
                user = self._zep.user.lookup(user_id=subject)
                if user.user_id == subject:
                    self._zep.user.delete(str(user.uuid_))
        return []

    def _graph(self, subject: str) -> str:
        """An erased user is not made again: its old graph is where to look for remains."""
        if subject not in self._users:
            self._users[subject] = self._zep.user.create(user_id=subject)
        return str(self._users[subject].graph_uuid or self._users[subject].uuid_)

    def _follow(self, task: zep_cloud.Task | None) -> None:
        if task and task.uuid_:
            self._tasks.append(task.uuid_)
