import gc
import os
import signal

import pytest

from observerd.base.opening import open_store
from tests.support.in_process import runner
from tests.support.model_server import ModelServer
from tests.support.world import World

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(200_000)  # as in the command; by default the collector doubles the time to load the tests


def pytest_collection_modifyitems(items):
    """The longest tests are those of the tools. At the end of a run they would leave a core idle."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/tools/"))


@pytest.fixture(autouse=True)
def world(tmp_path_factory, monkeypatch):
    """Every test, in this process too, sees only a throw-away home and a scrubbed environment."""
    world = World(tmp_path_factory.mktemp("w"))
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "OBSERVERD_TEST_")):
            monkeypatch.delenv(name)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    yield world
    world.close()


@pytest.fixture
def in_process(world, monkeypatch):
    """Makes `world.run`, and all that calls it, run the command in this process."""
    monkeypatch.setattr(world, "run", runner(world))


@pytest.fixture
def db(world):
    with open_store() as store:
        yield store


@pytest.fixture
def model(world, monkeypatch):
    """A scripted model server. The anthropic and openai back ends reach it, here and in commands."""
    server = ModelServer()
    world.env |= server.env
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()
