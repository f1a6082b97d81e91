"""The HTTP side: record each request, hold it until it has a reply, and bill it."""

import json
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from urllib.parse import unquote, urlsplit

from tools.installed import ToolError
from tools.relay.cache import MAX_MARKS, PromptCache, input_usage
from tools.relay.folder import NAME, Exchange, Folder, write_atomically
from tools.relay.prompt import Json, digest, parts
from tools.relay.replies import check_reply, message

ROUTE = re.compile(rf"(?:/(?P<lane>{NAME.pattern}))?/v1/messages")
POLL_SECONDS = 0.2


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder: Folder, port: int, keep_alive_seconds: float) -> None:
        self.folder = folder
        self.keep_alive_seconds = keep_alive_seconds
        self.stopping = threading.Event()
        self._caches: dict[str, PromptCache] = {}
        self._lock = threading.Lock()
        super().__init__(("127.0.0.1", port), Handler)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def open_lane(self, name: str) -> PromptCache:
        """Each lane starts with a cold cache, as the audit of one project would."""
        with self._lock:
            if name not in self._caches:
                self.folder.lane(name).begin()
                self._caches[name] = PromptCache()
            return self._caches[name]

    def finish_lanes(self) -> None:
        with self._lock:
            for name in self._caches:
                self.folder.lane(name).finish()


@contextmanager
def serving(folder: Folder, port: int = 0, keep_alive_seconds: float = 5) -> Iterator[Relay]:
    """A relay in a thread of this process. Its lanes are finished when it ends."""
    folder.path.mkdir(parents=True, exist_ok=True)
    with Relay(folder, port, keep_alive_seconds) as relay:
        threading.Thread(target=relay.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.stopping.set()
            relay.shutdown()
            relay.finish_lanes()


class Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        try:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            route = ROUTE.fullmatch(unquote(urlsplit(self.path).path))
            if route is None:
                self._refuse(404, "not_found_error", "The relay serves [/LANE]/v1/messages.")
                return
            request = _checked(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            self._refuse(400, "invalid_request_error", f"Not a Messages API request: {error!r}")
            return
        with suppress(ConnectionError):  # The request stays pending; its reply will serve a rerun.
            self._relay(route["lane"] or "default", request)

    def _relay(self, lane: str, request: Json) -> None:
        cache = self.server.open_lane(lane)
        exchange = self.server.folder.lane(lane).record(request)
        usage = input_usage(request, _cache_read(cache, exchange, request))
        self._start(200)
        if text := self._wait(exchange, request):
            cache.write(request)
            self.wfile.write(json.dumps(message(request, exchange.id, text, usage)).encode())

    def _wait(self, exchange: Exchange, request: Json) -> str | None:
        refused, last_sent = None, monotonic()
        if exchange.reply() is None:
            exchange.file("pending").touch()
        while True:
            text = exchange.reply()
            if text is not None and text != refused:
                try:
                    check_reply(request, text)
                except ToolError as error:
                    refused = text
                    exchange.file("pending").touch()
                    print(f"{exchange.file('reply')}: {error} Still waiting.", file=sys.stderr)
                else:
                    exchange.file("pending").unlink(missing_ok=True)
                    return text.strip()
            if self.server.stopping.wait(POLL_SECONDS):
                return None
            if monotonic() - last_sent >= self.server.keep_alive_seconds:
                self.wfile.write(b" ")  # JSON may start with white space; this holds off a read time-out
                last_sent = monotonic()

    def _start(self, status: int) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()

    def _refuse(self, status: int, kind: str, reason: str) -> None:
        self._start(status)
        self.wfile.write(json.dumps({"type": "error", "error": {"type": kind, "message": reason}}).encode())

    def log_message(self, format: str, *args: object) -> None:
        """The folder is the log."""


def _checked(request: Json) -> Json:
    if not isinstance(request["model"], str) or not request["messages"]:
        raise ValueError("model and messages are required")
    if request.get("tools") or request.get("stream"):
        raise ValueError("the relay serves neither tools nor streams, which observerd does not use")
    if request["max_tokens"] < 1:
        raise ValueError("max_tokens must be positive")
    if sum(part.cache_mark for part in parts(request)) > MAX_MARKS:
        raise ValueError(f"at most {MAX_MARKS} blocks may have cache_control")
    return request


def _cache_read(cache: PromptCache, exchange: Exchange, request: Json) -> int:
    """Requests that waited side by side could not share a prefix. An instant replay must not let them."""
    read = cache.readable_tokens(request)
    marks = digest([part.cache_mark for part in parts(request)])
    first_time = exchange.file(f"{marks}.cache-read")
    if first_time.exists():
        return min(read, int(first_time.read_text()))
    write_atomically(first_time, str(read))
    return read
