"""The page's routes: from a request to a view or a decision, and back to a response."""

import threading
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from observerd.base import config
from observerd.base.failures import explain
from observerd.base.opening import open_store
from observerd.review import recovery
from observerd.web import deciding, lists, overview, queue_page, rendering
from observerd.web.visit import Page, Site, Visit

View = Callable[[Visit], Page | str]  # a page, or the address to go on to

_PAGES: dict[str, View] = {
    "/": overview.show,
    "/fix": queue_page.one_diff,
    "/findings": lists.show_findings,
    "/archive": lists.show_archive,
    "/exports": lists.show_export,
}
_ACTS: dict[str, deciding.Act] = {
    "/approve": deciding.approve,
    "/reject": deciding.reject,
    "/snooze": deciding.snooze,
    "/draft": deciding.draft,
    "/undo": deciding.undo,
    "/supersede": deciding.supersede,
}
_ONE_AT_A_TIME = threading.Lock()  # the second half of a double click must find the first one's answer


def application(site: Site) -> Starlette:
    def handler(view: View) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            return await run_in_threadpool(_answer, site, view, await _fields(request))

        return handle

    async def keep(request: Request) -> Response:
        """Called as the user types, so it waits for nothing."""
        fields = await _fields(request)
        site.sitting.write(site.sitting.latest(fields.get("id", "")), fields.get("typed", ""))
        return Response(status_code=204)

    posts = {path: partial(deciding.carry_out, act) for path, act in _ACTS.items()}
    routes = [
        *(Route(path, handler(view)) for path, view in _PAGES.items()),
        *(Route(path, handler(view), methods=["POST"]) for path, view in posts.items()),
        Route("/queue", handler(queue_page.show), methods=["GET", "POST"]),
        Route("/keep", keep, methods=["POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
    ]
    return Starlette(routes=[Mount(site.base, routes=routes)])


async def _fields(request: Request) -> dict[str, str]:
    form = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
    return {**request.query_params, **dict(form)}


def _answer(site: Site, view: View, fields: dict[str, str]) -> Response:
    try:
        with _ONE_AT_A_TIME, open_store() as db:
            visit = Visit(site, db, config.load(), fields)
            recovery.catch_up(db, visit.config)
            shown = view(visit)
            if isinstance(shown, str):
                return RedirectResponse(shown, 303)
            return HTMLResponse(rendering.render(shown, visit))
    except Exception as error:
        return HTMLResponse(rendering.failure(site.base, explain(error)), 500)
