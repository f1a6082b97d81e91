"""Whether a claim gets to the agent, and if not, why."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from observerd.extras.diagnose.history.lineage import flat
from signals.loading.caps import NEAR
from signals.loading.records import AGENT_NAMES, Loaded, Trace
from signals.loading.tracer import real
from signals.notes.index import INDEX
from signals.notes.memory import memory_dir
from signals.notes.note import Note
from store.records import Claim


@dataclass(frozen=True)
class Reach:
    way: Literal["loaded", "indexed", "unindexed", "cut off", "not loaded"]
    why: str


def reach_of(claim: Claim, trace: Trace, notes: Mapping[str, Note]) -> Reach:
    """By the agent's loading rules, for the files as they are now."""
    path = Path(claim.file or "")
    loaded = {real(item.file): item for item in trace.loaded}
    if path in loaded:
        return _within(claim, loaded[path])
    memory = memory_dir(trace.folder) if trace.agent == "claude" else None
    if memory and path.is_relative_to(real(memory)):
        return _through_index(path, loaded.get(real(memory / INDEX)), notes)
    for unloaded in trace.on_demand:
        if real(unloaded.file) == path:
            return Reach("not loaded", f"loaded only {unloaded.reason}")
    reasons = (unloaded.reason for unloaded in trace.not_loaded if real(unloaded.file) == path)
    reason = next(reasons, f"{AGENT_NAMES[trace.agent]} does not read this file")
    return Reach("not loaded", f"not loaded: {reason}")


def open_note(trace: Trace, root: Path) -> str | None:
    """The note at the root that a new line must go into; None where auto-memory serves and has room."""
    indexes = [loaded for loaded in trace.loaded if loaded.kind == "memory"]
    is_full = any(loaded.cap and loaded.cap.share > NEAR for loaded in indexes)
    if trace.agent == "claude" and memory_dir(trace.folder) and not is_full:
        return None
    own = [item.file for item in trace.loaded if item.kind in ("project", "local")]
    at_root = (file.name for file in own if file.parent == root)
    return next(at_root, "GEMINI.md" if trace.agent == "gemini" else "AGENTS.md")


def names(text: str, note: Path) -> bool:
    """Whether an index with this text leads to the note."""
    pattern = rf"(?<![\w.-]){re.escape(note.name)}\b|\[\[{re.escape(note.stem)}[\]|#]"
    return bool(re.search(pattern, unquote(text), re.IGNORECASE))


def _within(claim: Claim, loaded: Loaded) -> Reach:
    if loaded.garbled:
        return Reach("not loaded", "garbled: the file is not UTF-8")
    if flat(claim.text) not in flat(loaded.text):
        if any(claim.line_start <= line.number <= claim.line_end for line in loaded.lost):
            return Reach("cut off", f"cut off: the file needs {loaded.cap}")
        if claim.kind == "description":
            return Reach("not loaded", "not loaded: front matter is left out")
    return Reach("loaded", "loaded at the start")


def _through_index(path: Path, index: Loaded | None, notes: Mapping[str, Note]) -> Reach:
    if index:
        # A long index is often split, so a note that it lists may list others.
        others = (note for note in notes.values() if note.path not in (path, real(index.file)))
        listed = (note for note in others if names(index.text, note.path))
        if names(index.text, path) or any(names(note.text, path) for note in listed):
            return Reach("indexed", f"listed in {INDEX}, for the agent to open")
        if any(names(line.text, path) for line in index.lost):
            return Reach("cut off", f"its line in {INDEX} is cut off: the index needs {index.cap}")
    return Reach("unindexed", f"unindexed: {INDEX} does not list it")
