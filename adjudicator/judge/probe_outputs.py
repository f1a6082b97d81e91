"""Probe results as the model sees them: numbered, and cut to share an allowance fairly."""

import itertools
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from adjudicator.probes import missing, paths, search
from adjudicator.probes.prober import Prober
from adjudicator.probes.result import MAX_LINES, Line, Result
from signals.secrets import redact
from store.verdicts import Probe

LOOKUP = 0  # the number of the probe that is run unasked, on the names in the claims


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
        return self._command(self.probe.pattern, self.probe.path)

    def _command(self, pattern: str, path: str) -> str:
        probe = self.probe
        span = f"{probe.start}-{probe.end or ''}" if probe.start or probe.end else ""
        return " ".join(word for word in (probe.tool, pattern and f"`{pattern}`", path, span) if word)

    def __str__(self) -> str:
        return "\n".join([self.head, *self._names(), *self._numbered()])

    @property
    def head(self) -> str:
        """Says each thing that was sought once. What the repository adds to it is redacted."""
        if self.earlier:
            return f"#{self.number} continued, to its end"
        path, names, folder = self.probe.path, self.probe.path.split(), self._folder()
        if folder and len(names) > 1:
            headed = {line.path for line in self.lines if line.number}  # each of those is named below
            rest = [name.removeprefix(folder) for name in names if name not in headed]
            if len(rest) < len(names):
                rest.append("…")
            path = f"{folder}{{{','.join(rest)}}}"
        pattern, remark = self._outcome()
        cut = self.hidden and f"CUT, {self.hidden} more"
        notes = (self.result.failed and "FAILED", remark, redact(self.result.aside), cut)
        remarks = "; ".join(note for note in notes if note)
        return f"#{self.number} {self._command(pattern, path)}" + (f" ({remarks})" if remarks else "")

    def _outcome(self) -> tuple[str, str]:
        """The part of the pattern that was found, and a remark on the rest."""
        pattern, unfound = self.probe.pattern, self.result.unfound
        if self.probe.tool == "missing" and not self.result.failed and self.result.remark != "no such path":
            by_state: dict[str, list[str]] = {}
            for name in dict.fromkeys(pattern.split()):
                by_state.setdefault(unfound.get(name, "exist"), []).append(name)
            if self.number == LOOKUP:  # to list each name that exists would cost too much
                kinds = missing.shapes(by_state.pop("exist", ()))
                by_state |= {"other plain names exist if like": kinds} if kinds else {}
                by_state["the rest"] = ["unchecked"]
            return "", "; ".join(f"{redact(state)}: {' '.join(names)}" for state, names in by_state.items())
        if not unfound:
            return pattern, redact(self.result.remark)
        found = [option for option in search.alternatives(pattern) if option not in unfound]
        return _joined(found), f"no match for {_joined(unfound)}"

    def _folder(self) -> str:
        """The one that all the probe's paths lie in, with its slash. It is not repeated for each file."""
        names = self.probe.path.split()
        if len(names) == 1 and not re.search(r"[*?{\[]", names[0]):
            return f"{names[0].rstrip('/')}/"
        shared = posixpath.commonprefix([re.split(r"[*?{\[]", name)[0] for name in names])
        return shared[: shared.rfind("/") + 1]

    def _names(self) -> Iterator[str]:
        names = [line.text for line in self.lines[self.earlier :] if line.number is None]
        if self.probe.tool == "log":
            yield from map(str.strip, names)
            return
        for folder, group in itertools.groupby(names, key=lambda name: posixpath.dirname(name.rstrip("/"))):
            entries = [name.removeprefix(f"{folder}/") for name in group]
            yield f"{folder}/: {' '.join(entries)}" if folder else " ".join(entries)

    def _numbered(self) -> Iterator[str]:
        folder = self._folder()
        lines = [line for line in self.lines[self.earlier :] if line.number is not None]
        depth = min((len(line.text) - len(line.text.lstrip()) for line in lines), default=0)
        for path, group in itertools.groupby(sorted(lines), key=lambda line: line.path):
            every = list(group)
            kept = [next(line for line in lines if line.path == path)] if self._is_aside(path) else every
            name = f"…{path.removeprefix(folder)}" if folder and path.startswith(folder) else path
            if len(kept) < len(every):
                yield f"{name} (1 of {len(every)}):"
            elif path != self.probe.path:
                yield f"{name}:"
            following = None
            for line in kept:
                text = re.sub(r"(?<=\S)\s{2,}", " ", line.text[depth:])
                yield f":{text}" if line.number == following else f"{line.number}:{text}"
                following = (line.number or 0) + 1

    def _is_aside(self, path: str) -> bool:
        """A test or document that a search of the code met on its way. One line of it is enough."""
        if self.probe.tool != "grep" or self.probe.context or not paths.rank(path):
            return False
        was_named = any(paths.rank(name) or paths.rank(f"{name}/") for name in self.probe.path.split())
        return not was_named and any(not paths.rank(line.path) for line in self.lines)


def _joined(options: Iterable[str]) -> str:
    first, *rest = [*options] or [""]
    return "|".join([first, *(option.removeprefix("(?i)") for option in rest)])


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
