"""One measured figure."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began
