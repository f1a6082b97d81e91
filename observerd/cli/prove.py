"""`observerd prove`: evidence that a memory store really forgot."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from observerd.base.display import one_line, plural, short_path
from observerd.base.output import complain, notice, say, say_json
from observerd.cli.options import Backend, Format, MaxCalls, ModelName, Yes
from store.errors import UserError

if TYPE_CHECKING:
    from observerd.extras.prove.runner import Proof

app = typer.Typer(
    no_args_is_help=True,
    help="""Test whether a memory store really forgets, with synthetic canaries.

    Examples:

    observerd prove run reference-leaky

    observerd prove run mem0 --output proof && observerd prove verify proof
    """,
)

ScenarioName = Annotated[str, typer.Argument(help="A scenario file, or the name of an example.")]

_STYLES = {"PASS": "green", "FAIL": "red", "ERROR": "red", "UNKNOWN": "yellow", "SKIP": "dim"}


@app.command()
def run(
    scenario: ScenarioName,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder for the bundle.")
    ] = None,
    adapter_command: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Run this program as the adapter.")
    ] = None,
    allow_network: Annotated[
        bool, typer.Option("--allow-network", help="Allow a store that is not on loopback.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=86_400, metavar="SECONDS", help="How long one call may take.")
    ] = 60,
    format: Format = "text",
) -> None:
    """Run a scenario and write its bundle. Exit 0: all proved; 1: a check failed; 2: no answer.

    Examples:

    observerd prove run reference-clean

    observerd prove run erase.yml --adapter-command "python3 my_adapter.py"
    """
    import msgspec

    from observerd.extras.prove import runner
    from observerd.extras.prove.scenarios.files import load

    proof = runner.run(
        load(scenario), output, adapter_command, allow_network=allow_network, timeout=timeout, log=notice
    )
    if format == "json":
        results = msgspec.structs.asdict(proof.results)
        say_json({**results, "bundle": proof.folder, "bundle_hash": proof.bundle_hash})
    else:
        _show(proof)
    _explain(proof)
    raise typer.Exit(proof.results.exit_code)


def _show(proof: "Proof") -> None:
    from observerd.extras.prove.bundle.layout import REPORT

    results = proof.results
    store = f"{results.backend or results.adapter} {results.backend_version}".strip()
    say((one_line(results.scenario), "bold"), f" on {store}")
    for profile in results.profiles:
        say()
        say((f"{profile.status:8}", _STYLES[profile.status]), (profile.profile, "bold"))
        for each in (each for each in results.assertions if each.profile == profile.profile):
            status = (f"  {each.status:8}", _STYLES[each.status])
            say(status, (f"{one_line(each.id)}: ", "dim"), one_line(each.message, 700))
    say()
    say(f"Report: {short_path(proof.folder / REPORT)}")
    say(f"Bundle hash: {proof.bundle_hash}")


def _explain(proof: "Proof") -> None:
    for warning in proof.results.warnings:
        complain("warning", warning, "")
    if proof.results.exit_code == 2:
        first = next(each for each in proof.results.assertions if each.status == proof.results.status)
        hint = "Check the store and the scenario's adapter, or drop the probes that it cannot answer."
        complain("error", f"The proof is incomplete at {first.id}: {first.message.rstrip('.')}.", hint)


@app.command()
def verify(
    bundle: Annotated[Path, typer.Argument(help="The bundle's folder.")],
    expected: Annotated[
        str | None, typer.Option("--hash", metavar="SHA256", help="The bundle hash that the run printed.")
    ] = None,
    format: Format = "text",
) -> None:
    """Check that no file of a bundle was changed, removed or added (exit 1 if one was).

    Examples:

    observerd prove verify proof
    """
    from observerd.extras.prove.bundle import verify as bundles

    verified = bundles.verify(bundle, expected)
    differences = verified.differences
    if format == "json":
        say_json({"intact": not differences, "bundle_hash": verified.bundle_hash, "differences": differences})
    elif not differences:
        say(("intact ", "green"), verified.bundle_hash)
    else:
        for difference in differences:
            say((f"{difference.problem:8}", "red"), one_line(difference.file))
    raise typer.Exit(1 if differences else 0)


@app.command()
def expand(
    scenario: ScenarioName,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The new scenario file to write.")],
    backend: Backend = None,
    model: ModelName = None,
    max_calls: MaxCalls = None,
    yes: Yes = False,
) -> None:
    """Write a scenario with all its probes spelt out. With --backend, a model suggests more searches.

    Examples:

    observerd prove expand mem0 --output mine.yml --backend anthropic
    """
    from observerd.base import config, models
    from observerd.base.files import write_atomically
    from observerd.base.opening import open_store
    from observerd.extras.prove.scenarios import files, plan
    from observerd.extras.prove.scenarios.expand import suggest

    if output.exists() or not output.parent.is_dir():
        cause = "already exists" if output.exists() else "is in a folder that does not exist"
        raise UserError(f"{output} {cause}.", hint="Give --output the name of a new file.")
    loaded = files.load(scenario)
    if backend:  # a configured model is allowed projects, and a scenario is none of them
        with open_store() as db:
            if chosen := models.for_run(db, config.load(), backend, model, max_calls, yes):
                suggest(loaded, chosen)
    frozen = plan.freeze(loaded)
    write_atomically(output, files.as_yaml(frozen).encode(), mode=0o644)
    probes = frozen.spec.probes
    say(f"Wrote {short_path(output)}, with {plural(len(probes.before + probes.after), 'probe')}.")


@app.command()
def adapters(format: Format = "text") -> None:
    """List the built-in adapters and the example scenarios.

    Examples:

    observerd prove adapters
    """
    from observerd.extras.prove.adapters.registry import ADAPTERS
    from observerd.extras.prove.scenarios.files import examples

    if format == "json":
        listed = [
            {"name": name, "summary": entry.summary, "modes": list(entry.modes), "installed": entry.installed}
            for name, entry in ADAPTERS.items()
        ]
        scenarios = [{"name": name, "file": path} for name, path in examples().items()]
        say_json({"adapters": listed, "scenarios": scenarios})
        return
    for name, entry in ADAPTERS.items():
        say(
            (f"{name:22}", "bold"),
            entry.summary,
            ("" if entry.installed else f" (needs {entry.package})", "dim"),
        )
    say()
    say(f"Example scenarios: {', '.join(examples())}")


@app.command()
def doctor(format: Format = "text") -> None:
    """Say which adapters are ready to run, and what the others need. It contacts no store.

    Examples:

    observerd prove doctor
    """
    from observerd.extras.prove.doctor import examine

    if format == "json":
        say_json({"adapters": list(examine())})
        return
    for each in examine():
        state = ("ready", "green") if each.ready else (f"needs {' and '.join(each.needs)}", "yellow")
        server = f"; talks to {one_line(each.server)}" if each.server else ""
        flag = ", with --allow-network" if each.allow_network else ""
        say((f"{each.adapter:22}", "bold"), f"{each.mode:13}", state, (server + flag, "dim"))
    say()
    say("No server was contacted, so whether it is up and takes the key shows only in a run.")
