"""Probe results as the model sees them: numbered, and cut to share an allowance fairly."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from adjudicator.probes.result import Line, Result
from store.verdicts import Probe


@dataclass(frozen=True)
class ProbeOutput:
    """A result, and how much of it was shown. Only that much can be cited."""

    number: int
    probe: Probe
    result: Result
    shown: int

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.result.lines[: self.shown]

    @property
    def hidden(self) -> int:
        return len(self.result.lines) - self.shown + self.result.more

    @property
    def command(self) -> str:
        probe = self.probe
        span = f"{probe.start}-{probe.end or ''}" if probe.start or probe.end else ""
        pattern = f"`{probe.pattern}`" if probe.pattern else ""
        when = f"at {probe.commit[:7]}" if probe.commit else ""
        return " ".join(word for word in (probe.tool, pattern, probe.path, span, when) if word)

    def __str__(self) -> str:
        notes = (self.result.failed and "FAILED", self.result.remark, self.result.aside)
        remarks = "; ".join(note for note in (*notes, self.hidden and f"CUT, {self.hidden} more") if note)
        head = f"#{self.number} {self.command}" + (f" ({remarks})" if remarks else "")
        return "\n".join([head, *self._body()])

    def _body(self) -> list[str]:
        names = " ".join(line.text for line in self.lines if line.number is None)
        body = [names.replace("\n ", "\n").strip()] if names else []
        numbered = sorted(line for line in self.lines if line.number is not None)
        for path, lines in itertools.groupby(numbered, key=lambda line: line.path):
            body += [f"{path}:"] if path != self.probe.path else []
            body += [f"{line.number}:{line.text}" for line in lines]
        return body


def fit(measured: Sequence[tuple[Probe, Result]], first: int, room: int) -> list[ProbeOutput]:
    """Short results are shown whole, and long ones share what is left. Those with no room are left out."""
    whole = [ProbeOutput(first + at, *pair, len(pair[1].lines)) for at, pair in enumerate(measured)]
    while sum(len(str(_cut(output, 0))) + 1 for output in whole) > room:
        whole.pop()
    fitted = {output.number: _cut(output, 0) for output in whole}
    spare = room - sum(len(str(output)) + 1 for output in fitted.values())
    by_need = sorted(whole, key=lambda output: len(str(output)) - len(str(fitted[output.number])))
    for served, output in enumerate(by_need):
        bare = len(str(fitted[output.number]))
        fitted[output.number] = _cut(output, bare + spare // (len(whole) - served))
        spare -= len(str(fitted[output.number])) - bare
    return list(fitted.values())


def _cut(output: ProbeOutput, size: int) -> ProbeOutput:
    """As many lines as fit in `size` characters, perhaps none."""
    options = (ProbeOutput(output.number, output.probe, output.result, n) for n in range(output.shown, 0, -1))
    bare = ProbeOutput(output.number, output.probe, output.result, 0)
    return next((option for option in options if len(str(option)) <= size), bare) if size else bare
