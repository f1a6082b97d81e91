"""One run: seed the canaries, see them, erase, wait, look again, and clean up whatever happened."""

import msgspec

from observerd.extras.prove.canaries import Canaries
from observerd.extras.prove.connection import CallFailed
from observerd.extras.prove.journal import Journal
from observerd.extras.prove.protocol import ERASING, PROBING, Capabilities, Cleaned, Settled, Sighting
from observerd.extras.prove.results import Assertion, Status, judge
from observerd.extras.prove.scenarios import plan
from observerd.extras.prove.scenarios.shape import Spec

RUN = "run"  # the profile of the steps that are not probes
_FIDELITY = "fidelity"


class Experiment:
    def __init__(self, spec: Spec, journal: Journal) -> None:
        self._spec, self._journal = spec, journal
        self._canaries = Canaries(spec, journal.run_id)
        self._seen: set[tuple[str, str, str]] = set()
        self._prepared = False
        self.offer = Capabilities()
        self.assertions: list[Assertion] = []
        self.warnings: list[str] = []

    def conduct(self) -> None:
        try:
            self._seed()
            self._observe("before", self._settle())
            self._check_fidelity()
            if self._spec.suite == "erasure":
                self._erase()
            self._observe("after", self._settle())
        except CallFailed as failure:
            self.stop(failure.status, failure.message)

    def stop(self, status: Status, reason: str) -> None:
        self._note(status, reason)
        done = {assertion.id for assertion in self.assertions}
        for step in plan.steps(self._spec, "before") + plan.steps(self._spec, "after"):
            if step.id not in done:
                skipped = Assertion(step.id, step.profile, "SKIP", "the run stopped before this probe")
                self.assertions.append(skipped)

    def clean_up(self) -> None:
        if not self._prepared:
            return
        self._journal.phase = "cleanup"
        leftovers = f"look in the store for subjects that start with {self._journal.run_id}"
        try:
            answer, sure = self._ask_to_clean()
        except CallFailed as failure:
            self._note("ERROR", f"{failure.message}; {leftovers}")
            return
        self.warnings += [f"Left in the store: {self._journal.redactor.line(left)}" for left in answer.left]
        if not answer.cleaned:
            self._note("ERROR", f"the adapter could not clean up; {leftovers}")
        elif not sure:
            self._note("UNKNOWN", f"a second adapter process was asked to clean up; {leftovers}")
        else:
            self._note("PASS", "the adapter cleaned up")

    def _ask_to_clean(self) -> tuple[Cleaned, bool]:
        try:
            return self._journal.call("cleanup", Cleaned, {}), True
        except CallFailed as failure:
            if not failure.fatal:
                raise
        self._journal.restart()
        self._journal.call("prepare", object, self._canaries.prepare())
        # Our adapters find a run's data by its id; another may have known it only in memory.
        return self._journal.call("cleanup", Cleaned, {}), self._journal.program.built_in

    def _seed(self) -> None:
        self._journal.greet()
        self.offer = self._journal.call("capabilities", Capabilities, {})
        self._prepared = True  # even a `prepare` that fails may have made something
        self._journal.call("prepare", object, self._canaries.prepare())
        self._journal.phase = "ingest"
        for canary in self._canaries.by_id.values():
            self._journal.call("ingest", object, {"fixture": canary})

    def _settle(self) -> bool:
        settle = self._spec.settle
        params = msgspec.structs.asdict(settle)
        answer = self._journal.call("settle", Settled, params, longer=settle.timeout_ms / 1000)
        settled = answer.state == "stable" if answer.state else answer.stable
        if not settled:
            waited = f"{settle.timeout_ms} ms (spec.settle.timeout_ms)"
            self.warnings.append(f"After `{self._journal.phase}` the store did not settle within {waited}.")
        return settled

    def _observe(self, phase: plan.Phase, settled: bool) -> None:
        self._journal.phase = phase
        # Owners ask first: what they see is the baseline of what others must not.
        steps = plan.steps(self._spec, phase)
        for step in sorted(steps, key=lambda step: not self._spec.by_owner(step.probe)):
            self.assertions.append(self._probe(step, settled))

    def _probe(self, step: plan.Step, settled: bool) -> Assertion:
        probe, (method, capability) = step.probe, PROBING[step.probe.kind]
        owner, question = self._spec.by_owner(probe), plan.question(probe)
        found, evidence = None, self._next_event()
        try:
            self._require(capability)
            if not owner:
                self._require("isolated_namespace")
            params = {"phase": step.phase, "probe": self._canaries.probe(probe)}
            sighting = self._journal.call(method, Sighting, params)
        except CallFailed as failure:
            if failure.fatal:
                raise
            status, message = failure.status, failure.message
            evidence = evidence if evidence != self._next_event() else ()
        else:
            found = sighting.found
            sighting.places = [self._journal.redactor.line(place) for place in sighting.places[:10]]
            if found and owner and step.phase == "before":
                self._seen.add(question)
            status, message = judge(
                step, sighting, owner=owner, baseline=question in self._seen, settled=settled
            )
        return Assertion(step.id, step.profile, status, message, step.expected, found, probe.kind, evidence)

    def _check_fidelity(self) -> None:
        if "read_back" not in self.offer.capabilities:
            return
        self._journal.phase = _FIDELITY
        for name in sorted({fixture for fixture, _, _ in self._seen}):
            evidence = self._next_event()
            same = self._journal.call("read_back", Sighting, {"fixture": name}).found
            status: Status = "PASS" if same else "FAIL"
            message = f"`{name}` {'reads' if same else 'does not read'} back as it was written"
            self.assertions.append(
                Assertion(
                    f"{_FIDELITY}.{name}", _FIDELITY, status, message, True, same, "read_back", evidence
                )
            )

    def _erase(self) -> None:
        self._journal.phase = "erase"
        erase = self._spec.erase
        self._require(ERASING[erase.intent])
        if not any(fixture == erase.target for fixture, _, _ in self._seen):
            raise CallFailed("SKIP", f"no probe saw `{erase.target}`, so erasing it would prove nothing")
        self._journal.call("erase", object, self._canaries.erase())

    def _require(self, capability: str) -> None:
        if capability not in self.offer.capabilities:
            raise CallFailed("UNKNOWN", f"the adapter lacks the capability `{capability}`")

    def _next_event(self) -> tuple[str, ...]:
        return (f"events.ndjson:{len(self._journal.events) + 1}",)

    def _note(self, status: Status, message: str) -> None:
        self.assertions.append(Assertion(f"{RUN}.{self._journal.phase}", RUN, status, message))
