"""Holds each citation against what the model was really shown."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from adjudicator.hearing.exhibits import Exhibit
from adjudicator.hearing.protocol import Citation
from adjudicator.probes.result import Line
from store.records import Evidence

SHORTEST_QUOTE = 4  # unless it is a whole line


class Proof(NamedTuple):
    exhibit: Exhibit
    line: Line | None  # None: what the result lacks

    @property
    def evidence(self) -> Evidence:
        probe, result = self.exhibit.probe, self.exhibit.result
        if self.line and self.line.number and not probe.commit:
            return Evidence(self.line.path, self.line.number, self.line.text.strip())
        whole = result.remark or " ".join(line.text.strip() for line in result.lines)
        found = self.line.text.strip() if self.line else whole[:300]
        path = self.line.path if self.line else "" if re.search(r"[*?{ ]", probe.path) else probe.path
        return Evidence(path, None, f"{self.exhibit.command}: {found}")


class Invented(Exception):
    """The model cited something that no probe returned."""


def check(citation: Citation, exhibits: Mapping[int, Exhibit]) -> Proof | None:
    """The proof; None for a citation that is true to the results but proves nothing. Raises Invented."""
    exhibit = exhibits.get(citation.probe)
    if exhibit is None:
        raise Invented
    if exhibit.result.failed:
        return None
    quote = _plain(citation.quote)
    if quote and (line := _quoted(citation.quote, exhibit)):
        return Proof(exhibit, line)
    if quote in _plain(str(exhibit)):  # nothing, the remark, or a run of names
        return (
            Proof(exhibit, None) if _shows_absence(exhibit) and not 0 < len(quote) < SHORTEST_QUOTE else None
        )
    for other in exhibits.values():  # the right line under the wrong number
        if line := _quoted(citation.quote, other):
            return Proof(other, line) if line.number else None
    raise Invented


def _shows_absence(exhibit: Exhibit) -> bool:
    return exhibit.result.lacks or not (exhibit.hidden or exhibit.probe.tool == "missing")


def _quoted(quote: str, exhibit: Exhibit) -> Line | None:
    """The first line of the quote, if all its lines are in the exhibit."""
    found = [_line_with(piece, exhibit) for piece in quote.split("\n") if piece.strip()]
    return found[0] if found and all(found) else None


def _line_with(piece: str, exhibit: Exhibit) -> Line | None:
    unnumbered = re.sub(r"^\s*(\S+:\s*)?\d+:", "", piece)
    for wanted in (_plain(piece), _plain(unnumbered)):
        exact = [line for line in exhibit.lines if wanted and wanted in (_plain(line.text), line.path)]
        within = [
            line for line in exhibit.lines if len(wanted) >= SHORTEST_QUOTE and wanted in _plain(line.text)
        ]
        if exact or within:
            return (exact or within)[0]
    return None


def _plain(text: str) -> str:
    return " ".join(text.replace("&lt;", "<").split()).strip("… ")
