"""The figures and plots of the front page."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from observerd.auditing.open_alerts import open_alerts
from observerd.base.config import Config
from observerd.review.queue import covered
from observerd.web.visit import Page, Visit
from store import alerts, assessments, decisions, findings, problems, spend
from store.db import Store
from store.decisions import Decision
from store.records import Problem, Project

DAYS = 30


@dataclass(frozen=True)
class Health:
    project: Project
    claims: int
    checked: int
    levels: Counter[str]
    findings: int


@dataclass(frozen=True)
class Plot:
    title: str
    headline: str
    caption: str
    tone: str
    values: Sequence[float]
    parts: Sequence[float] = ()  # of each value, drawn in a second colour
    pattern: str = "{:,.0f}"


@dataclass(frozen=True)
class Overview:
    projects: list[Health]
    days: list[str]
    plots: list[Plot]
    problems: list[Problem]


def show(visit: Visit) -> Page:
    return Page("overview", {"overview": gather(visit.db, visit.config, visit.site.project_id)})


def gather(db: Store, config: Config, project_id: str | None) -> Overview:
    shown = covered(db, config, project_id)
    healths = [_health(db, config, project) for project in shown]
    healths.sort(key=lambda health: -health.levels["stale"])
    days = [_day(time.time() - back * 86_400) for back in reversed(range(DAYS))]
    history = [decision for decision in decisions.history(db) if project_id in (None, decision.project_id)]
    ids = {project.id for project in shown}
    events = [event for event in alerts.events(db) if event.project_id in ids]
    stale = sum(health.levels["stale"] for health in healths)
    rot = Plot(
        "Rot", f"{stale:,}", "stale alerts open", "stale", [*rot_by_day(events, history, days[:-1]), stale]
    )
    plots = [rot, _spend(db, days), _reversals(history, days)]
    return Overview([h for h in healths if h.claims or h.levels], days, plots, problems.current(db))


def _day(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def _health(db: Store, config: Config, project: Project) -> Health:
    checked = assessments.checked(db, project.id)
    levels = Counter[str](alert.level for alert in open_alerts(db, project.id, config))
    return Health(project, len(checked), sum(checked.values()), levels, len(findings.live(db, project.id)))


def rot_by_day(
    events: Sequence[alerts.AlertEvent], history: Sequence[Decision], days: Sequence[str]
) -> list[int]:
    """How many stale alerts were open at the end of each day: raised, and neither withdrawn nor decided."""
    steps = [(e.at, "raised", e.alert_id, e.event == "raised") for e in events if e.level == "stale"]
    steps += [
        (d.at, "decided", p.id, d.kind != "undo") for d in history if d.kind != "snooze" for p in d.proposals
    ]
    steps.sort(key=lambda step: step[0])
    states: dict[str, set[str]] = {"raised": set(), "decided": set()}
    counts, position = [], 0
    for day in days:
        while position < len(steps) and _day(steps[position][0]) <= day:
            _, state, alert_id, begins = steps[position]
            (states[state].add if begins else states[state].discard)(alert_id)
            position += 1
        counts.append(len(states["raised"] - states["decided"]))
    return counts


def _spend(db: Store, days: Sequence[str]) -> Plot:
    by_day = spend.by_day(db)
    spent = [by_day.get(day, spend.Spend()) for day in days]
    dollars, calls = [one.usd for one in spent], sum(one.calls for one in spent)
    return Plot(
        "Spend", f"${sum(dollars):,.2f}", f"on {calls:,} model calls", "accent", dollars, pattern="${:,.2f}"
    )


def _reversals(history: Sequence[Decision], days: Sequence[str]) -> Plot:
    undone = {decision.undoes for decision in history}
    decided = [d for d in history if d.kind in ("approve", "reject") and _day(d.at) in days]
    made = Counter(_day(decision.at) for decision in decided)
    taken_back = Counter(_day(decision.at) for decision in decided if decision.id in undone)
    values, parts = [made[day] for day in days], [taken_back[day] for day in days]
    return Plot("Reversed", f"{sum(parts):,}", f"of {len(decided):,} decisions", "muted", values, parts)
