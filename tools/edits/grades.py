"""The grade of each edit, the sheet that asks for it, and the table of results."""

import fcntl
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Literal, get_args

import msgspec

from tools.edits import maintainers
from tools.edits.runs import AUTHORS, Author, Item
from tools.golden.cases import GOLDEN_SET
from tools.installed import ToolError
from tools.precision.repositories import read_records

GRADES_FILE = GOLDEN_SET / "edits" / "grades.jsonl"
Mark = Literal["good", "lossy", "lost-instruction", "broken"]
MARKS: tuple[Mark, ...] = get_args(Mark)


class Grade(msgspec.Struct, frozen=True):
    key: str
    repo: str
    file: str
    line: int
    grade: Mark
    reason: str


def load(path: Path) -> dict[str, Grade]:
    return {grade.key: grade for grade in read_records(path, Grade)} if path.exists() else {}


def edits(items: Iterable[Item]) -> dict[str, tuple[Item, str]]:
    """Each distinct diff by its key. Nothing here tells who wrote it."""
    return {item.key(author): (item, diff) for item in items for author, diff in item.diffs.items() if diff}


def question(key: str, item: Item, diff: str) -> str:
    alert = item.alert
    place = f"{alert.repo.replace('/', '+')} {alert.file}:{alert.line_start}"
    return f"=== {key}  {place}\nFALSE: {alert.subject}. {alert.message}\n{item.excerpt}\nEDIT: {diff}\n"


def store(lines: Iterable[str], items: Sequence[Item], path: Path) -> int:
    """Lines of `KEY GRADE REASON`. One bad line refuses them all."""
    known, new = edits(items), []
    for number, line in enumerate(filter(str.strip, lines), 1):
        key, mark, reason = [*line.strip().split(maxsplit=2), "", ""][:3]
        if key not in known or mark not in MARKS or not reason:
            raise ToolError(
                f"Line {number} is not `KEY {'|'.join(MARKS)} REASON` for this run. Nothing was stored."
            )
        alert = known[key][0].alert
        new.append(Grade(key, alert.repo, alert.file or "", alert.line_start or 0, mark, reason[:200]))
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(msgspec.json.Encoder().encode_lines(new))
    return len(new)


def table(items: Sequence[Item], grades: Mapping[str, Grade]) -> Iterator[str]:
    rows = [["Author", "Alerts", "Edits", "Share", *MARKS, "ungraded", "Good", "Mean per repository"]]
    for author in AUTHORS:
        asked = [item for item in items if author in item.diffs]
        rows += [_row(author, author, asked, grades)] if asked else []
        for action in sorted({item.action for item in asked}) if author != "maintainer" else ():
            rows.append(_row(f"  {action}", author, [one for one in asked if one.action == action], grades))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield f"{len({item.alert.repo for item in items})} repositories"
    for author in ("rules", "model"):
        pairs = [
            (i.diffs[author], i.diffs["maintainer"])
            for i in items
            if i.diffs.get(author) and "maintainer" in i.diffs
        ]
        if pairs:
            same = sum(maintainers.agrees(*pair) for pair in pairs)
            yield f"{author}: the maintainers later made the same change in {same} of {len(pairs)} cases"


def mark_of(item: Item, author: Author, grades: Mapping[str, Grade]) -> str:
    if not item.diffs[author]:
        return "none"
    grade = grades.get(item.key(author))
    return grade.grade if grade else "ungraded"


def _row(name: str, author: Author, items: Sequence[Item], grades: Mapping[str, Grade]) -> list[str]:
    """An edit without a grade is not counted as good."""
    marks = Counter(mark_of(item, author, grades) for item in items)
    offered = len(items) - marks["none"]
    by_repo = defaultdict(list)
    for item in (item for item in items if item.diffs[author]):
        by_repo[item.alert.repo].append(mark_of(item, author, grades) == "good")
    counts = [str(marks[mark]) for mark in (*MARKS, "ungraded")]
    good = (
        [f"{marks['good'] / offered:.1%}", f"{mean(map(mean, by_repo.values())):.1%}"]
        if offered
        else ["", ""]
    )
    return [name, str(len(items)), str(offered), f"{offered / len(items):.1%}", *counts, *good]
