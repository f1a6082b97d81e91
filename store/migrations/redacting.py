"""What the upgrade that redacts a store shares with the code that runs it."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

TRACES_LEFT = "traces-left"  # a cursor: the rows are redacted, but the files may still hold their old bytes

# The kind, start and end of each secret in a text. It is handed in, because it lives in a layer above.
FindSecrets: TypeAlias = Callable[[str], Sequence[tuple[str, int, int]]]
