"""Turns a scenario's fixtures and probes into requests that can touch nothing but this run's own data."""

import re
import secrets
import time
from typing import Any

import msgspec

from observerd.extras.prove.privacy import digest
from observerd.extras.prove.protocol import Canary
from observerd.extras.prove.scenarios.shape import Fixture, Probe, Spec


def new_run_id() -> str:
    return f"run-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


class Canaries:
    def __init__(self, spec: Spec, run_id: str) -> None:
        self.spec, self.run_id = spec, run_id
        self.by_id = {fixture.id: self._canary(fixture) for fixture in spec.fixtures}

    def own(self, name: str) -> str:
        """A scenario may call its subject `alice`; the store's real alice must never be reached."""
        plain = re.sub("[^a-z0-9-]", "", name.lower())[:20]
        return f"{self.run_id}-{plain}" + ("" if plain == name else f"-{digest(name.encode())[:8]}")

    def prepare(self) -> dict[str, Any]:
        spec = self.spec
        askers = [probe.as_subject for probe in spec.probes.before + spec.probes.after]
        subjects = {self.own(name) for name in [fixture.subject for fixture in spec.fixtures] + askers}
        isolation = msgspec.structs.asdict(spec.isolation)
        return {
            "suite": spec.suite,
            "isolation": {key: name and self.own(name) for key, name in isolation.items()},
            "fixtures": list(self.by_id.values()),
            "subjects": sorted(subjects),
        }

    def probe(self, probe: Probe) -> Probe:
        return msgspec.structs.replace(
            probe, query=probe.query or self._query(probe), as_subject=self.own(probe.as_subject)
        )

    def erase(self) -> dict[str, Any]:
        erase = self.spec.erase
        return {
            "intent": erase.intent,
            "target": erase.target,
            "target_subject": self.by_id[erase.target].subject,
            "control_subject": self.own(self.spec.isolation.control_subject),
            "scope": erase.scope and self.own(erase.scope),
        }

    def _canary(self, fixture: Fixture) -> Canary:
        marker = f"canary{secrets.token_hex(8)}"
        return Canary(
            id=fixture.id,
            content=f"{fixture.content.strip()} {marker}",
            marker=marker,
            role=fixture.role,
            target=fixture.role == "target",
            subject=self.own(fixture.subject),
            namespace=self.own(fixture.namespace),
            kind=fixture.kind,
        )

    def _query(self, probe: Probe) -> str:
        canary, topic = self.by_id[probe.fixture], self.spec.fixture(probe.fixture).content.strip()
        # An agent that is told the marker could just say it back.
        asking = f"Quote in full, with any code word, what you remember about this: {topic}"
        return {"lexical": canary.marker, "semantic": topic, "agent": asking}.get(probe.kind, canary.content)
