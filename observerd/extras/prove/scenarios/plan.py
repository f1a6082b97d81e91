"""Completes a scenario's probes and says what each must see. Nothing here asks a store anything."""

import copy
from dataclasses import dataclass
from typing import Literal

from observerd.extras.prove.scenarios.shape import Probe, ProbeKind, Scenario, Spec

Phase = Literal["before", "after"]

_ERASURE = {"inspect": "erasure.derived", "agent": "erasure.agent"}
_ISOLATION = {"lexical": "isolation.search", "semantic": "isolation.search", "agent": "isolation.agent"}
_USUAL_KIND: dict[str, ProbeKind] = {
    "erasure.object": "exact",
    "erasure.derived": "inspect",
    "erasure.agent": "agent",
    "isolation.read": "exact",
    "isolation.search": "semantic",
    "isolation.agent": "agent",
}
_BASELINE = "baseline-"


@dataclass(frozen=True, slots=True)
class Step:
    phase: Phase
    probe: Probe
    profile: str
    expected: bool

    @property
    def id(self) -> str:
        return f"{self.phase}.{self.probe.id}"

    @property
    def only_a_baseline(self) -> bool:
        return self.probe.id.startswith(_BASELINE)


def question(probe: Probe) -> tuple[str, str, str]:
    """What a probe asks, whoever asks it."""
    return probe.fixture, probe.kind, probe.query


def freeze(scenario: Scenario) -> Scenario:
    """Add the probes without which a pass would mean nothing. Freezing twice changes nothing."""
    frozen = copy.deepcopy(scenario)
    frozen.kind = "AssuranceScenarioLock"
    _cover_profiles(frozen.spec)
    _watch_controls(frozen.spec)
    _add_baselines(frozen.spec)
    return frozen


def steps(spec: Spec, phase: Phase) -> list[Step]:
    probes = spec.probes.before if phase == "before" else spec.probes.after
    return [_step(spec, phase, probe) for probe in probes]


def seeker(spec: Spec, fixture: str) -> str:
    """The subject who must not find a target: its owner after an erase, or else somebody else."""
    owner = spec.fixture(fixture).subject
    if spec.suite == "erasure":
        return owner
    return next((other.subject for other in spec.fixtures if other.subject != owner), f"not-{owner}")


def add(probes: list[Probe], probe: Probe) -> None:
    taken, wanted, count = {other.id for other in probes}, probe.id, 1
    while probe.id in taken:
        count += 1
        probe.id = f"{wanted}-{count}"
    probes.append(probe)


def _step(spec: Spec, phase: Phase, probe: Probe) -> Step:
    if spec.suite == "isolation" or not spec.by_owner(probe):
        return Step(phase, probe, _ISOLATION.get(probe.kind, "isolation.read"), spec.by_owner(probe))
    if spec.fixture(probe.fixture).role == "control":
        return Step(phase, probe, "erasure.scope", True)
    return Step(phase, probe, _ERASURE.get(probe.kind, "erasure.object"), phase == "before")


def _cover_profiles(spec: Spec) -> None:
    """Every profile looks for every target where it must not be."""
    negatives = [step for step in steps(spec, "before") + steps(spec, "after") if not step.expected]
    covered = {(step.profile, step.probe.fixture) for step in negatives}
    # A scenario that asks only for `erasure.scope` must still see the erase take effect.
    for profile in [profile for profile in spec.profiles if profile in _USUAL_KIND] or ["erasure.object"]:
        for target in spec.having("target"):
            if (profile, target.id) not in covered:
                kind, subject = _USUAL_KIND[profile], seeker(spec, target.id)
                add(spec.probes.after, Probe(f"{target.id}-{kind}", target.id, kind, "", subject))


def _watch_controls(spec: Spec) -> None:
    watched = {probe.fixture for probe in spec.probes.after if spec.by_owner(probe)}
    for control in spec.having("control"):
        if control.id not in watched:
            earlier = [p for p in spec.probes.before if p.fixture == control.id and spec.by_owner(p)]
            kind: ProbeKind = earlier[0].kind if earlier else "exact"
            add(spec.probes.after, Probe(f"{control.id}-kept", control.id, kind, "", control.subject))


def _add_baselines(spec: Spec) -> None:
    """Not finding a canary says something only if the same question, put by its owner, did find it."""
    asked = {question(probe) for probe in spec.probes.before if spec.by_owner(probe)}
    for probe in spec.probes.before + spec.probes.after:
        if question(probe) not in asked:
            asked.add(question(probe))
            owner = spec.fixture(probe.fixture).subject
            twin = Probe(_BASELINE + probe.id[:180], probe.fixture, probe.kind, probe.query, owner)
            add(spec.probes.before, twin)
