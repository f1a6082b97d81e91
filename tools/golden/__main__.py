"""`python -m tools.golden`: clone the cases, score a checker, and read or compare saved runs."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from tools import installed
from tools.golden import clones as checkouts
from tools.golden.cases import GOLDEN_SET, load_cases
from tools.golden.compare import comparison
from tools.golden.peers import ADAPTERS, Peer
from tools.golden.product import Product, through_relay
from tools.golden.report import figures, listing, tables
from tools.golden.runs import Checker, Run, load_run, run_cases
from tools.golden.scripted import build_cases
from tools.installed import ToolError
from tools.saved_runs import save_run

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Wanted = Annotated[
    list[str] | None, Option("--case", help="Only cases whose name contains this; repeatable.")
]
CaseFolder = Annotated[Path | None, Option("--cases", help="Another folder of case files.")]
Format = Annotated[Literal["text", "json"], Option("--format")]
Caught = Annotated[bool, Option("--caught", help="List the stale claims that were caught.")]
Misses = Annotated[bool, Option("--misses", help="List the stale claims that were missed.")]
FalseAlarms = Annotated[bool, Option("--false-alarms", help="List the false alarms.")]


@app.command()
def clone(
    folder: Path,
    wanted: Wanted = None,
    case_folder: CaseFolder = None,
    source: Annotated[str, Option(help="URL with {repo} or {case}.")] = "https://github.com/{repo}.git",
    shared: Annotated[bool, Option("--shared", help="Use a local source's objects where they lie.")] = False,
) -> None:
    """Clone each case at its pin into FOLDER. Clones that are already there are checked and kept."""
    cases = load_cases(case_folder or GOLDEN_SET / "cases", wanted or ())
    raise typer.Exit(not checkouts.clone_all(cases, folder, source, shared=shared))


@app.command()
def score(
    audit_arguments: Annotated[list[str] | None, Argument(help="After `--`: passed to the audit.")] = None,
    clones: Annotated[Path | None, Option(envvar="GOLDEN_CLONES", help="Folder made by `clone`.")] = None,
    scripted: Annotated[bool, Option("--scripted", help="Build and score the scripted histories.")] = False,
    wanted: Wanted = None,
    case_folder: CaseFolder = None,
    peer: Annotated[str | None, Option(help=f"Score one of {', '.join(ADAPTERS)} instead.")] = None,
    peers: Annotated[Path, Option(envvar="GOLDEN_PEERS", help="Where they are installed.")] = Path("peers"),
    settings: Annotated[list[str] | None, Option("--set", help="A setting, KEY=VALUE; repeatable.")] = None,
    base_url: Annotated[str | None, Option(help="Loopback model address; {case} is the case.")] = None,
    relay: Annotated[Path | None, Option(help="Ask the model through a relay in this folder.")] = None,
    audits: Annotated[int, Option(min=1, help="Audits of each case in a row; the last is scored.")] = 1,
    jobs: Annotated[int | None, Option(min=1, help="Cases at once: 1, or all with --relay.")] = None,
    save: Annotated[Path | None, Option(help="Keep the run for `report` and `compare`.")] = None,
    form: Format = "text",
    caught: Caught = False,
    misses: Misses = False,
    false_alarms: FalseAlarms = False,
) -> None:
    """Run the installed observerd, or a peer, on the cases and score it. Exits 1 if it failed on a case."""
    if sum(map(bool, (peer, relay, base_url))) > 1:
        raise ToolError("--peer, --relay and --base-url do not go together. Choose one.")
    with ExitStack() as stack:
        if scripted:
            clones = Path(stack.enter_context(TemporaryDirectory(prefix="golden-")))
            cases = build_cases(case_folder or GOLDEN_SET / "scripted", clones, wanted or ())
        elif clones:
            cases = load_cases(case_folder or GOLDEN_SET / "cases", wanted or ())
        else:
            raise ToolError("Give --clones FOLDER (`python -m tools.golden clone` makes it) or --scripted.")
        product = Product(audit_arguments or (), settings or (), base_url, audits)
        checker: Checker = Peer(peer, peers) if peer else product
        if relay:
            checker = stack.enter_context(through_relay(product, relay, cases))
        # An answerer of one lane should not have to wait for the other lanes to finish.
        results = run_cases(checker, cases, clones, jobs or (len(cases) if relay else 1))
    run = Run(peer or " ".join(["observerd", *product.arguments]), results)
    if save:
        save_run(run, save)
    _show(run, form, listing(run, caught=caught, misses=misses, false_alarms=false_alarms))
    raise typer.Exit(any(each.error for each in run.cases))


@app.command()
def report(
    saved: Path,
    form: Format = "text",
    caught: Caught = False,
    misses: Misses = False,
    false_alarms: FalseAlarms = False,
) -> None:
    """Print the score of a saved run."""
    run = load_run(saved)
    _show(run, form, listing(run, caught=caught, misses=misses, false_alarms=false_alarms))


@app.command()
def compare(before: Path, after: Path) -> None:
    """List the claims and false alarms on which two saved runs differ."""
    _print(comparison(load_run(before), load_run(after)))


def _show(run: Run, form: str, details: Iterable[str]) -> None:
    _print([json.dumps(figures(run), indent=2)] if form == "json" else [*details, *tables(run)])


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(installed.printable(line))


if __name__ == "__main__":
    with installed.errors_reported():
        app(prog_name="python -m tools.golden")
