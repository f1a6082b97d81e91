"""Puts a project's transcripts, note history and loading rules together as one chain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from adjudicator.diagnosis.chain import Chain, Quote
from observerd.auditing.open_alerts import open_alerts
from observerd.auditing.project import audit_project
from observerd.auditing.survey import Survey
from observerd.base import identity
from observerd.base.config import Config
from observerd.extras.diagnose.history import conversations, lineage, versions
from observerd.extras.diagnose.history.conversations import Asking
from observerd.extras.diagnose.history.lineage import Entry, flat
from observerd.extras.diagnose.history.reach import Reach, names, open_note, reach_of
from observerd.extras.diagnose.history.stale import Flagged, source_of
from observerd.extras.diagnose.history.versions import Version
from observerd.extras.diagnose.words import Fact, fact_of
from observerd.observer.ingest import ingest
from observerd.observer.transcripts.history import project_turns
from signals.git.command import GitError
from signals.git.locate import checkout_of
from signals.loading.records import AGENT_NAMES, Agent
from signals.loading.trace import trace
from signals.secrets import redact
from store import claims, notes
from store.db import Store
from store.records import Problem, Project

_GIVEN = "given to the agent in that session"


@dataclass(frozen=True)
class Case:
    project: Project
    agent: Agent
    chain: Chain
    asking: Asking | None
    stale: Flagged | None  # the claim that gave the wrong answer
    reach: dict[tuple[str, str], Reach]  # of the claims that stand now, by file and text
    open_note: str | None
    recorded_since: tuple[Quote, ...]  # left out of the chain: written after the question was asked
    turns: int
    notes: int
    problems: list[Problem]


def build(db: Store, config: Config, folder: Path, asked: Chain, agent: Agent | None) -> Case:
    """`asked` holds the question and its answers; the case's chain adds the evidence."""
    project, fact = identity.project_of(db, folder), fact_of(asked.question, asked.expected, asked.response)
    problems = list(ingest(db, config).problems)
    found = audit_project(db, project, config).survey
    problems += found.problems
    talk = conversations.search(project_turns(db, project.id, problems), fact)
    asking = talk.asking if talk.asking and agent in (None, talk.asking.agent) else None
    traceable = (name for name in AGENT_NAMES if asking and name == asking.agent)
    loading = trace(folder, agent or next(traceable, "claude"))
    past = [Version(file, text, at) for file, text, at in notes.versions(db, project.id)]
    timelines = _timelines(found, checkout_of(folder) or folder, [*past, *talk.versions], problems)
    history = lineage.follow(timelines, fact)
    reach = {
        (entry.quote.file, entry.quote.text): reach_of(entry.claim, loading, found.notes)
        for entry in history.entries
        if entry.claim
    }
    recorded = asking if asking and asking.is_recorded else None
    late = [entry for entry in history.entries if recorded and _came_after(entry, recorded, reach)]
    too_new = {entry.quote.text for entry in late}
    marked = [_marked(entry.quote, reach, recorded) for entry in history.entries if entry not in late]
    ways = {spot: found.way for spot, found in reach.items()}
    reachable = [quote for quote in marked if ways.get((quote.file, quote.text)) in ("loaded", "indexed")]
    chain = replace(
        asked,
        said=talk.said,
        extracted=tuple(quote for quote in marked if quote.text not in history.rewritings),
        updated=tuple(_marked(c, reach, recorded) for c in history.changes if c.text not in too_new),
        retrieved=tuple(_given(recorded, fact) if recorded else reachable),
    )
    opened = asking.loads if asking else {}
    loaded = (
        Flagged(alert, claim)
        for alert in open_alerts(db, project.id, config)
        if alert.level != "hygiene" and alert.file and (claim := claims.get(db, alert.claim_id or ""))
        if claim.file in opened or reach_of(claim, loading, found.notes).way in ("loaded", "indexed")
    )
    return Case(
        project=project,
        agent=loading.agent,
        chain=chain,
        asking=asking,
        stale=source_of(asked, loaded),
        reach=reach,
        open_note=open_note(loading, Path(project.root)),
        recorded_since=tuple(entry.quote for entry in late),
        turns=talk.turns,
        notes=len(timelines),
        problems=list(dict.fromkeys([*problems, *loading.problems])),
    )


def _timelines(
    found: Survey, checkout: Path, past: Sequence[Version], problems: list[Problem]
) -> dict[str, list[Version]]:
    def is_ours(file: str) -> bool:
        """Another worktree's notes follow another branch, and an unreadable note was not deleted."""
        holders = [top for top in found.heads if Path(file).is_relative_to(top)]
        return max(holders, default=checkout) == checkout and file not in found.unreadable

    present = [Version(file, redact(note.text), note.mtime) for file, note in found.notes.items()]
    # The file's own time dates its last edit better than our first sight of it.
    past = [*past, *present]
    try:
        if repo := found.heads.get(checkout):
            past = [*versions.committed(repo, found.notes), *past]
    except GitError as error:
        problems.append(Problem(str(checkout), error.message, error.hint))
    return {file: line for file, line in versions.timelines(past, present).items() if is_ours(file)}


def _came_after(entry: Entry, asking: Asking, reach: Mapping[tuple[str, str], Reach]) -> bool:
    """Clocks alone can mislead, so the session must also lack what the agent would get today."""
    today = reach.get((entry.quote.file, entry.quote.text))
    if today is None or entry.since <= asking.at:
        return False
    given = [load.content for load in asking.loads.values()]
    if today.way == "indexed" and entry.quote.file not in asking.loads:
        return not any(names(text, Path(entry.quote.file)) for text in given)
    return today.way in ("loaded", "indexed") and not any(entry.quote.text in flat(text) for text in given)


def _marked(quote: Quote, reach: Mapping[tuple[str, str], Reach], recorded: Asking | None) -> Quote:
    """The quote, with what became of it on its way to the agent."""
    today = reach.get((quote.file, quote.text))
    if today is None:
        return quote
    why = today.why
    if recorded and today.way in ("loaded", "indexed"):
        if any(quote.text in flat(load.content) for load in recorded.loads.values()):
            why = _GIVEN
        else:
            why += ", but not opened in that session" if today.way == "indexed" else " today, but not then"
    return replace(quote, remark=why)


def _given(asking: Asking, fact: Fact) -> list[Quote]:
    given = [
        Entry(replace(lineage.quote_of(claim), line=None, remark=_GIVEN), 0, weight)
        for file, load in asking.loads.items()
        for claim in lineage.claims_in(file, redact(load.content)).values()
        if (weight := lineage.weight_of(claim, fact))
    ]
    return [entry.quote for entry in lineage.best(given)]
