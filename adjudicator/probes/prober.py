"""Runs probes on one repository, and tells whether a result has changed since."""

import dataclasses
import posixpath
import re
from functools import cached_property

from msgspec.structs import replace

from adjudicator.probes import history, missing, paths, search, symbols, tree
from adjudicator.probes.result import Line, ProbeError, Result
from signals.claim_set import ClaimSet
from signals.git.command import GitError
from signals.git.snapshot import Snapshot
from signals.notes.locations import kind_of
from signals.symbols.files import extension, is_searched
from store.ids import digest
from store.verdicts import Measurement, Probe

MAX_ARGUMENT = 12_000
MAX_UNSEARCHED = 0.1  # of the files


class Prober:
    def __init__(self, claim_set: ClaimSet, repo: Snapshot) -> None:
        self.claim_set = claim_set
        self.repo = repo
        self._results: dict[Probe, Result] = {}
        self._legible: dict[tuple[str, ...], set[str]] = {}
        self._past: dict[str, Prober] = {}
        self._changes: dict[str, frozenset[str] | None] = {}

    def is_note(self, path: str) -> bool:
        """Notes are no evidence for one another, so searches pass over them."""
        note = self.claim_set.notes.get(f"{self.repo.root}/{path}")
        return kind_of(path) is not None or (note is not None and note.kind != "document")

    def is_secret(self, file: str) -> bool:
        """Of a full path. The folders above a checkout, or above a note outside it, say nothing."""
        inside = file.removeprefix(f"{self.repo.root}/")
        return paths.is_secret(posixpath.basename(file) if inside == file else inside)

    @cached_property
    def _searchable(self) -> frozenset[str]:
        return frozenset(p for p in self.repo.files if not paths.is_secret(p) and not self.is_note(p))

    def at(self, commit: str) -> "Prober":
        return self._past.setdefault(commit, Prober(self.claim_set, self.repo.at(commit)))

    def run(self, probe: Probe) -> Result:
        """Never raises: a probe that cannot run has a result marked `failed`."""
        if probe not in self._results:
            try:
                self._results[probe] = self._with_empty_paths(probe, self._measure(probe))
            except ProbeError as error:
                self._results[probe] = Result(remark=str(error), failed=True)
            except GitError as error:
                cause = error.message.replace(f" in {self.repo.root}", "")
                self._results[probe] = Result(
                    remark=cause[:60] + cause[60:][-100:], failed=True, transient=True
                )
        return self._results[probe]

    def _measure(self, probe: Probe) -> Result:
        if max(len(probe.pattern), len(probe.path)) > MAX_ARGUMENT:
            raise ProbeError("the pattern or path is too long")
        selection = paths.Selection(probe.path)
        if probe.tool == "log":
            return history.log(self.repo, probe.pattern, selection)
        path, selected = paths.inside(probe.path), selection.of(self.repo.files)
        if not selected:
            return paths.nothing_at(self.repo, selection)
        if probe.tool == "read" and path in self.repo.files:
            return tree.read(self.repo, path, probe.start, probe.end)
        wants_every_file = probe.tool == "files" and not probe.pattern
        if probe.tool in ("read", "list") or wants_every_file:
            folder = not path or path in self.repo.folders
            return tree.listing(self.repo, path) if folder else tree.matches(selected, selection.names)
        if probe.tool == "missing":
            return self._missing(probe, selection, selected)
        return self._search(probe, selection, selected)

    def _with_empty_paths(self, probe: Probe, result: Result) -> Result:
        """Of several paths, one with no file would otherwise pass for one with no match."""
        names = probe.path.split()
        whole = paths.inside(probe.path)
        is_one_path = len(names) < 2 or whole in self.repo.files or whole in self.repo.folders
        if is_one_path or result.remark == "no such path":
            return result
        empty = [name for name in names if not paths.Selection(name).of(self.repo.files)]
        asides = (result.aside, empty and f"git has no {' '.join(empty)}")
        return dataclasses.replace(result, aside="; ".join(aside for aside in asides if aside))

    def _search(self, probe: Probe, selection: paths.Selection, selected: list[str]) -> Result:
        readable = self._searchable.intersection(selected)
        if probe.tool == "manifest":
            readable = frozenset(filter(paths.is_manifest, readable))
        if not readable:
            how = " as a manifest" if probe.tool == "manifest" else ""
            raise ProbeError(f"nothing there can be searched{how}")
        name = _identifier(probe.pattern)
        pattern = search.word(name) if probe.tool == "symbol" else probe.pattern
        found = search.counts(self.repo, pattern, readable, selection.pathspecs)
        if not found:
            return Result(remark="no match", aside=self._unsearched(readable, selection))
        if probe.tool == "files":
            return search.files(found)
        if probe.tool == "count":
            return search.count(found, selection.names[0])
        if probe.tool == "symbol":
            return symbols.with_uses(
                self.repo, name, search.hits(self.repo, pattern, found), sum(found.values())
            )
        result = search.grep(self.repo, pattern, found, probe.context, wide=probe.wide)
        if not result.lacks:
            return result
        return dataclasses.replace(result, aside=self._unsearched(readable, selection))

    def _unsearched(self, readable: frozenset[str], selection: paths.Selection) -> str:
        """Qualifies an absence. Where much could not be searched, there is no absence to report."""
        key = tuple(selection.pathspecs)
        if key not in self._legible:
            self._legible[key] = search.legible(self.repo, key)
        passed = readable - self._legible[key] - self.repo.symlinks
        texts = sorted(path for path in passed if extension(path) in missing.FILE_TYPES and is_searched(path))
        empty = {path for path, data in self.repo.read_many(texts).items() if not data}
        unread = [path for path in texts if path not in empty]
        if len(unread) > MAX_UNSEARCHED * len(readable):
            raise ProbeError(f"git cannot search {unread[0]}; try to read it")
        return f"{len(unread)} files could not be searched, such as {unread[0]}" if unread else ""

    def _missing(self, probe: Probe, selection: paths.Selection, selected: list[str]) -> Result:
        readable = self._searchable.intersection(selected)
        result = missing.look_up(self.repo, probe.pattern, probe.path, readable)
        if missing.NO_WORD not in result.remark:
            return result
        return dataclasses.replace(result, aside=self._unsearched(readable, selection))

    def keep(self, probe: Probe, shown: int) -> Measurement:
        """What a verdict remembers of a probe, of whose result the model saw so many lines."""
        result = self.run(probe)
        if probe.tool == "read" and shown and result.lines and result.lines[0].number:
            shown = min(shown, len(result.lines))
            if result.whole_file and shown == len(result.lines):
                probe = replace(probe, start=0, end=0)
            else:
                seen = result.lines[:shown]
                passage = replace(probe, start=seen[0].number or 0, end=seen[-1].number or 0)
                return Measurement(passage, shown, _digest(Result(seen), shown))
        return Measurement(probe, shown, _digest(result, shown))

    def unchanged(self, kept: Measurement, since: str) -> bool | None:
        """Whether the result is as it was at the commit `since`, line numbers aside. None: cannot tell."""
        probe = kept.probe
        try:
            if not self._could_affect(probe, since):
                return True
            if probe.tool == "read" and probe.end and (path := paths.inside(probe.path)) in self.repo.files:
                return _holds_passage(tree.numbered(self.repo, path), kept)
        except ProbeError:
            return False
        except GitError:
            return None
        result = self.run(probe)
        return None if result.transient else _digest(result, kept.shown) == kept.digest

    def _could_affect(self, probe: Probe, since: str) -> bool:
        if since not in self._changes:
            self._changes[since] = self.repo.changed_since(since)
        changed = self._changes[since]
        return changed is None or bool(paths.Selection(probe.path).of(changed))


def _identifier(name: str) -> str:
    """The last part of a name such as `Cart.total()`."""
    return re.split(r"[.:#]", name.strip().removesuffix("()"))[-1]


def _digest(result: Result, shown: int) -> str:
    cut = bool(result.more) or len(result.lines) > shown
    # Depth counts only so far, as in the digests that are already stored.
    lines = (
        part for line in result.lines[:shown] for part in (line.path, re.sub("^ {7,}", " " * 6, line.text))
    )
    return digest(result.remark, str(cut), *lines)


def _holds_passage(lines: list[Line], kept: Measurement) -> bool:
    starts = sorted(range(len(lines)), key=lambda at: abs((lines[at].number or 0) - kept.probe.start))
    return any(
        _digest(Result(tuple(lines[at : at + kept.shown])), kept.shown) == kept.digest for at in starts
    )
