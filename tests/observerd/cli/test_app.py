import functools
import importlib
import inspect
import random

import pytest
import typer
from typer.testing import CliRunner

from observerd import __version__
from observerd.cli import shortcut
from observerd.cli.app import COMMANDS, QUICK
from observerd.cli.options import for_typer

WORDS = """--format json --format=text --format=yaml --note a.md --note=b.md --all --all=1 --fetch --plan
--fail-on never --since -x --repo . --project p --once --yes --backend none --max-calls 3 --model=m --"""


@pytest.mark.parametrize("name", QUICK)
def test_the_shortcut_reads_a_command_line_as_typer_does_or_not_at_all(name):
    command = importlib.import_module(f"observerd.cli.{name}").command
    defaults = {key: parameter.default for key, parameter in inspect.signature(command).parameters.items()}
    app, calls, chance = typer.Typer(), [], random.Random(5)
    app.command()(for_typer(functools.wraps(command)(lambda **given: calls.append(given))))

    lines = {tuple(chance.choices(WORDS.split(), k=chance.randrange(5))) for _ in range(1_500)}
    taken = [(line, given) for line in sorted(lines) if (given := shortcut.parse(command, line)) is not None]
    for line, given in chance.sample(taken, min(len(taken), 60)):
        assert CliRunner().invoke(app, line).exit_code == 0, line
        assert calls.pop() == defaults | given, line
    assert len(taken) > bool(defaults)


@pytest.mark.parametrize("command", ["status", "audit"])
def test_the_daily_commands_load_nothing_heavy_when_nothing_changed(world, command):
    repo = world.repo({"CLAUDE.md": "See `a.py`.\n", "a.py": ""})
    repo.run("audit")
    listing = repo.run(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in listing.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"pydantic", "anthropic", "rich", "structlog", "markdown_it", "yaml", "ast_grep_py"}
    assert not loaded & {"typer", "snowballstemmer", "packaging", "git.repo"}


def test_help_starts_with_the_daily_commands_and_lists_all(world):
    text = world.run("--help").stdout
    places = {name: text.index(f" {name}  ") for name in COMMANDS}
    assert set(sorted(places, key=places.get)[:5]) == {"setup", "status", "fix", "review", "audit"}
    assert world.run("--version").stdout == f"observerd {__version__}\n"


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples(world, name):
    assert f"observerd {name}" in world.run(name, "--help").stdout.partition("Example")[2]


def test_the_shell_completes_commands_and_options(world):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1)}
        return world.run(env={"_OBSERVERD_COMPLETE": "complete_bash", **words}).stdout.split()

    assert complete("observerd re") == ["review"]
    assert complete("observerd audit --fai") == ["--fail-on"]


def test_a_terminal_that_is_not_utf8_gets_escapes_not_a_crash(world):
    repo = world.repo({"CLAUDE.md": "购物车在 `a.py`。\n", "a.py": ""})
    assert r"\u8d2d" in repo.run("audit", "--all", env={"PYTHONIOENCODING": "ascii"}).stdout
