"""Runs one adapter process and exchanges frames with it, never waiting longer than told."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import msgspec

from observerd.extras.prove.protocol import Fault, Reply, Request
from observerd.extras.prove.results import Status
from store.errors import UserError

_LONGEST_FRAME = 16_000_000
_UNSUPPORTED = ("unsupported_method", "unsupported_capability")


@dataclass(frozen=True, slots=True)
class Program:
    argv: list[str]
    env: dict[str, str]
    built_in: bool


class CallFailed(Exception):
    """`fatal`: the process is gone, stuck or talking nonsense, so there is no point in asking it more."""

    def __init__(self, status: Status, message: str, *, fatal: bool = False) -> None:
        super().__init__(message)
        self.status, self.message, self.fatal = status, message, fatal


class Connection:
    def __init__(self, program: Program, log: Callable[[str], None]) -> None:
        try:
            # In a session of its own, Ctrl-C reaches only the runner, and the adapter lives to clean up.
            self._process = subprocess.Popen(
                program.argv,
                env=program.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise UserError(
                f"The adapter {program.argv[0]} cannot be started: {error.strerror}.",
                hint="Check the program that --adapter-command names.",
            ) from error
        self._calls = 0
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        _spawn(self._write, self._process.stdin)
        _spawn(_read, self._process.stdout, self._inbox.put)
        self._logger = _spawn(_read, self._process.stderr, lambda line: log(line.decode(errors="replace")))

    def call(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        self._calls += 1
        self._outbox.put(msgspec.json.encode(Request(str(self._calls), method, params)) + b"\n")
        deadline = time.monotonic() + seconds
        try:
            reply = self._receive(method, deadline)
            while self._is_late(reply):
                reply = self._receive(method, deadline)
        except queue.Empty:
            raise CallFailed("UNKNOWN", f"no answer to `{method}` in {seconds:g} s", fatal=True) from None
        if not reply.ok:
            fault = reply.error or Fault()
            status: Status = "UNKNOWN" if fault.code in _UNSUPPORTED else "ERROR"
            raise CallFailed(status, fault.message or fault.code)
        if reply.id != str(self._calls):
            raise CallFailed("ERROR", f"the answer to `{method}` has the wrong id", fatal=True)
        return reply.result

    def close(self) -> None:
        with contextlib.suppress(CallFailed):
            self.call("close", {}, 2)
        self._outbox.put(b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS says EPERM for an empty group
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._logger.join(2)

    def _is_late(self, reply: Reply) -> bool:
        """It answers a call that was given up on, after a time-out or an interrupt."""
        return reply.id in [str(call) for call in range(1, self._calls)]

    def _receive(self, method: str, deadline: float) -> Reply:
        line = b"\n"
        while line.isspace():
            if (left := deadline - time.monotonic()) <= 0:
                raise queue.Empty
            line = self._inbox.get(timeout=left)
        if not line:
            self._inbox.put(b"")
            raise CallFailed("ERROR", f"the adapter ended without answering `{method}`", fatal=True)
        try:
            return msgspec.json.decode(line, type=Reply)
        except (ValueError, RecursionError) as error:
            message = f"the answer to `{method}` is not a protocol frame ({error}); logs belong on stderr"
            raise CallFailed("ERROR", message, fatal=True) from None

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # the reader reports an adapter that has ended
            while frame := self._outbox.get():
                pipe.write(frame)
                pipe.flush()


def _read(pipe: IO[bytes], deliver: Callable[[bytes], None]) -> None:
    """Deliver each line, then an empty one for the end."""
    with pipe:
        while line := pipe.readline(_LONGEST_FRAME):
            deliver(line)
    deliver(b"")


def _spawn(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread
