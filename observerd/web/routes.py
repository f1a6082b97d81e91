"""The page's routes. Every decision goes through `observerd.review.actions`, as in the terminal."""

import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from observerd.base import config, display
from observerd.base.config import Config
from observerd.base.failures import explain
from observerd.base.opening import open_store
from observerd.base.review_settings import NEXT_DESTINATION, Destination
from observerd.observer.listing import origin
from observerd.review import actions, cards, drafting, queue, recovery, verifying
from observerd.review.actions import Receipt
from observerd.review.edits import archive
from observerd.web import overview
from store import decisions, findings, projects
from store.db import Store
from store.decisions import Proposal
from store.errors import UserError

_HERE = Path(__file__).parent
_PAGE_SIZE = 100
_KEPT_OUTCOMES = 50
_VIEW = ("project", "all")  # what a visit to the queue keeps from link to link


@dataclass(frozen=True)
class Visit:
    """One request, with its query and form fields."""

    db: Store
    config: Config
    fields: Mapping[str, str]

    @property
    def to(self) -> Destination:
        chosen = self.fields.get("to")
        return chosen if chosen in NEXT_DESTINATION else self.config.review.add_to

    def proposals(self) -> list[Proposal]:
        found = queue.find(self.db, self.config, self.fields.get("ids", "").split() or [""])
        several_texts = "fix" in self.fields and any(
            one.claim != found[0].claim or one.addition for one in found[1:]
        )
        if len({proposal.project_id for proposal in found}) > 1 or several_texts:
            raise UserError("These proposals are not one decision.", hint="Decide on them one by one.")
        return [queue.with_fix(found[0], self.fields["fix"])] if "fix" in self.fields else found

    def part(self, rows: list[object]) -> dict[str, object]:
        """One screenful of a long list."""
        asked = self.fields.get("from", "")
        start = int(asked) if asked.isdecimal() and len(asked) < 10 else 0
        stop = start + _PAGE_SIZE
        return {"rows": rows[start:stop], "total": len(rows), "more": stop if stop < len(rows) else None}


def _as_text(value: object) -> object:
    """Jinja escapes markup; this spells out the control and bidi characters that it lets through."""
    return display.escape(value) if type(value) is str else value


def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(_HERE / "templates")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, finalize=_as_text, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {
        "short_path": display.short_path,
        "plural": display.plural,
        "basename": lambda path: Path(path).name,
        "moment": lambda at: time.strftime("%Y-%m-%d %H:%M", time.localtime(at)),
        "origin": origin,
        "level": queue.level_of,
        "reason": queue.reason_for,
        "place": queue.place_of,
        "short_place": lambda proposal: queue.place_of(proposal, lambda path: Path(path).name),
        "title_of": cards.title_of,
        "archive_folder": lambda decision: display.short_path(archive.folder(decision)),
    }
    templates.globals |= {"questions": verifying.QUESTIONS, "running": verifying.RUNNING}
    return templates


@dataclass
class Site:
    base: str
    project_id: str | None
    everything: bool
    templates: jinja2.Environment = field(default_factory=_templates)
    outcomes: dict[str, Receipt | UserError] = field(default_factory=dict)  # shown after the redirect

    def app(self) -> Starlette:
        routes = [
            Route("/", self._handler(self.overview)),
            Route("/queue", self._handler(self.queue), methods=["GET", "POST"]),
            Route("/findings", self._handler(self.findings)),
            Route("/archive", self._handler(self.archive)),
            Route("/approve", self._handler(self._deciding(_approve)), methods=["POST"]),
            Route("/reject", self._handler(self._deciding(_reject)), methods=["POST"]),
            Route("/snooze", self._handler(self._deciding(_snooze)), methods=["POST"]),
            Route("/draft", self._handler(self.draft), methods=["POST"]),
            Route("/undo", self._handler(self._deciding(_undo)), methods=["POST"]),
            Mount("/static", StaticFiles(directory=_HERE / "static")),
        ]
        return Starlette(routes=[Mount(self.base, routes=routes)])

    def _handler(self, view: Callable[[Visit], Response]) -> Callable[[Request], Awaitable[Response]]:
        def answer(fields: dict[str, str]) -> Response:
            try:
                with open_store() as db:
                    settings = config.load()
                    recovery.catch_up(db, settings)
                    return view(Visit(db, settings, fields))
            except Exception as error:
                page = self.templates.get_template("base.html")
                return HTMLResponse(page.render(base=self.base, error=explain(error)), 500)

        async def handle(request: Request) -> Response:
            form = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
            return await run_in_threadpool(answer, {**request.query_params, **dict(form)})

        return handle

    def _page(self, name: str, visit: Visit, **values: object) -> Response:
        outcome = self.outcomes.get(visit.fields.get("done", ""))
        shared = {
            "base": self.base,
            "page": name,
            "fields": visit.fields,
            "waiting": len(queue.proposals(visit.db, visit.config, self.project_id)),
            "roots": {p.id: p.root for gone in (False, True) for p in projects.known(visit.db, missing=gone)},
            "error" if isinstance(outcome, UserError) else "receipt": outcome,
        }
        return HTMLResponse(self.templates.get_template(f"{name}.html").render(shared | values))

    def overview(self, visit: Visit) -> Response:
        return self._page(
            "overview", visit, overview=overview.gather(visit.db, visit.config, self.project_id)
        )

    def queue(self, visit: Visit) -> Response:
        """Posting to it decides nothing: it shows the diff for the user's own fix."""
        db, fields = visit.db, visit.fields
        project_id = fields.get("project") or self.project_id
        everything = fields["all"] == "1" if fields.get("all") else self.everything
        wanted = fields.get("id", "")
        known = queue.proposals(db, visit.config, project_id, everything=True)
        usual = known if everything else queue.proposals(db, visit.config, project_id)
        extra = [proposal for proposal in known if proposal.id == wanted and proposal not in usual]
        groups = queue.by_cause(extra + usual, alone=[wanted] if fields.get("alone") else [])
        index = next((i for i, group in enumerate(groups) if any(p.id == wanted for p in group)), 0)
        values: dict[str, object] = {
            "groups": groups,
            "index": index,
            "everything": everything,
            "to": visit.to,
            "next_to": NEXT_DESTINATION[visit.to],
            "has_model": visit.config.model.backend != "none",
        }
        try:
            chosen = visit.proposals() if "fix" in fields else groups[index] if groups else None
        except UserError as error:
            chosen, values["error"] = groups[index] if groups else None, error
        card = cards.card_for(db, visit.config, chosen, visit.to) if chosen else None
        view = {key: fields[key] for key in _VIEW if fields.get(key)}
        edited = "fix" in fields and "error" not in values
        return self._page("queue", visit, card=card, view=view, edited=edited, **values)

    def findings(self, visit: Visit) -> Response:
        query = visit.fields.get("q", "").strip()
        if query:
            found = findings.search(visit.db, query, self.project_id, superseded=True)
        else:
            found = findings.latest(visit.db, self.project_id, superseded=True)
        return self._page("findings", visit, **visit.part([*found]))

    def archive(self, visit: Visit) -> Response:
        in_force = decisions.in_force(visit.db, project_id=self.project_id)
        return self._page("archive", visit, **visit.part([*reversed(in_force)]))

    def draft(self, visit: Visit) -> Response:
        """Has the chosen model write a draft, and goes back to the card. It decides nothing."""
        key, fields = secrets.token_hex(4), visit.fields
        try:
            model = drafting.chosen_model(visit.db, visit.config)
            for problem in drafting.draft_now(visit.db, visit.config, model, visit.proposals()):
                raise UserError(problem.message, hint=problem.hint)
        except UserError as error:
            self.outcomes[key] = error
        query = {name: fields[name] for name in _VIEW if fields.get(name)}
        query |= {"done": key, "id": fields.get("ids", "").partition(" ")[0]}
        return RedirectResponse(f"{self.base}/queue?{urlencode(query)}", 303)

    def _deciding(self, decide: Callable[[Visit], Receipt]) -> Callable[[Visit], Response]:
        def view(visit: Visit) -> Response:
            key, fields = secrets.token_hex(4), visit.fields
            query = {name: fields[name] for name in _VIEW if fields.get(name)} | {"done": key}
            try:
                receipt = self.outcomes[key] = decide(visit)
                query["id"] = _next_id(receipt) or fields.get("next", "")
            except UserError as error:
                self.outcomes[key] = error
                query["id"] = fields.get("ids", "").partition(" ")[0]
            for old in list(self.outcomes)[:-_KEPT_OUTCOMES]:
                self.outcomes.pop(old, None)
            page = "archive" if fields.get("back") == "archive" else "queue"
            return RedirectResponse(f"{self.base}/{page}?{urlencode(query)}", 303)

        return view


def _next_id(receipt: Receipt) -> str | None:
    """What an undo brought back, or a copy that an approval left."""
    if receipt.decision and receipt.decision.undoes:
        return receipt.proposals[0].id
    return next((copy.proposal_id for copy in receipt.copies), None)


def _approve(visit: Visit) -> Receipt:
    shown = visit.fields.get("shown", "")
    return actions.approve_one(visit.db, visit.config, visit.proposals(), to=visit.to, shown=shown)


def _reject(visit: Visit) -> Receipt:
    if visit.fields.get("shared"):
        return actions.reject_shared(visit.db, visit.config, visit.proposals())
    return actions.reject(visit.db, visit.proposals())


def _snooze(visit: Visit) -> Receipt:
    return actions.snooze(visit.db, visit.config, visit.proposals())


def _undo(visit: Visit) -> Receipt:
    return actions.undo(visit.db, visit.config, visit.fields.get("id", ""))
