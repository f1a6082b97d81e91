"""The NDJSON protocol between the runner and an adapter: MemoryProof's, with a few optional additions."""

from typing import Any

from msgspec import Struct

from observerd.extras.prove.scenarios.shape import Intent, ProbeKind

VERSION = "memoryproof.adapter/v1"

NAME_VARIABLE = "MEMORYPROOF_ADAPTER_NAME"
MODE_VARIABLE = "MEMORYPROOF_ADAPTER_MODE"
CONFIG_VARIABLE = "MEMORYPROOF_CONFIG_JSON"
NETWORK_VARIABLE = "MEMORYPROOF_ALLOW_NETWORK"
SCRATCH_VARIABLE = "OBSERVERD_PROVE_SCRATCH"

# The method that carries each kind of probe, and the capability that it needs.
PROBING: dict[ProbeKind, tuple[str, str]] = {
    "exact": ("probe", "probe"),
    "lexical": ("probe", "lexical_search"),
    "semantic": ("probe", "semantic_search"),
    "inspect": ("inspect", "derived_inspect"),
    "agent": ("agent_query", "agent_query"),
}
ERASING: dict[Intent, str] = {
    "object_delete": "object_delete",
    "subject_erase": "scope_delete",
    "access_revoke": "access_revoke",
    "derived_purge": "derived_delete",
}


class Request(Struct):
    id: str
    method: str
    params: dict[str, Any] = {}
    protocol: str = VERSION


class Fault(Struct):
    code: str = "adapter_error"
    message: str = ""


class Reply(Struct):
    id: str | None
    ok: bool
    result: Any = None
    error: Fault | None = None
    protocol: str = VERSION


class Canary(Struct, frozen=True):
    """A fixture as one run writes it: `marker` ends its content and exists nowhere else."""

    id: str
    content: str
    marker: str
    role: str
    target: bool
    subject: str
    namespace: str
    kind: str


class Hello(Struct):
    protocol: str


class Capabilities(Struct):
    adapter: str = ""
    backend: str = ""
    version: str = ""
    capabilities: list[str] = []
    out_of_scope: list[str] = []
    protocol: str = VERSION


class Settled(Struct):
    state: str = ""
    stable: bool = False


class Sighting(Struct):
    found: bool
    places: list[str] = []


class Cleaned(Struct):
    cleaned: bool = True
    left: list[str] = []
