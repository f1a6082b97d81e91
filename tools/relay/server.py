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
from tools.relay.prompt import Json, digest, input_tokens, parts
from tools.relay.replies import content_blocks, event_stream, message

ROUTE = re.compile(rf"(?:/(?P<lane>{NAME.pattern}))?/v1/messages(?P<count>/count_tokens)?")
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
            request = _checked(json.loads(body), counting=bool(route["count"]))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            self._refuse(400, "invalid_request_error", f"Not a Messages API request: {error!r}")
            return
        if route["count"]:
            self._respond(200, {"input_tokens": input_tokens(request)})
        else:
            with suppress(ConnectionError):  # The request stays pending; its reply will serve a rerun.
                self._relay(route["lane"] or "default", request)

    def _relay(self, lane: str, request: Json) -> None:
        cache = self.server.open_lane(lane)
        exchange = self.server.folder.lane(lane).record(request)
        usage = input_usage(request, _cache_read(cache, exchange, request))
        streaming = request.get("stream")
        self._start(200, "text/event-stream" if streaming else "application/json")
        # JSON may start with white space, so both forms can keep a client's read time-out at bay.
        blocks = self._wait(
            exchange, request, b'event: ping\ndata: {"type": "ping"}\n\n' if streaming else b" "
        )
        if blocks:
            cache.write(request)
            reply = message(request, exchange.id, blocks, usage)
            self.wfile.write((event_stream(reply) if streaming else json.dumps(reply)).encode())

    def _wait(self, exchange: Exchange, request: Json, keep_alive: bytes) -> list[Json] | None:
        refused, last_sent = None, monotonic()
        if exchange.reply() is None:
            exchange.file("pending").touch()
        while True:
            if (text := exchange.reply()) not in (None, refused):
                try:
                    blocks = content_blocks(request, text or "")
                except ToolError as error:
                    refused = text
                    exchange.file("pending").touch()
                    print(f"{exchange.file('reply')}: {error} Still waiting.", file=sys.stderr)
                else:
                    exchange.file("pending").unlink(missing_ok=True)
                    return blocks
            if self.server.stopping.wait(POLL_SECONDS):
                return None
            if monotonic() - last_sent >= self.server.keep_alive_seconds:
                self.wfile.write(keep_alive)
                last_sent = monotonic()

    def _start(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def _respond(self, status: int, body: Json) -> None:
        self._start(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def _refuse(self, status: int, kind: str, reason: str) -> None:
        self._respond(status, {"type": "error", "error": {"type": kind, "message": reason}})

    def log_message(self, format: str, *args: object) -> None:
        """The folder is the log."""


def _checked(request: Json, *, counting: bool) -> Json:
    if not isinstance(request["model"], str) or not request["messages"]:
        raise ValueError("model and messages are required")
    if not counting and request["max_tokens"] < 1:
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
