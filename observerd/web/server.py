"""Serves the page on loopback, to the one person who has its address."""

import contextlib
import secrets
import socket

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from observerd.web.routes import application
from observerd.web.visit import Site
from store.errors import UserError

HOST = "127.0.0.1"
_HEADERS = {
    b"content-security-policy": b"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
    b"cache-control": b"no-store",
}


class Guard:
    """The token is the first part of every path. A cookie would also go to every other local port."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{HOST}:{port}", f"localhost:{port}"}

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        if host not in self.hosts:
            return "This page answers only on loopback, under its own address."
        if origin != f"http://{host}" and (origin or scope["method"] not in ("GET", "HEAD")):
            return "This request did not come from the page itself."
        token = [*scope["path"].split("/"), ""][1]
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return "Open the address that `observerd review --web` printed. It is new on every run."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS.items()]
            await send(message)

        objection = self._objection(scope)
        answer = PlainTextResponse(objection, 403) if objection else self.app
        await answer(scope, receive, send_with_headers)


def serve(port: int, project_id: str | None, everything: bool) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UserError(
            f"Port {port} cannot be used: {error.strerror}.",
            hint="Leave out --port, and a free one is chosen.",
        ) from error
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    app = Guard(application(Site(f"/{token}", project_id, everything)), token, port)
    print(f"Review at http://{HOST}:{port}/{token}/ (Ctrl-C stops it)", flush=True)
    config = uvicorn.Config(
        app, log_level="error", lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=5
    )
    with listener, contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
