"""Git runs in other processes, so it can work while we do."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Ahead(Generic[T]):
    """Work that starts now, on a thread. Unlike `concurrent.futures`, it costs nothing to import."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._outcome: T | Exception
        self._thread = threading.Thread(target=self._do, args=(work,), daemon=True)
        self._thread.start()

    def _do(self, work: Callable[[], T]) -> None:
        try:
            self._outcome = work()
        except Exception as error:
            self._outcome = error

    def result(self) -> T:
        self._thread.join()
        if isinstance(self._outcome, Exception):
            raise self._outcome.with_traceback(None)
        return self._outcome
