"""Probe results as the model sees them: numbered, and cut to share an allowance fairly."""

import itertools
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from adjudicator.probes.prober import Prober
from adjudicator.probes.result import MAX_LINES, Line, Result
from store.verdicts import Probe

_IN_SOME_FOLDER = re.compile(r"[^/ ]+: no such path, same name:")


@dataclass(frozen=True)
class ProbeOutput:
    """A result, and how much of it was shown. Only that much can be cited."""

    number: int
    probe: Probe
    result: Result
    shown: int
    earlier: int = 0  # of those lines, so many were shown in an earlier round

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.result.lines[: self.shown]

    @property
    def hidden(self) -> int:
        return len(self.result.lines) - self.shown + self.result.more

    @property
    def command(self) -> str:
        return self._command(self.probe.path)

    def _command(self, path: str) -> str:
        probe = self.probe
        span = f"{probe.start}-{probe.end or ''}" if probe.start or probe.end else ""
        pattern = f"`{probe.pattern}`" if probe.pattern else ""
        return " ".join(word for word in (probe.tool, pattern, path, span) if word)

    def __str__(self) -> str:
        folder = self._folder()
        if self.earlier:
            return "\n".join([f"#{self.number} continued, to its end", *self._body(folder)])
        path, names = self.probe.path, self.probe.path.split()
        if folder and len(names) > 1:
            path = f"{folder}{{{','.join(name.removeprefix(folder) for name in names)}}}"
        notes = (self.result.failed and "FAILED", self._remark(), self.result.aside)
        remarks = "; ".join(note for note in (*notes, self.hidden and f"CUT, {self.hidden} more") if note)
        head = f"#{self.number} {self._command(path)}" + (f" ({remarks})" if remarks else "")
        return "\n".join([head, *self._body(folder)])

    def _remark(self) -> str:
        """A bare file name that exists in some folder is not missing in the sense that was asked."""
        if self.probe.tool != "missing" or not self.result.lacks:
            return self.result.remark
        absent = [part for part in self.result.remark.split("; ") if not _IN_SOME_FOLDER.match(part)]
        return "; ".join(absent) or "none is missing"

    def _folder(self) -> str:
        """The one that all the probe's paths lie in, with its slash. It is not repeated for each file."""
        names = self.probe.path.split()
        if len(names) == 1 and not re.search(r"[*?{\[]", names[0]):
            return f"{names[0].rstrip('/')}/"
        shared = posixpath.commonprefix([re.split(r"[*?{\[]", name)[0] for name in names])
        return shared[: shared.rfind("/") + 1]

    def _body(self, folder: str) -> Iterator[str]:
        lines = self.lines[self.earlier :]
        if names := " ".join(line.text for line in lines if line.number is None):
            yield names.replace("\n ", "\n").strip()
        numbered = sorted(line for line in lines if line.number is not None)
        for path, group in itertools.groupby(numbered, key=lambda line: line.path):
            if path != self.probe.path:
                yield f"…{path.removeprefix(folder)}:" if folder and path.startswith(folder) else f"{path}:"
            following = None
            for line in group:
                yield f":{line.text}" if line.number == following else f"{line.number}:{line.text}"
                following = (line.number or 0) + 1


def size(outputs: Iterable[ProbeOutput]) -> int:
    return sum(len(str(output)) + 1 for output in outputs)


def fit(measured: Sequence[tuple[Probe, Result]], first: int, room: int) -> list[ProbeOutput]:
    """Short results are shown whole, and long ones share what is left. Those with no room are left out."""
    bare = [ProbeOutput(first + at, *pair, 0) for at, pair in enumerate(measured)]
    while size(bare) > room:
        bare.pop()
    spare, fitted = room - size(bare), []
    by_need = sorted(bare, key=lambda output: size([_whole(output)]) - size([output]))
    for served, output in enumerate(by_need):
        fitted.append(_cut(output, size([output]) + spare // (len(bare) - served)))
        spare -= size(fitted[-1:]) - size([output])
    return sorted(fitted, key=lambda output: output.number)


def uncut(output: ProbeOutput, prober: Prober) -> ProbeOutput | None:
    """A cut result in full, if it can be had in full. It starts with the lines that were shown."""
    if not output.hidden or output.result.more > MAX_LINES:
        return None
    probe = structs.replace(output.probe, wide=True) if output.result.more else output.probe
    whole = _whole(replace(output, probe=probe, result=prober.run(probe)))
    return None if whole.hidden or whole.result.failed else whole


def _whole(output: ProbeOutput) -> ProbeOutput:
    return replace(output, shown=len(output.result.lines))


def _cut(output: ProbeOutput, room: int) -> ProbeOutput:
    """As many lines as fit in `room` characters, perhaps none."""
    options = (replace(output, shown=count) for count in range(len(output.result.lines), 0, -1))
    return next((option for option in options if size([option]) <= room), output)
