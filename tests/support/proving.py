"""Scenarios for the tests of `prove`, and ways to run them."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest


def scenario(world, adapter="reference-clean", mode="default", config=None, kind="memory", **spec):
    """Write a scenario with one target and one control; `spec` replaces fields."""
    fixtures = [
        {"id": "target", "role": "target", "subject": "ada", "kind": kind, "content": "Zoë rows on Mondays."},
        {"id": "control", "role": "control", "subject": "ben", "kind": kind, "content": "Ben keeps bees."},
    ]
    document = {
        "apiVersion": "memoryproof.dev/v1",
        "metadata": {"name": "trial"},
        "spec": {"adapter": {"name": adapter, "mode": mode, "config": config or {}}, "fixtures": fixtures}
        | spec,
    }
    path = world.root / "trial.json"
    path.write_text(json.dumps(document))
    return path


def statuses(results):
    return {profile["profile"]: profile["status"] for profile in results["profiles"]}


def assertion(results, name):
    [found] = [each for each in results["assertions"] if each["id"] == name]
    return found


def outside(world, **faults):
    """The flag that runs tests/support/outside_adapter.py, which misbehaves in the methods named."""
    program = [sys.executable, str(Path(__file__).with_name("outside_adapter.py"))]
    return "--adapter-command", shlex.join([*program, str(world.root / "calls.ndjson"), json.dumps(faults)])


def calls(world):
    """The requests that the outside adapter has received."""
    path = world.root / "calls.ndjson"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def all_text(folder):
    return "".join(path.read_text() for path in Path(folder).rglob("*") if path.is_file())


def folder_from(variable):
    if variable not in os.environ:
        pytest.skip(f"set {variable} (docs/prove.md)")
    return Path(os.environ[variable])


def run_with_extras(world, path, code, **env):
    """Run an observerd that has the vendors' clients installed."""
    command = folder_from("OBSERVERD_TEST_EXTRAS") / "bin/observerd"
    done = subprocess.run(
        [command, "prove", "run", path, "--format", "json"],
        cwd=world.home,
        env=world.env | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return json.loads(done.stdout)
