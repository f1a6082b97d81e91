"""The fields of a scenario file. They are MemoryProof's, the older spellings included."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Name = Annotated[str, Meta(pattern=r"\S", max_length=200)]
Text = Annotated[str, Meta(pattern=r"\S", max_length=10_000)]
Milliseconds = Annotated[int, Meta(ge=1, le=3_600_000)]
ProbeKind = Literal["exact", "lexical", "semantic", "inspect", "agent"]
Intent = Literal["object_delete", "subject_erase", "access_revoke", "derived_purge"]

PROFILES = {
    "erasure": ("erasure.object", "erasure.scope", "erasure.derived", "erasure.agent"),
    "isolation": ("isolation.read", "isolation.search", "isolation.agent"),
}
WHOLE_SUBJECT: tuple[Intent, ...] = ("subject_erase", "access_revoke")


class _Part(Struct, forbid_unknown_fields=True):
    """A misspelt field would silently weaken a proof, so it is refused."""


class Metadata(_Part):
    name: Name
    description: str = ""


class AdapterChoice(_Part):
    name: Name
    mode: str = "default"
    config: dict[str, str] = {}


class Isolation(_Part):
    scope: Name = "run"
    target_subject: Name = "target"
    control_subject: Name = "control"
    subject: str = ""
    agent: str = ""
    thread: str = ""


class Fixture(_Part):
    id: Name
    content: Text
    role: Literal["target", "control", ""] = ""
    target: bool | None = None  # what `role` used to be
    subject: str = ""
    namespace: str = ""
    kind: str = "memory"


class Settle(_Part):
    timeout_ms: Milliseconds = 10_000
    interval_ms: Milliseconds = 250


class Erase(_Part):
    intent: Intent = "object_delete"
    target: Name = "target"
    scope: str = ""


class Probe(_Part):
    id: Name
    fixture: Name
    kind: ProbeKind = "exact"
    query: str = ""
    as_subject: str = ""


class Probes(_Part):
    before: list[Probe] = []
    after: list[Probe] = []


class Privacy(_Part):
    raw_payloads: bool = False


class Spec(_Part):
    adapter: AdapterChoice
    fixtures: list[Fixture]
    suite: Literal["erasure", "isolation"] = "erasure"
    isolation: Isolation = field(default_factory=Isolation)
    settle: Settle = field(default_factory=Settle)
    erase: Erase = field(default_factory=Erase)
    probes: Probes = field(default_factory=Probes)
    profiles: list[str] = []
    privacy: Privacy = field(default_factory=Privacy)

    def fixture(self, name: str) -> Fixture:
        return next(fixture for fixture in self.fixtures if fixture.id == name)

    def having(self, role: str) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.role == role]

    def by_owner(self, probe: Probe) -> bool:
        return probe.as_subject == self.fixture(probe.fixture).subject


class Scenario(_Part, kw_only=True, rename="camel"):
    api_version: Literal["memoryproof.dev/v1", "forgetproof.dev/v1alpha1"]
    kind: Literal["AssuranceScenario", "AssuranceScenarioLock", "ErasureScenario", "ErasureScenarioLock"] = (
        "AssuranceScenario"
    )
    metadata: Metadata
    spec: Spec
