"""A loopback HTTP server for stand-ins: methods marked with `route` answer in JSON."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


class Refusal(Exception):
    def __init__(self, status, detail="no"):
        self.status, self.detail = status, detail


def route(pattern):
    """`pattern` is matched against "METHOD /path"; its groups follow the request as arguments."""

    def mark(method):
        method.pattern = pattern
        return method

    return mark


class JsonServer:
    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                request = SimpleNamespace(headers=self.headers, query=dict(parse_qsl(url.query)), body=body)
                try:
                    status, answer = 200, stand_in.dispatch(f"{self.command} {url.path}", request)
                except Refusal as refusal:
                    status, answer = refusal.status, {"detail": refusal.detail}
                data = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_DELETE = answer

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def dispatch(self, line, request):
        for name in dir(type(self)):
            pattern = getattr(getattr(type(self), name), "pattern", None)
            if pattern and (match := re.fullmatch(pattern, line)):
                return getattr(self, name)(request, *match.groups())
        raise Refusal(405, f"no route for {line}")
