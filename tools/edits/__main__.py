"""`python -m tools.edits`: collect the edits for right alerts, have them graded blind, and score them."""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tools import installed
from tools.edits import grades, maintainers
from tools.edits.runs import Item, collect, load_run
from tools.golden.cases import GOLDEN_SET, Case, load_cases
from tools.installed import ToolError
from tools.precision.labels import Labels, load_labels
from tools.precision.repositories import DATA, PARTS, load_repositories
from tools.precision.runs import Alert
from tools.relay.folder import Folder
from tools.relay.server import serving
from tools.saved_runs import save_run

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Grades = Annotated[Path, Option("--grades", help="The file of grades.")]
Subject = tuple[Case, Callable[[Alert], bool]]  # a repository, and which of its alerts are right


@app.command()
def run(
    parts: Annotated[list[str], Option("--part", help="golden, tune or test; may be repeated.")],
    save: Annotated[Path, Option(help="Where to keep the run. It quotes the notes; do not commit it.")],
    clones: Annotated[Path, Option(envvar="PRECISION_CLONES", help="The clones of those parts.")],
    most: Annotated[int | None, Option(min=1, help="At most this many alerts of one repository.")] = None,
    relay: Annotated[Path | None, Option(help="Also have drafts written, through a relay here.")] = None,
    lanes: Annotated[int, Option(min=1, help="How many relay lanes share the work.")] = 1,
    upstream: Annotated[
        str | None, Option(help="Path, with {case}, of repositories with `fix_commit`.")
    ] = None,
    data: Annotated[Path, Option(help="The golden set.")] = GOLDEN_SET,
) -> None:
    """Audit the repositories that have right alerts, and keep the edit that review offers for each."""
    subjects = [subject for part in parts for subject in _subjects(part, data)]
    with ExitStack() as stack:
        urls: list[str | None] = [None]
        if relay:
            server = stack.enter_context(serving(Folder(relay)))
            for lane in range(1, lanes + 1):
                server.open_lane(str(lane))
            urls = [f"{server.url}/{lane}" for lane in range(1, lanes + 1)]

        def work(number: int) -> list[Item]:
            case, is_right = subjects[number]
            items = collect(case, clones, is_right, most, urls[number % len(urls)])
            for item in items if upstream and case.fix_commit else ():
                maintainers.add_fix(item, case, Path(str(upstream).replace("{case}", case.name)))
            return items

        with ThreadPoolExecutor(4 * len(urls)) as pool:
            save_run([item for items in pool.map(work, range(len(subjects))) for item in items], save)


def _subjects(part: str, data: Path) -> list[Subject]:
    if part == "golden":
        return [(case, partial(_is_stale, case)) for case in load_cases(data / "cases")]
    if part not in PARTS:
        raise ToolError(f"There is no part {part!r}. Choose golden, {', '.join(PARTS)}.")
    folder = data / DATA.name
    known = load_labels(folder, part)
    labels = Labels(known)
    useful = {label.repo for label in known if (label.label, label.question) == ("right", "false")}

    def is_right(alert: Alert) -> bool:
        label = labels.find(alert)
        return label is not None and label.label == "right"

    return [(each.case, is_right) for each in load_repositories(folder, part) if each.repo in useful]


def _is_stale(case: Case, alert: Alert) -> bool:
    stale = (label for label in case.labels if label.label == "stale" and label.file == alert.file)
    return any(label.line_start <= (alert.line_start or 0) <= label.line_end for label in stale)


@app.command()
def sheet(
    saved: Path,
    share: Annotated[str, Option(help="As 2/3: the second of three graders' shares.")] = "1/1",
    limit: Annotated[int | None, Option(min=1, help="At most this many edits.")] = None,
    path: Grades = grades.GRADES_FILE,
) -> None:
    """Print the edits that lack a grade, each in its note, with nothing that tells who wrote them."""
    mine, _, count = share.partition("/")
    if not (mine.isdecimal() and count.isdecimal() and 0 < int(mine) <= int(count)):
        raise ToolError(f"--share {share} is not like 2/3.")
    graded, edits = grades.load(path), grades.edits(load_run(saved))
    waiting = [
        key for key in sorted(edits) if key not in graded and int(key, 16) % int(count) == int(mine) - 1
    ]
    _print(grades.question(key, *edits[key]) for key in waiting[:limit])
    print(f"{len(waiting[:limit])} of {len(waiting)} ungraded edits. See golden_set/edits/README.md.")


@app.command()
def grade(saved: Path, path: Grades = grades.GRADES_FILE) -> None:
    """Store the answers on standard input, one `KEY GRADE REASON` to a line."""
    print(f"Grades stored: {grades.store(sys.stdin, load_run(saved), path)}")


@app.command()
def score(
    saved: Path,
    listed: Annotated[
        list[str] | None, Option("--list", help="Also print the edits of a grade, or `none`.")
    ] = None,
    path: Grades = grades.GRADES_FILE,
) -> None:
    """Print how many alerts got an edit, and how many of those are good."""
    items, graded = load_run(saved), grades.load(path)
    for item, author in ((one, author) for one in items for author in one.diffs):
        if grades.mark_of(item, author, graded) in (listed or ()):
            key = item.key(author)
            verdict = f"{graded[key].grade}: {graded[key].reason}" if key in graded else ""
            _print([f"{grades.question(key, item, item.diffs[author])}By {author}. {verdict}\n"])
    _print(grades.table(items, graded))


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(installed.printable(line))


if __name__ == "__main__":
    with installed.errors_reported():
        app(prog_name="python -m tools.edits")
