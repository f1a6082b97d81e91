"""Fills a template, with all that every page shows: the tabs, the last receipt and the undo button."""

import secrets
import time
from functools import cache
from pathlib import Path

import jinja2

from observerd.auditing.exports import audited_exports
from observerd.base import display
from observerd.observer.listing import origin
from observerd.review import actions, queue, verifying
from observerd.review.actions import Receipt
from observerd.review.edits import archive
from observerd.web.listing import Listing, listing
from observerd.web.visit import Page, Visit
from store import decisions, projects
from store.errors import UserError


def _as_text(value: object) -> object:
    """Jinja escapes markup; this spells out the control and bidi characters that it lets through."""
    return display.escape(value) if type(value) is str else value


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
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
        "end_of": queue.end_of,
        "headline": actions.headline_of,
        "archive_folder": lambda decision: display.short_path(archive.folder(decision)),
    }
    templates.globals |= {
        "questions": verifying.QUESTIONS,
        "running": verifying.RUNNING,
        "nonce": lambda: secrets.token_hex(8),
    }
    return templates


def failure(base: str, error: UserError) -> str:
    return _templates().get_template("base.html").render(base=base, error=error)


def render(page: Page, visit: Visit) -> str:
    listed = page.values.get("listed")
    shared = {
        "base": visit.site.base,
        "page": page.name,
        "visit": visit,
        "fields": visit.fields,
        "waiting": (listed if isinstance(listed, Listing) else listing(visit)).total,
        "has_exports": bool(audited_exports(visit.db)),
        "undoable": visit.sitting.last_in_force(visit.db),
        "roots": {p.id: p.root for gone in (False, True) for p in projects.known(visit.db, missing=gone)},
    }
    return _templates().get_template(f"{page.name}.html").render({**shared, **_outcome(visit), **page.values})


def _outcome(visit: Visit) -> dict[str, object]:
    """An address may be old, as after Back. A receipt is shown only while it is true."""
    outcome = visit.site.outcomes.get(visit.fields.get("done", ""))
    if not isinstance(outcome, Receipt):
        return {"error": outcome}
    first = outcome.proposals[0].id
    about_it = [one for one in decisions.history(visit.db) if any(p.id == first for p in one.proposals)]
    is_current = outcome.decision is None or about_it[-1].id == outcome.decision.id
    return {"receipt": outcome} if is_current else {}
