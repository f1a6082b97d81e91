"""The guards are called as functions, or given an adapter that has no network code: nothing here connects."""

import socket
from types import SimpleNamespace

import pytest

from observerd.extras.prove import launch
from observerd.extras.prove.network import refuse_outside, require_loopback
from observerd.extras.prove.scenarios.shape import AdapterChoice
from store.errors import UserError
from tests.support.proving import calls, outside, scenario

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.mark.parametrize("url", ["http://localhost:8", "http://127.0.0.2/x", "http://[::1]:8", "LOCALHOST:8"])
def test_loopback_needs_no_flag(url):
    assert require_loopback({"base_url": url}) is None


@pytest.mark.parametrize(
    "url",
    ["https://store.invalid", "http://localhost.store.invalid", "http://localhost@store.invalid", "http://["],
)
def test_anything_else_is_refused(url):
    with pytest.raises(UserError, match=r"base_url names .* not loopback"):
        require_loopback({"base_url": url})


def test_a_hosted_default_and_an_address_from_the_environment_count_too(world, monkeypatch):
    with pytest.raises(UserError, match="The adapter `zep` names"):
        launch.program(AdapterChoice("zep"), None, world.root, allow_network=False)
    monkeypatch.setenv("MEM0_BASE_URL", "https://store.invalid")
    with pytest.raises(UserError, match="MEM0_BASE_URL names"):
        launch.program(AdapterChoice("mem0"), None, world.root, allow_network=False)


def test_a_proxy_is_used_only_with_the_flag(world, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "unused")
    for allowed in (False, True):
        program = launch.program(AdapterChoice("reference-clean"), None, world.root, allow_network=allowed)
        assert ("HTTPS_PROXY" in program.env) is allowed


def test_the_hook_stops_look_ups_and_connections_beyond_loopback():
    inet = SimpleNamespace(family=socket.AF_INET)
    refuse_outside("socket.getaddrinfo", (b"localhost", 80))
    refuse_outside("socket.connect", (inet, ("127.0.0.1", 80)))
    for event, args in [
        ("socket.getaddrinfo", ("store.invalid",)),
        ("socket.connect", (inet, ("store.invalid",))),
    ]:
        with pytest.raises(PermissionError, match="--allow-network"):
            refuse_outside(event, args)


def test_a_built_in_adapter_runs_under_the_hook(world):
    # This raises the audit event alone, as each process ends: no name is looked up.
    (world.root / "sitecustomize.py").write_text(
        "import atexit, sys\n"
        "sys.unraisablehook = lambda failure: print(failure.exc_value, file=sys.stderr)\n"
        "atexit.register(sys.audit, 'socket.getaddrinfo', 'store.invalid')\n"
    )
    env = {"PYTHONPATH": str(world.root)}

    done = world.run("prove", "run", "reference-clean", env=env)

    assert "store.invalid is not loopback" in done.stderr


def test_the_command_starts_nothing_for_a_remote_store_until_allowed(world):
    arguments = [scenario(world, "mine", config={"base_url": "https://store.invalid"}), *outside(world)]

    assert "--allow-network" in world.run("prove", "run", *arguments, code=2).stderr
    assert calls(world) == []
    world.run("prove", "run", *arguments, "--allow-network")


@pytest.mark.parametrize(
    ("choice", "field"),
    [
        (AdapterChoice("./evil.sh"), "spec.adapter.name"),
        (AdapterChoice("zep", "clean"), "spec.adapter.mode"),
        (AdapterChoice("zep", config={"command": "true"}), "spec.adapter.config.command"),
    ],
)
def test_a_scenario_cannot_name_a_program_or_an_unknown_setting(world, choice, field):
    with pytest.raises(UserError, match=field):
        launch.program(choice, None, world.root, allow_network=False)


def test_a_missing_client_is_named_with_its_extra(world, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(UserError, match="letta-client") as refusal:
        launch.program(AdapterChoice("letta"), None, world.root, allow_network=False)
    assert "`letta` extra" in refusal.value.hint
