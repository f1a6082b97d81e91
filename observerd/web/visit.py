"""One request to the page, and what the page remembers between requests."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

from observerd.auditing.exports import Scored, Source
from observerd.base.config import Config
from observerd.base.review_settings import NEXT_DESTINATION, Destination
from observerd.review.actions import Receipt
from observerd.review.sitting import Sitting
from store.db import Store
from store.errors import UserError

Row = TypeVar("Row")

_PAGE_SIZE = 100
_KEPT = 200
_VIEW = ("project", "all", "q")  # what a visit keeps from link to link


@dataclass
class Site:
    """What the page was started with, and what it remembers until the server stops."""

    base: str
    project_id: str | None
    everything: bool
    sitting: Sitting = field(default_factory=Sitting)
    followers: dict[str, list[str]] = field(default_factory=dict)  # the ids below each card that was shown
    outcomes: dict[str, Receipt | UserError] = field(default_factory=dict)  # shown after the redirect
    answers: dict[str, str] = field(default_factory=dict)  # where each submitted form was sent on to
    entries: dict[Source, list[Scored]] = field(default_factory=dict)  # of the export that was read last

    def keep(self, outcome: Receipt | UserError) -> str:
        """Returns its key. A refusal is of no interest once something else has happened."""
        if isinstance(outcome, Receipt) and outcome.decision and not outcome.decision.undoes:
            self.sitting.made.append(outcome.decision)
        receipts = [(key, one) for key, one in self.outcomes.items() if isinstance(one, Receipt)]
        key = secrets.token_hex(4)
        self.outcomes = dict([*receipts[-_KEPT:], (key, outcome)])
        return key


@dataclass(frozen=True)
class Page:
    """A template to render, with its values."""

    name: str
    values: Mapping[str, object]


@dataclass(frozen=True)
class Visit:
    site: Site
    db: Store
    config: Config
    fields: Mapping[str, str]  # of the query and the form

    @property
    def sitting(self) -> Sitting:
        return self.site.sitting

    @property
    def ids(self) -> list[str]:
        return self.fields.get("ids", "").split()

    @property
    def project_id(self) -> str | None:
        return self.fields.get("project") or self.site.project_id

    @property
    def everything(self) -> bool:
        return self.fields["all"] == "1" if self.fields.get("all") else self.site.everything

    @property
    def to(self) -> Destination:
        chosen = self.fields.get("to")
        return chosen if chosen in NEXT_DESTINATION else self.config.review.add_to

    @property
    def view(self) -> dict[str, str]:
        return {name: self.fields[name] for name in _VIEW if self.fields.get(name)}

    def url(self, page: str, fields: Mapping[str, object] | None = None, **more: object) -> str:
        """With the filters of this visit, unless `more` sets them or empties them."""
        query = {name: value for name, value in {**self.view, **(fields or {}), **more}.items() if value}
        return f"{self.site.base}/{page}?{urlencode(query)}".removesuffix("?")

    def screenful(self, rows: Sequence[Row]) -> Sequence[Row]:
        return rows[self.start : self.start + _PAGE_SIZE]

    def part(self, rows: Sequence[object]) -> dict[str, object]:
        """What a template needs to show one screenful of a long list."""
        stop = self.start + _PAGE_SIZE
        return {"rows": self.screenful(rows), "total": len(rows), "more": stop if stop < len(rows) else None}

    @property
    def start(self) -> int:
        asked = self.fields.get("from", "")
        return int(asked) if asked.isdecimal() and len(asked) < 10 else 0
