import pytest

from observerd.extras.prove.scenarios import files
from tests.support.proving import assertion

pytestmark = pytest.mark.usefixtures("in_process")


def test_suggested_probes_are_frozen_in_a_file_and_the_run_asks_no_model(world, model):
    queries = [(1, "locker of Ada"), (1, "locker of Ada"), (1, " "), (9, "no such memory"), (1, "number 412")]
    model.reply({"queries": [{"memory": memory, "query": query} for memory, query in queries]})
    path = world.root / "more.yml"

    world.run("prove", "expand", "reference-clean", "--output", path, "--backend", "openai", "--model", "any")
    results = world.json("prove", "run", path)

    suggested = [probe for probe in files.load(str(path)).spec.probes.after if "suggested" in probe.id]
    assert [probe.query for probe in suggested] == ["locker of Ada", "number 412"]
    assert assertion(results, "before.baseline-target-suggested-2")["observed"] is True
    assert assertion(results, "after.target-suggested-2")["status"] == "PASS"
    assert len(model.requests) == 1


def test_without_the_flag_no_model_is_asked_and_no_file_is_replaced(world, model):
    world.configure('[model]\nbackend = "anthropic"\n')

    world.run("prove", "expand", "mem0", "--output", "mine.yml")

    assert model.requests == []
    assert "already exists" in world.run("prove", "expand", "zep", "--output", "mine.yml", code=2).stderr
    assert files.load(str(world.home / "mine.yml")).metadata.name == "mem0"
