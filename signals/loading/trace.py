"""What an agent that starts in a folder is sent."""

from collections.abc import Callable
from pathlib import Path

from signals.loading.claude import Claude
from signals.loading.codex import Codex
from signals.loading.gemini import Gemini
from signals.loading.nearby import Loader, look_around
from signals.loading.records import Agent, Trace
from signals.loading.tracer import Edits, Tracer

_LOADERS: dict[Agent, Callable[[Tracer], Loader]] = {"claude": Claude, "codex": Codex, "gemini": Gemini}
AGENTS = tuple(_LOADERS)


def trace(folder: Path, agent: Agent, *, edits: Edits | None = None, nearby: bool = True) -> Trace:
    """Trace the files as they are, or as they would be after `edits` (new text, or None for no file).

    Without `nearby`, the rest of the checkout is not searched and no skill is listed; `loaded` is the same.
    """
    tracer = Tracer(agent, folder, edits or {})
    loader = _LOADERS[agent](tracer)
    loader.start()
    if nearby:
        loader.skills()
        look_around(tracer, loader)
    return tracer.finish()
