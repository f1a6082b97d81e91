"""Takes a scenario to its bundle, through failures and signals."""

import contextlib
import signal
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import msgspec

from observerd.base import home
from observerd.extras.prove import launch
from observerd.extras.prove.bundle import write
from observerd.extras.prove.canaries import new_run_id
from observerd.extras.prove.experiment import Experiment
from observerd.extras.prove.journal import Journal
from observerd.extras.prove.privacy import Redactor, digest
from observerd.extras.prove.protocol import VERSION
from observerd.extras.prove.results import OUT_OF_SCOPE, Results, by_profile, worst
from observerd.extras.prove.scenarios.plan import freeze
from observerd.extras.prove.scenarios.shape import Scenario

_EXIT_CODES = {"PASS": 0, "FAIL": 1}


@dataclass(frozen=True, slots=True)
class Proof:
    results: Results
    folder: Path
    bundle_hash: str


class _Signals(contextlib.ExitStack):
    """The first signal stops the experiment. None stops the clean-up or the writing of the bundle."""

    def __init__(self) -> None:
        super().__init__()
        self.armed = False
        self.received = 0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup
                self.callback(signal.signal, number, signal.signal(number, self._handle))

    def arm(self) -> None:
        self.armed = True
        if self.received:
            self._handle(self.received, None)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self.received = self.received or number
        if self.armed:
            self.armed = False
            raise KeyboardInterrupt


def run(
    scenario: Scenario,
    output: Path | None,
    command: str | None,
    *,
    allow_network: bool,
    timeout: float,
    log: Callable[[str], None],
) -> Proof:
    frozen, run_id = freeze(scenario), new_run_id()
    redactor = Redactor(frozen)
    with _Signals() as signals, tempfile.TemporaryDirectory(prefix="observerd-prove-") as scratch:
        program = launch.program(
            frozen.spec.adapter, command, Path(scratch).resolve(), allow_network=allow_network
        )
        folder = write.reserve(output or home.private_dir(home.data_dir() / "proofs") / run_id)
        with contextlib.closing(Journal(program, run_id, redactor, timeout, log)) as journal:
            experiment = Experiment(frozen.spec, journal)
            try:
                signals.arm()
                experiment.conduct()
                signals.armed = False
            except KeyboardInterrupt:
                experiment.stop("ERROR", "the run was interrupted")
                with contextlib.suppress(OSError):  # after a hang-up there is no terminal
                    log("Interrupted; removing the canaries first.")
            finally:
                signals.armed = False
                experiment.clean_up()
        shown = redactor.scenario(frozen)
        results = _results(shown, experiment, journal, signals.received)
        return Proof(results, folder, write.write(folder, shown, journal.events, results))


def _results(shown: Scenario, experiment: Experiment, journal: Journal, signalled: int) -> Results:
    spec, offer, line = shown.spec, experiment.offer, journal.redactor.line
    status = worst(experiment.assertions)
    return Results(
        run_id=journal.run_id,
        suite=spec.suite,
        scenario=shown.metadata.name,
        scenario_hash=digest(msgspec.json.encode(shown, order="sorted")),
        adapter=spec.adapter.name,
        adapter_mode=spec.adapter.mode,
        backend=line(offer.backend or offer.adapter),
        backend_version=line(offer.version),
        protocol=VERSION,
        status=status,
        exit_code=128 + signalled if signalled else _EXIT_CODES.get(status, 2),
        profiles=by_profile(experiment.assertions, spec.profiles),
        assertions=experiment.assertions,
        capabilities=[line(capability) for capability in offer.capabilities],
        out_of_scope=[*map(line, offer.out_of_scope), *OUT_OF_SCOPE],
        warnings=experiment.warnings,
    )
