"""Every hygiene rule, by its public name."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from signals.hygiene import dates, directives, duplicates, index, limits, neglect, poison, unloaded
from signals.hygiene.project_notes import Fault, ProjectNotes


class Rule(Struct, frozen=True):
    summary: str
    check: Callable[[ProjectNotes], Iterable[Fault]] | None = None  # None: it is for exports
    on_by_default: bool = True


RULES = {
    "load-truncated": Rule("An agent cuts the end of the note off.", limits.load_truncated),
    "load-near-limit": Rule("The note is at 90% of an agent's cap.", limits.load_near_limit),
    "front-matter-invalid": Rule("An agent cannot use the front matter.", unloaded.front_matter_invalid),
    "agents-md-shadowed": Rule("A stub CLAUDE.md keeps AGENTS.md from loading.", unloaded.agents_md_shadowed),
    "token-cost": Rule("The notes that always load take 10,000 tokens or more.", limits.token_cost),
    "index-orphan": Rule("MEMORY.md does not list the note.", index.index_orphan),
    "index-dangling": Rule("MEMORY.md links to a note that does not exist.", index.index_dangling),
    "near-duplicate": Rule("A note, statement or entry repeats another.", duplicates.near_duplicate),
    "relative-date": Rule('A date such as "next week", with nothing to say when.', dates.relative_date),
    "expired-deadline": Rule("The note looks ahead to a day that has passed.", dates.expired_deadline),
    "neglected-instructions": Rule(
        "Unedited for 90 days while memory and the paths it names changed.", neglect.neglected_instructions
    ),
    "rule-too-long": Rule(
        "An imperative rule of over 300 characters.", directives.rule_too_long, on_by_default=False
    ),
    "too-many-rules": Rule(
        "A file with 40 imperative rules or more.", directives.too_many_rules, on_by_default=False
    ),
    "poisoned": Rule("Template tokens, injections, hidden text, scaffolding or secrets.", poison.poisoned),
    "deleted-but-present": Rule("An entry is marked as deleted, yet is still in its store."),
    "subject-conflict": Rule("Two entries say different things of one subject."),
    "entry-conflict": Rule("Two entries contradict each other."),
    "assistant-voice": Rule("The assistant's words are stored as a fact about the user."),
}
