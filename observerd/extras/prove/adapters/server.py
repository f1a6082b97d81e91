"""The adapter's side of the protocol, shared by all that are built in."""

import contextlib
import time
from collections.abc import Callable
from typing import IO, Any

import msgspec

from observerd.extras.prove.adapters.base import Adapter
from observerd.extras.prove.protocol import (
    VERSION,
    Canary,
    Capabilities,
    Cleaned,
    Fault,
    Hello,
    Reply,
    Request,
    Settled,
    Sighting,
)
from observerd.extras.prove.scenarios.shape import Probe, Settle
from store.errors import UserError


class Server:
    _adapter: Adapter

    def __init__(self, name: str, connect: Callable[[], Adapter]) -> None:
        self._name, self._connect = name, connect
        self._canaries: dict[str, Canary] = {}
        self._subjects: list[str] = []
        self._settling = Settle()

    def serve(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        with contextlib.suppress(BrokenPipeError):
            for line in requests:
                request = msgspec.json.decode(line, type=Request)
                replies.write(msgspec.json.encode(self._answer(request)) + b"\n")
                if request.method == "close":
                    return
        if self._subjects:  # the runner was killed
            self._answer(Request("", "cleanup"))

    def _answer(self, request: Request) -> Reply:
        handlers: dict[str, Callable[[dict[str, Any]], object]] = {
            "hello": self._hello,
            "capabilities": self._capabilities,
            "prepare": self._prepare,
            "ingest": lambda params: self._adapter.ingest(self._canaries[params["fixture"]["id"]]),
            "settle": self._settle,
            "probe": self._look,
            "inspect": self._look,
            "agent_query": self._look,
            "read_back": lambda params: Sighting(self._adapter.reads_back(self._canaries[params["fixture"]])),
            "erase": lambda params: self._adapter.erase(params["intent"], self._canaries[params["target"]]),
            "cleanup": self._clean_up,
            "close": lambda params: None,
        }
        try:
            return Reply(request.id, True, handlers[request.method](request.params) or {})
        except Exception as error:  # each vendor's client has exceptions of its own
            return Reply(request.id, False, error=Fault(message=_describe(error)))

    def _hello(self, params: dict[str, Any]) -> Hello:
        self._adapter = self._connect()
        return Hello(VERSION)

    def _capabilities(self, params: dict[str, Any]) -> Capabilities:
        adapter = self._adapter
        return Capabilities(
            self._name,
            adapter.backend,
            adapter.version,
            list(adapter.capabilities),
            out_of_scope=list(adapter.out_of_scope),
        )

    def _prepare(self, params: dict[str, Any]) -> None:
        self._canaries = {canary.id: canary for canary in msgspec.convert(params["fixtures"], list[Canary])}
        self._subjects = params["subjects"]

    def _settle(self, params: dict[str, Any]) -> Settled:
        self._settling = Settle(params["timeout_ms"], params["interval_ms"])
        return Settled("stable", True) if self._wait() else Settled("timeout")

    def _wait(self) -> bool:
        deadline = time.monotonic() + self._settling.timeout_ms / 1000
        while self._adapter.busy():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            time.sleep(min(left, self._settling.interval_ms / 1000))
        return True

    def _look(self, params: dict[str, Any]) -> Sighting:
        probe = msgspec.convert(params["probe"], Probe)
        canary = self._canaries[probe.fixture]
        places = {place for place, text in self._adapter.look(probe, canary) if canary.marker in text.lower()}
        return Sighting(bool(places), sorted(places))

    def _clean_up(self, params: dict[str, Any]) -> Cleaned:
        left = self._adapter.clean_up(self._subjects)
        self._subjects = []
        return Cleaned(True, left)


def _describe(error: Exception) -> str:
    if isinstance(error, UserError):
        return "; ".join(filter(None, (error.message.rstrip("."), error.hint)))
    cause: BaseException = error
    while cause.__cause__:  # clients wrap the one useful sentence in "Connection error."
        cause = cause.__cause__
    return f"{type(error).__name__}: {error}" + ("" if str(cause) in str(error) else f" ({cause})")
