"""A loopback model that answers the observer at once, and records the size of each request."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

CHARACTERS_PER_TOKEN = 3.5
MAX_TOKENS = 8_000

# From the number of the call and the conversation that it shows, the findings to offer.
Answer = Callable[[int, str], list[dict[str, str]]]


def tokens_of(request: object) -> int:
    """Of its whole body, as the SDK writes it."""
    body = json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode()
    return round(len(body) / CHARACTERS_PER_TOKEN)


class StandIn(HTTPServer):
    def __init__(self, answer: Answer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.tokens: list[int] = []  # of each request's whole body


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        request, tokens = json.loads(body), self.server.tokens
        tokens.append(tokens_of(request))
        found = self.server.answer(len(tokens), request["messages"][0]["content"][-1]["text"])
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [{"type": "text", "text": json.dumps({"findings": found})}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": tokens[-1], "output_tokens": 50},
        }
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(message).encode())


@contextmanager
def standing_in(answer: Answer) -> Iterator[StandIn]:
    with StandIn(answer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
