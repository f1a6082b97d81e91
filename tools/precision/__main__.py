"""`python -m tools.precision`: audit whole repositories, have the alerts labelled, and score them."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from tools import installed
from tools.golden import clones as checkouts
from tools.installed import ToolError
from tools.precision import scoring, sheets
from tools.precision.labels import Labels, load_labels, read_answers, store
from tools.precision.repositories import DATA, Part, load_repositories
from tools.precision.runs import LEVELS, Run, audit, load_run
from tools.saved_runs import save_run

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Data = Annotated[Path, Option(help="The folder of repositories.jsonl and the labels.")]
Clones = Annotated[Path, Option(envvar="PRECISION_CLONES", help="Folder made by `clone`.")]
Kinds = Annotated[list[str] | None, Option("--kind", help="Only alerts in this kind of file; repeatable.")]
Rules = Annotated[list[str] | None, Option("--rule", help="Only this rule's alerts; repeatable.")]
Listed = Literal["right", "arguable", "wrong", "unlabelled", "lost"]


@app.command()
def clone(
    folder: Path,
    part: Annotated[Part | None, Option(help="Only this part.")] = None,
    source: Annotated[str, Option(help="URL with {repo} or {case}.")] = "https://github.com/{repo}.git",
    shared: Annotated[bool, Option("--shared", help="Use a local source's objects where they lie.")] = False,
    data: Data = DATA,
) -> None:
    """Clone each repository at its pin into FOLDER. Clones that are already there are checked and kept."""
    cases = [repository.case for repository in load_repositories(data, part)]
    raise typer.Exit(not checkouts.clone_all(cases, folder, source, shared=shared))


@app.command()
def run(
    part: Annotated[Part, Option()],
    save: Annotated[Path, Option(help="Where to keep the run. It quotes the notes; do not commit it.")],
    clones: Clones,
    data: Data = DATA,
) -> None:
    """Audit every repository of a part with the installed observerd. Exits 1 if it failed on one."""
    audits = [audit(repository, clones) for repository in load_repositories(data, part)]
    save_run(Run(part, audits), save)
    failures = [f"FAILED {each.repository.repo}: {each.error}" for each in audits if each.error]
    _print(failures)
    raise typer.Exit(bool(failures))


@app.command()
def score(
    saved: Path,
    against: Annotated[Path | None, Option(help="An earlier run, whose right alerts should stay.")] = None,
    listed: Annotated[Listed | None, Option("--list", help="Also list these alerts.")] = None,
    kinds: Kinds = None,
    rules: Rules = None,
    data: Data = DATA,
) -> None:
    """Print the precision of a saved run, by level and rule."""
    if listed == "lost" and not against:
        raise ToolError("--list lost compares two runs. Give --against FILE.")
    current = load_run(saved).narrowed(kinds or (), rules or ())
    labels = Labels(load_labels(data, current.part))
    kept, lost = scoring.kept_and_lost(current, load_run(against), labels) if against else ([], [])
    scored = [alert for level in LEVELS for alert in current.sample(level)]
    alerts = (
        lost if listed == "lost" else [each for each in scored if scoring.outcome(each, labels) == listed]
    )
    _print(sorted((scoring.describe(alert, labels) for alert in alerts), key=lambda line: line.split()[1:3]))
    _print(scoring.tables(current, labels))
    if against:
        total = len(kept) + len(lost)
        share = f" ({len(kept) / total:.1%})" if total else ""
        print(f"Still stale: {len(kept)} of the other run's {total} right stale alerts{share}")


@app.command()
def sheet(
    saved: Path,
    clones: Clones,
    only: Annotated[str, Option(help="Only repositories whose name contains this.")] = "",
    limit: Annotated[int | None, Option(min=1, help="At most this many alerts.")] = None,
    kinds: Kinds = None,
    rules: Rules = None,
    data: Data = DATA,
) -> None:
    """Print the alerts that `score` needs a label for, each beside its lines of the note."""
    current = load_run(saved).narrowed(kinds or (), rules or ())
    waiting = sheets.unlabelled(current, Labels(load_labels(data, current.part)))
    chosen = [alert for alert in waiting if only in alert.repo][:limit]
    _print(sheets.sheet(chosen, clones))
    print(f"\n{len(chosen)} of {len(waiting)} unlabelled alerts. golden_set/README.md says how to label.")


@app.command()
def label(
    saved: Path,
    replace: Annotated[bool, Option("--replace", help="Overrule labels that say otherwise.")] = False,
    data: Data = DATA,
) -> None:
    """Store the answers on standard input, one `ID[,ID...] right|arguable|wrong REASON` to a line."""
    current = load_run(saved)
    labels = read_answers(sys.stdin, current)
    store(labels, data, current.part, replace=replace)
    print(f"Labels stored: {len(labels)}")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(installed.printable(line))


if __name__ == "__main__":
    with installed.errors_reported():
        app(prog_name="python -m tools.precision")
