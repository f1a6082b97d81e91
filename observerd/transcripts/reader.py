"""The interface behind which each agent's format lies."""

from collections.abc import Sequence
from typing import Protocol

from observerd.transcripts.records import Context, Event

# Calls that await their result. A bound, because a result may never come.
MAX_OPEN_CALLS = 1_000


class Reader(Protocol):
    context: Context
    # If the last record may have ended the turn without saying so: the seconds of silence that settle it
    patience: float | None

    def read(self, line: bytes) -> Sequence[Event]:
        """What one line adds. Raises Unusable."""
