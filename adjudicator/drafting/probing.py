"""Runs the probes that the model asks for before it writes."""

import re
import time
from collections.abc import Sequence

from adjudicator.drafting.protocol import MAX_PROBES
from adjudicator.judge import probe_outputs
from adjudicator.judge.protocol import Ask
from adjudicator.probes.prober import Prober
from store.verdicts import Probe

_ROOM = 14_000  # characters of results
_SECONDS = 120.0  # no probe starts later than this


def results(prober: Prober, asks: Sequence[Ask]) -> str:
    deadline = time.monotonic() + _SECONDS
    probes = map(_probe, asks[:MAX_PROBES])
    measured = [(probe, prober.run(probe)) for probe in probes if time.monotonic() < deadline]
    return "\n".join(map(str, probe_outputs.fit(measured, 1, _ROOM)))


def _probe(ask: Ask) -> Probe:
    first, last, *_ = [int(digits[:8]) for digits in re.findall(r"[0-9]+", ask.lines[:40])] + [0, 0]
    if ask.tool == "read":
        return Probe(ask.tool, path=ask.path.strip(), start=first, end=last)
    return Probe(ask.tool, path=ask.path.strip(), pattern=ask.pattern, context=first)
