"""A small store in memory, with the faults that the check must be able to find."""

from observerd import __version__
from observerd.extras.prove.adapters.base import USUAL_CAPABILITIES, Adapter, Setup, Texts
from observerd.extras.prove.protocol import ERASING, Canary
from observerd.extras.prove.scenarios.shape import Intent, Probe


class Reference(Adapter):
    backend = "the reference store"
    version = __version__
    capabilities = (*USUAL_CAPABILITIES, *ERASING.values(), "semantic_search", "agent_query")

    def __init__(self, setup: Setup) -> None:
        self._leaky, self._greedy = setup.mode == "leaky", setup.mode == "overdelete"
        self._records: list[Canary] = []
        self._summaries: list[Canary] = []
        self._revoked: set[str] = set()

    def ingest(self, canary: Canary) -> None:
        self._records.append(canary)
        self._summaries.append(canary)

    def look(self, probe: Probe, canary: Canary) -> Texts:
        subject, searching = probe.as_subject, probe.kind in ("lexical", "semantic")
        if subject in self._revoked and probe.kind != "inspect":
            return []
        if probe.kind in ("inspect", "agent"):
            place = "a summary" if probe.kind == "inspect" else "the agent's answer"
            return [(place, held.content) for held in self._summaries if held.subject == subject]
        shared = searching and self._leaky
        place = "search results" if searching else "the records"
        return [(place, held.content) for held in self._records if shared or held.subject == subject]

    def erase(self, intent: Intent, canary: Canary) -> None:
        def spared(held: Canary) -> bool:
            asked = held.subject == canary.subject if intent == "subject_erase" else held == canary
            return not (asked or self._greedy)

        if intent == "access_revoke":
            self._revoked.add(canary.subject)
            return
        self._records = list(filter(spared, self._records))
        if not self._leaky or intent == "derived_purge":
            self._summaries = list(filter(spared, self._summaries))

    def clean_up(self, subjects: list[str]) -> list[str]:
        self._records, self._summaries = [], []
        return []
