"""Mem0, whichever way it is reached."""

from observerd.extras.prove.adapters import mem0_clients
from observerd.extras.prove.adapters.base import USUAL_CAPABILITIES, Adapter, Setup, Texts
from observerd.extras.prove.protocol import Canary
from observerd.extras.prove.scenarios.shape import Intent, Probe
from store.errors import UserError


class Mem0(Adapter):
    out_of_scope = ("Mem0's entity links, and the recent messages that it keeps for extraction",)

    def __init__(self, setup: Setup) -> None:
        infer = setup.config.get("infer", "false").lower()
        if infer not in ("true", "false"):
            raise UserError("spec.adapter.config.infer must be true or false")
        self._infer = infer == "true"
        self._client = mem0_clients.connect(setup, infer=self._infer)
        self.backend, self.version = self._client.name, self._client.version
        self.capabilities = (*USUAL_CAPABILITIES, "semantic_search", "object_delete", "scope_delete")
        if not self._infer:  # a model rewrites what it extracts, so only a plain write can read back the same
            self.capabilities += ("read_back",)
        self._ids: dict[str, set[str]] = {}
        self._leaving: Canary | None = None

    def ingest(self, canary: Canary) -> None:
        self._client.add(canary.content, canary.subject, _metadata(canary), self._infer)

    def busy(self) -> bool:
        if self._client.busy():
            return True
        # The platform may only queue a delete, and name nothing to wait for.
        return bool(self._client.queues and self._leaving and self._listed(self._leaving))

    def look(self, probe: Probe, canary: Canary) -> Texts:
        ids = self._known(canary) if probe.as_subject == canary.subject else []
        if probe.kind == "inspect":
            return [("the history database", str(self._client.history(memory))) for memory in ids]
        if probe.kind == "exact":
            by_id = [("a read by id", str(self._client.get(memory))) for memory in ids]
            return [*by_id, ("the list of memories", str(self._client.memories(probe.as_subject)))]
        return [("search results", str(self._client.search(probe.query, probe.as_subject)))]

    def reads_back(self, canary: Canary) -> bool:
        stored = [self._client.get(memory) or {} for memory in self._known(canary)]
        if len(stored) != 1:
            return False
        is_same = stored[0].get("memory") == canary.content and stored[0].get("user_id") == canary.subject
        return is_same and _metadata(canary).items() <= (stored[0].get("metadata") or {}).items()

    def erase(self, intent: Intent, canary: Canary) -> None:
        if intent == "subject_erase":
            self._client.delete_all(canary.subject)
        else:
            for memory in self._known(canary):
                self._client.delete(memory)
        self._leaving = canary

    def clean_up(self, subjects: list[str]) -> list[str]:
        for subject in subjects:
            self._client.remove_user(subject)
        ids = [] if self._client.scratch else [memory for known in self._ids.values() for memory in known]
        kept = any(self._client.history(memory) for memory in ids)
        left = ["the canaries' history, which Mem0 has no call to delete"] if kept else []
        return left + ["whatever Mem0 had not finished writing or deleting"] * self._client.busy()

    def _listed(self, canary: Canary) -> set[str]:
        """Checked here too: a store with a broken filter must not get other memories deleted."""
        return {
            str(memory["id"])
            for memory in self._client.memories(canary.subject)
            if memory.get("user_id", canary.subject) == canary.subject
            and canary.marker in str(memory.get("memory")).lower()
        }

    def _known(self, canary: Canary) -> list[str]:
        """Ids outlive the listing, because the history of a deleted memory is reached only by its id."""
        self._ids[canary.id] = self._ids.get(canary.id, set()) | self._listed(canary)
        return sorted(self._ids[canary.id])


def _metadata(canary: Canary) -> dict[str, str]:
    return {"observerd_fixture": canary.id, "observerd_namespace": canary.namespace}
