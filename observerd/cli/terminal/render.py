"""Draws cards and receipts on a terminal. Outside text is always escaped, and never read as markup."""

import os
from collections.abc import Iterable, Sequence

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from observerd.base.display import escape, one_line, plural, short_path
from observerd.review import queue
from observerd.review.actions import Receipt
from observerd.review.cards import Card
from observerd.review.edits.diffs import Row
from observerd.review.verifying import QUESTIONS, RUNNING
from store.decisions import Decision, Proposal
from store.errors import UserError

_MAX_WIDTH = 120
_MAX_REASONS = 4
_BADGES = {"stale": "red", "suspect": "yellow", "hygiene": "blue", "add": "green"}
_RESULTS = {"PASS": "green", "FAIL": "red", "UNKNOWN": "yellow"}
_SIGNS = {"-": "red", "+": "green"}


def open_console() -> Console:
    # NO_COLOR leaves bold and reverse on in rich; people who set it get no escape codes at all.
    plain = bool(os.environ.get("NO_COLOR"))
    console = Console(markup=False, emoji=False, highlight=False, color_system=None if plain else "auto")
    console.width = min(console.width, _MAX_WIDTH)
    return console


def _text(*parts: str | tuple[str, str]) -> Text:
    safe = (escape(part) if isinstance(part, str) else (escape(part[0]), part[1]) for part in parts)
    return Text.assemble(*safe, overflow="fold", tab_size=4)


def _grid(rows: Iterable[Sequence[RenderableType]], fixed: int = 1) -> Table:
    """Narrow columns, then one that wraps."""
    table = Table.grid(padding=(0, 1))
    for _ in range(fixed):
        table.add_column(no_wrap=True, justify="right")
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _lines(rows: Sequence[Row], stress: str = "bold reverse") -> Table:
    cells = []
    for row in rows:
        colour = _SIGNS.get(row.sign, "")
        body = _text(*((part, f"{colour} {stress}" if key else colour) for part, key in row.parts))
        cells.append((_text((f"{row.number or '':>4}", "dim")), _text((row.sign, colour or "dim")), body))
    return _grid(cells, fixed=2)


def card(shown: Card, position: str = "") -> RenderableType:
    badge = _text(
        (f" {shown.level.upper()} ", f"bold reverse {_BADGES[shown.level]}"), " ", (shown.title, "bold")
    )
    badge.append_text(_text((f"  {shown.root.name}" + (f" · {position}" if position else ""), "dim")))
    where = _text((queue.place_of(shown.first, shown.name), "bold"))
    if len(shown.proposals) > 1:
        where.append(f" and {len(shown.proposals) - 1} more")
    if shown.context:
        where.append_text(
            _text(("\n" + " › ".join(one_line(label, 36) for label in shown.context[-2:]), "dim"))
        )
    body: list[RenderableType] = [
        where,
        _lines(shown.excerpt, "bold underline yellow"),
        "",
        _grid(_facts(shown)),
    ]
    for diff in shown.diffs:
        body += ["", _text((shown.name(diff.file), "bold"), (f"  {diff.status}", "dim")), _lines(diff.rows)]
    body += ["", *map(_warning, shown.warnings)] if shown.warnings else []
    if shown.refusal:
        body += [
            "",
            _no_edit(shown, is_asking=bool(position)) if shown.lacks_edit else refusal(shown.refusal),
        ]
    return Group(Rule(badge, align="left", style="dim"), Padding(Group(*body), (1, 0, 1, 1), expand=False))


def _no_edit(shown: Card, *, is_asking: bool) -> Text:
    hint = shown.refusal.hint if shown.refusal and not is_asking else ""
    return _text(("There is no safe edit yet.", "bold yellow"), (f"\n{hint}".rstrip(), "dim"))


def _facts(shown: Card) -> list[tuple[Text, Text]]:
    reasons = [_text(reason) for reason in shown.reasons[:_MAX_REASONS]]
    if more := shown.reasons[_MAX_REASONS:]:
        reasons.append(_text((f"and {len(more)} more of the same kind", "dim")))
    commit = shown.commit
    facts = {
        "Why": reasons,
        "Also": [_text((remark, "yellow")) for remark in shown.remarks],
        "Loaded by": [_text(shown.loaded_by)] if shown.readers else [],
        "Evidence": [
            _text(
                (shown.name(e.path) + (f":{e.line}" if e.line else ""), "cyan"),
                f"  {one_line(e.text, 160)}".rstrip(),
                (f"  ({e.age})" if e.age else "", "yellow"),
            )
            for e in shown.evidence
        ],
        "Broke in": [
            _text(
                (commit.sha[:7], "yellow"),
                f" {commit.subject}",
                (f"\n{commit.author} {commit.day}".rstrip(), "dim"),
            )
        ]
        if commit
        else [],
        "Judged by": [_text(shown.judge)] if shown.judge else [],
        "Drafted by": [_text(shown.author)] if shown.author else [],
        "Snoozed": [_text(f"until {queue.end_of(shown.snooze)}")] if shown.snooze else [],
        "Writes in": [_text(place) for place in shown.checkouts],
        "Id": [_text((" ".join(proposal.id for proposal in shown.proposals), "dim"))],
    }
    return [
        (_text(("" if index else label, "dim")), value)
        for label, values in facts.items()
        for index, value in enumerate(values)
    ]


def keys(choices: dict[str, str]) -> Text:
    line = _text(" ")
    for key, meaning in choices.items():
        line.append_text(_text((f"[{key}]", "bold cyan"), f" {meaning}  ".replace(" ", "\xa0", 1)))
    line.rstrip()
    return line


def _warning(message: str) -> Text:
    return _text(("warning: ", "bold yellow"), message)


def refusal(error: UserError) -> Text:
    return _text(
        ("error: ", "bold red"), error.message, (f"\nhint: {error.hint}" if error.hint else "", "dim")
    )


def gone(proposal: Proposal, why: str, words: str) -> Text:
    line = _text((f"{queue.place_of(proposal)} needs no decision now. ", "bold"), why)
    return line + _text(f"\nYou had written:\n{words.strip()}") if words else line


def snoozes(running: Sequence[Decision]) -> Text:
    lines = [_text((f"{len(running):,} snoozed. `observerd review undo ID` wakes one:", "dim"))]
    for one in running:
        first = one.proposals[0]
        lines.append(_text(f"  {first.id}  until {queue.end_of(one)}  {one_line(queue.place_of(first))}"))
    return Text("\n").join(lines)


def receipt(done: Receipt) -> Text:
    files = ", ".join(short_path(change.file) for change in done.decision.changes) if done.decision else ""
    ids = done.proposals[0].id + (f" and {len(done.proposals) - 1} more" if done.proposals[1:] else "")
    until = f" until {queue.end_of(done.decision)}" if done.decision and done.decision.until else ""
    lines = [_text((done.headline, "bold"), f" {ids}{until}", (f"  {files}".rstrip(), "dim"))]
    for check in done.checks:
        result = (f" {check.result} ", f"bold {_RESULTS[check.result]}")
        lines.append(_text(result, QUESTIONS[check.question], (f" ({check.detail})", "dim")))
    lines += map(_warning, done.warnings)
    for copy in done.copies:
        offer = (f"observerd review approve {copy.proposal_id}", "bold")
        lines.append(_text(f" {short_path(copy.file)}:{copy.line} says the same: ", offer))
    return Text("\n").join(lines)


def reminder(receipts: Sequence[Receipt]) -> Text | None:
    """What to say once, after any number of approvals."""
    edited = any(r.decision and r.decision.kind == "approve" and r.decision.rewrites for r in receipts)
    return _text((RUNNING, "dim")) if edited else None


def tally(receipts: Sequence[Receipt], left: int) -> Text:
    counts = dict.fromkeys((r.headline for r in receipts), 0)
    for done in receipts:
        counts[done.headline] += len(done.proposals)
    summary = "".join(f"{headline} {count}. " for headline, count in counts.items())
    return _text(
        (summary + (f"{plural(left, 'decision')} left." if left else "Nothing is left to review."), "bold")
    )
