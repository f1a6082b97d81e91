"""The process of a built-in adapter, which speaks the adapter's side of the protocol."""

import contextlib
import json
import logging
import os
import pkgutil
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import msgspec

from observerd.extras.prove import protocol
from observerd.extras.prove.adapters.base import Adapter, Setup
from observerd.extras.prove.adapters.registry import ADAPTERS
from observerd.extras.prove.network import refuse_outside
from observerd.extras.prove.protocol import Canary, Capabilities, Cleaned, Reply, Request, Settled, Sighting
from observerd.extras.prove.scenarios.shape import AdapterChoice, Probe
from store.errors import UserError


class Server:
    _adapter: Adapter

    def __init__(self) -> None:
        self._canaries: dict[str, Canary] = {}
        self._subjects: list[str] = []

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
            return Reply(request.id, False, error=protocol.Fault(message=_describe(error)))

    def _hello(self, params: dict[str, Any]) -> protocol.Hello:
        """The runner says in the environment which adapter this is."""
        config = json.loads(os.environ[protocol.CONFIG_VARIABLE])
        choice = AdapterChoice(os.environ[protocol.NAME_VARIABLE], os.environ[protocol.MODE_VARIABLE], config)
        entry, scratch = ADAPTERS[choice.name], Path(os.environ[protocol.SCRATCH_VARIABLE])
        connect = pkgutil.resolve_name(f"{__package__}.{entry.target}")
        self._adapter = connect(Setup(entry.mode(choice), entry.base_url(choice), choice.config, scratch))
        return protocol.Hello(protocol.VERSION)

    def _capabilities(self, params: dict[str, Any]) -> Capabilities:
        adapter = self._adapter
        return Capabilities(
            os.environ[protocol.NAME_VARIABLE],
            adapter.backend,
            adapter.version,
            list(adapter.capabilities),
            out_of_scope=list(adapter.out_of_scope),
        )

    def _prepare(self, params: dict[str, Any]) -> None:
        self._canaries = {canary.id: canary for canary in msgspec.convert(params["fixtures"], list[Canary])}
        self._subjects = params["subjects"]

    def _settle(self, params: dict[str, Any]) -> Settled:
        deadline = time.monotonic() + params["timeout_ms"] / 1000
        while self._adapter.busy():
            if (left := deadline - time.monotonic()) <= 0:
                return Settled("timeout")
            time.sleep(min(left, params["interval_ms"] / 1000))
        return Settled("stable", True)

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


if __name__ == "__main__":
    # Vendors' clients print and log freely; none of it may end up among the frames.
    frames = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    logging.disable()
    warnings.simplefilter("ignore")
    if os.environ[protocol.NETWORK_VARIABLE] != "1":
        sys.addaudithook(refuse_outside)
    Server().serve(sys.stdin.buffer, frames)
