"""Makes the calls of one run, checks the shape of each answer, and records both."""

import json
import time
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from observerd.extras.prove.connection import CallFailed, Connection, Program
from observerd.extras.prove.privacy import Redactor, digest
from observerd.extras.prove.protocol import VERSION, Hello
from observerd.extras.prove.results import Event, Status

T = TypeVar("T")

_STARTING = 60  # seconds; importing a vendor's client can take far longer than any call


class Journal:
    def __init__(
        self,
        program: Program,
        run_id: str,
        redactor: Redactor,
        timeout: float,
        log: Callable[[str], None],
    ) -> None:
        self.program, self.run_id, self.redactor = program, run_id, redactor
        self._timeout, self._log = timeout, log
        self.events: list[Event] = []
        self.phase = "prepare"
        self._connection = Connection(program, self._relay)

    def greet(self) -> None:
        hello = self.call("hello", Hello, {"protocol": VERSION}, longer=_STARTING)
        if hello.protocol != VERSION:
            raise CallFailed("ERROR", f"the adapter speaks {hello.protocol}, not {VERSION}", fatal=True)

    def call(self, method: str, shape: type[T], params: dict[str, Any], *, longer: float = 0) -> T:
        params = {"run_id": self.run_id, **params}
        details = self._payload("request", params)
        if probe := params.get("probe"):
            details["probe"] = probe.id
        try:
            result = self._connection.call(method, params, self._timeout + longer)
            details |= self._payload("response", result)
            answer = _checked(method, {} if result is None else result, shape)
        except CallFailed as failure:
            failure.message = self.redactor.line(failure.message)
            self._record(method, failure.status, details | {"error": failure.message})
            raise
        except KeyboardInterrupt:
            self._record(method, "UNKNOWN", details | {"error": "interrupted"})
            raise
        for flag in ("found", "stable", "cleaned"):
            if hasattr(answer, flag):
                details[flag] = json.dumps(getattr(answer, flag))
        self._record(method, "PASS", details)
        return answer

    def restart(self) -> None:
        self.close()
        self._connection = Connection(self.program, self._relay)
        self.greet()

    def close(self) -> None:
        self._connection.close()

    def _relay(self, line: str) -> None:
        if line.strip():
            self._log(f"adapter: {self.redactor.line(line)}")

    def _payload(self, name: str, value: object) -> dict[str, str]:
        data = msgspec.json.encode(value, order="sorted")
        raw = {name: self.redactor.text(data.decode())} if self.redactor.raw else {}
        return {f"{name}_sha256": digest(data), **raw}

    def _record(self, method: str, status: Status, details: dict[str, str]) -> None:
        now = time.time_ns() // 1_000_000
        self.events.append(Event(len(self.events) + 1, now, self.phase, method, status, details))


def _checked(method: str, result: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(result, shape)
    except msgspec.ValidationError as error:
        raise CallFailed("ERROR", f"the answer to `{method}` has the wrong shape: {error}") from None
