"""Holds each citation against what the model was really shown."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from adjudicator.judge.probe_outputs import ProbeOutput
from adjudicator.judge.protocol import Citation
from adjudicator.probes.result import Line
from store.records import Evidence

SHORTEST_QUOTE = 4  # unless it is a whole line


class Proof(NamedTuple):
    output: ProbeOutput
    line: Line | None  # None: what the result lacks

    @property
    def evidence(self) -> Evidence:
        probe, result = self.output.probe, self.output.result
        if self.line and self.line.number:
            return Evidence(self.line.path, self.line.number, self.line.text.strip())
        whole = result.remark or " ".join(line.text.strip() for line in result.lines)
        found = self.line.text.strip() if self.line else whole[:300]
        searched = "" if re.search(r"[*?{ ]", probe.path) else probe.path
        path = self.line.path if self.line else searched
        return Evidence(path, None, f"{self.output.command}: {found}")


class Invented(Exception):
    """The model cited something that no probe returned."""


def check(citation: Citation, outputs: Mapping[int, ProbeOutput]) -> Proof | None:
    """The proof; None for a citation that is true to the results but proves nothing. Raises Invented."""
    output = outputs.get(citation.probe)
    if output is None:
        raise Invented
    if output.result.failed:
        return None
    quote = _plain(citation.quote)
    if quote and (line := _quoted(citation.quote, output)):
        return Proof(output, line)
    if quote in _plain(str(output)):  # nothing, the remark, or a run of names
        too_short = 0 < len(quote) < SHORTEST_QUOTE
        return Proof(output, None) if _shows_absence(output) and not too_short else None
    for other in outputs.values():  # the right line under the wrong number
        if line := _quoted(citation.quote, other):
            return Proof(other, line) if line.number else None
    raise Invented


def _shows_absence(output: ProbeOutput) -> bool:
    return output.result.lacks or not (output.hidden or output.probe.tool == "missing")


def _quoted(quote: str, output: ProbeOutput) -> Line | None:
    """The first line of the quote, if all its lines are in the output."""
    found = [_line_with(part, output) for part in quote.split("\n") if part.strip()]
    return found[0] if found and all(found) else None


def _line_with(part: str, output: ProbeOutput) -> Line | None:
    unnumbered = re.sub(r"^\s*((\S+:\s*)?\d+)?:", "", part)
    for wanted in (_plain(part), _plain(unnumbered)):
        exact = [line for line in output.lines if wanted and wanted in (_plain(line.text), line.path)]
        within = [
            line for line in output.lines if len(wanted) >= SHORTEST_QUOTE and wanted in _plain(line.text)
        ]
        if exact or within:
            return (exact or within)[0]
    return None


def _plain(text: str) -> str:
    return " ".join(text.replace("&lt;", "<").split()).strip("… ")
