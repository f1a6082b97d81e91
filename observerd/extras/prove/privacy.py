"""Keeps credentials, and by default payloads, out of everything that a run prints or writes."""

import copy
import hashlib
import os
import re

from observerd.base.display import one_line
from observerd.extras.prove.scenarios.shape import Scenario
from signals.secrets import MARK, redact

_CREDENTIAL = re.compile("KEY|TOKEN|SECRET|PASS(?:WORD|WD)|CREDENTIAL", re.IGNORECASE)
_SHORTEST = 6  # hiding "true" or "no" wherever it occurs would only garble messages


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _reduce(payload: str) -> str:
    return payload and f"sha256:{digest(payload.encode())} len:{len(payload.encode())}"


class Redactor:
    def __init__(self, scenario: Scenario) -> None:
        spec = scenario.spec
        self.raw = spec.privacy.raw_payloads
        named = {value for key, value in spec.adapter.config.items() if key.endswith("_env")}
        self._hidden = {
            value.strip(): f"{MARK}secret]"
            for name, value in os.environ.items()
            if name in named or _CREDENTIAL.search(name)
        }
        queries = [probe.query for probe in spec.probes.before + spec.probes.after if probe.query]
        payloads = [] if self.raw else [fixture.content.strip() for fixture in spec.fixtures] + queries
        self._hidden |= dict.fromkeys(payloads, "[payload]")

    def text(self, text: str) -> str:
        """For what an adapter said: error messages love to quote the request."""
        for value in sorted(self._hidden, key=len, reverse=True):
            if len(value) >= _SHORTEST:
                text = text.replace(value, self._hidden[value])
        return redact(text)

    def line(self, text: str) -> str:
        return one_line(self.text(text), 500)

    def scenario(self, scenario: Scenario) -> Scenario:
        shown, show = copy.deepcopy(scenario), self.text if self.raw else _reduce
        for fixture in shown.spec.fixtures:
            fixture.content = show(fixture.content)
        for probe in shown.spec.probes.before + shown.spec.probes.after:
            probe.query = show(probe.query)
        config = shown.spec.adapter.config
        config.update({key: self.text(value) for key, value in config.items()})
        return shown
