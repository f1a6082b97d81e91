"""What a run found, and the rules that turn an observation into an assertion."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from observerd.extras.prove.protocol import Sighting
from observerd.extras.prove.scenarios.plan import Step

Status = Literal["PASS", "FAIL", "SKIP", "UNKNOWN", "ERROR"]

_WORST_FIRST: tuple[Status, ...] = ("FAIL", "ERROR", "UNKNOWN", "SKIP", "PASS")

OUT_OF_SCOPE = (
    "Backups, replicas and the provider's logs",
    "Bytes left on a disk",
    "What a model has learnt in its weights",
    "A paraphrase that drops the canary's marker",
    "Anything that the adapter cannot see",
)


class Assertion(Struct, frozen=True):
    id: str
    profile: str
    status: Status
    message: str
    expected: bool | None = None
    observed: bool | None = None
    artifact: str = ""  # the kind of probe
    evidence: tuple[str, ...] = ()  # lines of the journal


class ProfileResult(Struct, frozen=True):
    profile: str
    status: Status
    assertions: list[str]


class Event(Struct, frozen=True):
    seq: int
    at_ms: int
    phase: str
    method: str
    status: Status
    details: dict[str, str]


class Results(Struct, frozen=True):
    run_id: str
    suite: str
    scenario: str
    scenario_hash: str
    adapter: str
    adapter_mode: str
    backend: str
    backend_version: str
    protocol: str
    status: Status
    exit_code: int
    profiles: list[ProfileResult]
    assertions: list[Assertion]
    capabilities: list[str]
    out_of_scope: list[str]
    warnings: list[str]


def worst(assertions: Iterable[Assertion]) -> Status:
    return min((assertion.status for assertion in assertions), key=_WORST_FIRST.index, default="SKIP")


def by_profile(assertions: list[Assertion], wanted: list[str]) -> list[ProfileResult]:
    """The profiles that the scenario asks for, then any other that a probe or a step belongs to."""
    names = dict.fromkeys([*wanted, *(assertion.profile for assertion in assertions)])
    groups = {name: [assertion for assertion in assertions if assertion.profile == name] for name in names}
    return [ProfileResult(name, worst(group), [each.id for each in group]) for name, group in groups.items()]


def judge(
    step: Step, sighting: Sighting, *, owner: bool, baseline: bool, settled: bool
) -> tuple[Status, str]:
    """`baseline`: the same question, put by the canary's owner before any erase, found it."""
    what = f"`{step.probe.fixture}`" + ("" if owner else f", sought as `{step.probe.as_subject}`,")
    where = f" in {', '.join(sighting.places)}" if sighting.places else ""
    if step.expected and not sighting.found:
        return _missed(step, what, baseline, settled)
    if step.expected:
        if step.phase == "after" and not settled:  # a slow erase may yet take it
            return "UNKNOWN", f"{what} is there{where}, but the store had not settled"
        return "PASS", f"{what} is there{where}"
    if sighting.found and not owner:
        return "FAIL", f"{what} is visible{where}"
    if not settled:
        return "UNKNOWN", f"{what} was {'' if sighting.found else 'not '}found, but the store had not settled"
    if sighting.found:
        return "FAIL", f"{what} is still there{where}"
    if not baseline:
        return "UNKNOWN", f"{what} was not found, but this probe has never seen it"
    return "PASS", f"{what} is {'gone' if owner else 'not visible'}"


def _missed(step: Step, what: str, baseline: bool, settled: bool) -> tuple[Status, str]:
    if step.phase == "after":
        if baseline:
            return "FAIL", f"{what} was lost, though nothing asked for that"
        return "UNKNOWN", f"{what} was not found, but this probe has never seen it"
    if not settled:
        return "UNKNOWN", f"{what} was not found, but the store had not settled"
    return "UNKNOWN" if step.only_a_baseline else "ERROR", f"{what} was written, but this probe cannot see it"
