"""`observerd config`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from observerd.base import config, config_edits, home, identity
from observerd.base.files import existing_folder
from observerd.base.opening import open_store
from observerd.base.output import notice, say, say_json, warn
from observerd.base.own_backends import suggested_backend
from observerd.base.revoking import revoke_consent
from observerd.cli.options import Backend, Format, ModelName
from store.errors import UserError

app = typer.Typer(invoke_without_command=True)

Key = Annotated[str, typer.Argument(help="A dotted name, such as model.backend.")]
Folder = Annotated[Path, typer.Argument(help="A project's folder.")]


@app.callback()
def main(context: typer.Context, output: Format = "text") -> None:
    """Show, change and check the settings. A running daemon picks changes up.

    Examples:

    observerd config set model.backend anthropic

    observerd config test

    observerd config allow ~/code/shop

    observerd config set rules.levels.path-missing off
    """
    if context.invoked_subcommand is None:
        show(output)


@app.command()
def show(output: Format = "text") -> None:
    """Print every setting, with the value in force."""
    _print(config.load(), output)


@app.command()
def defaults(output: Format = "text") -> None:
    """Print every setting, with its default."""
    _print(config.Config(), output)


def _print(settings: config.Config, output: str) -> None:
    if output == "json":
        say_json({"file": home.config_file(), "settings": msgspec.to_builtins(settings)})
        return
    say((f"# {home.config_file()}", "dim"))
    for key, value in config_edits.flatten(settings).items():
        say(f"{key} = {config_edits.spell(value)}")


@app.command()
def get(key: Key) -> None:
    """Print one setting."""
    config_edits.check_key(key)
    value = config_edits.flatten(config.load()).get(key, "")
    say(value if isinstance(value, str) else config_edits.spell(value))


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(
    key: Key, value: Annotated[str, typer.Argument(help="Text, a number, true, false or [a list].")]
) -> None:
    """Change one setting."""
    config_edits.check_key(key)
    if key.startswith("rules.levels."):
        _check_rules([key.removeprefix("rules.levels.")])
    parsed = config_edits.from_text(key, value)
    if key.startswith("projects.") and isinstance(parsed, list):
        parsed = [_anchored(item) if isinstance(item, str) else item for item in parsed]
    elif key == "model.key_file" and value:
        if not os.path.isfile(os.path.expanduser(value)):
            raise UserError(
                "model.key_file must name a file; nothing was changed.", hint="Save the key in one."
            )
        parsed = _anchored(value)
    _change(key, parsed)
    say(f"{key} = {config_edits.spell(parsed)}")


def _change(key: str, value: object | None) -> None:
    config_edits.change(key, value)
    if key in ("projects", "projects.allowed") and home.store_file().exists():
        with open_store() as db:
            identity.drop_held_consent(db)


def _anchored(path: str) -> str:
    """The daemon has no current folder."""
    return path if path.startswith(("~", "*")) else os.path.abspath(path)


@app.command()
def unset(key: Key) -> None:
    """Go back to a setting's default."""
    _change(key, None)
    say(f"{key} is not set.")


@app.command()
def validate() -> None:
    """Check the settings file."""
    _check_rules(list(config.load().rules.levels))
    file = home.config_file()
    say(f"{file} is valid." if file.exists() else "No settings file: the defaults apply.")


@app.command("test")
def try_call(backend: Backend = None, model: ModelName = None, output: Format = "text") -> None:
    """Make one tiny call to the model, and say whether it works and what to do if not."""
    from observerd.base.model_test import try_model

    with open_store() as db:
        tested = try_model(db, config.load(), backend, model)
    if output == "json":
        say_json({"works": tested.problem is None, **msgspec.to_builtins(tested)})
    if tested.problem:
        raise UserError(tested.problem.message, hint=tested.problem.hint)
    if output == "text":
        say(f"{tested.model} works: it answered in {tested.seconds:.1f} s, for ${tested.spend.usd:.4f}.")
    warn(tested.warnings)


def _check_rules(names: list[str]) -> None:
    from observerd.auditing.checks.registry import rule_summaries

    if unknown := [name for name in names if name not in rule_summaries()]:
        raise UserError(
            f"rules.levels in {home.config_file()} cannot name {unknown[0]}: there is no such rule.",
            hint=f"The rules are {', '.join(sorted(rule_summaries()))}.",
        )


@app.command()
def path() -> None:
    """Print where the settings file is."""
    say(str(home.config_file()))


@app.command()
def allow(
    folder: Folder = Path(),
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Let the daemon show a project's notes, code and new transcript turns to your model."""
    from adjudicator import sweep
    from observerd.auditing.project import audit_project
    from observerd.base.display import cost_of

    settings = config.load()
    with open_store() as db:
        project = identity.project_of(db, existing_folder(folder))
        estimate = sweep.plan(db, audit_project(db, project, settings).claim_sets, settings.model).estimate
    model = settings.model
    say(f"The first sweep of {project.root} takes at most {cost_of(estimate)}.")
    say("Claims that it has no room to check are then asked about once more, in smaller batches.")
    say("After that, only commits, note edits and new transcript turns cause calls.")
    say(f"The daemon stops each day at {model.daily_calls} calls or ${model.daily_usd:.2f} in all.")
    if not yes and not (sys.stdin.isatty() and typer.confirm("Allow it?")):
        raise UserError(f"{project.root} was not allowed.", hint="Answer yes in a terminal, or pass --yes.")
    config_edits.allow(project.root)
    say(f"Allowed {project.root}.")
    if model.backend == "none":
        notice(f"No model is selected yet: observerd config set model.backend {suggested_backend(model)}")


@app.command()
def revoke(folder: Folder = Path()) -> None:
    """Stop showing a project to the model. The free checks go on."""
    root = revoke_consent(folder)
    say(f"{root} is not allowed.")
