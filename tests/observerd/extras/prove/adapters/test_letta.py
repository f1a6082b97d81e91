import json
import urllib.request

import pytest

from tests.support.letta_server import letta_server
from tests.support.proving import folder_from, run_with_extras, scenario, statuses

pytestmark = pytest.mark.optin


@pytest.fixture(scope="module")
def letta():
    with letta_server(folder_from("OBSERVERD_TEST_LETTA"), folder_from("OBSERVERD_TEST_POSTGRES")) as url:
        yield {
            "base_url": url,
            "model": "openai-proxy/gpt-4o-mini",
            "embedding": "openai/text-embedding-3-small",
        }


def leftovers(letta):
    found = []
    for kind in ("agents", "blocks", "archives"):
        with urllib.request.urlopen(f"{letta['base_url']}/v1/{kind}/") as response:
            found += json.load(response)
    return found


@pytest.mark.parametrize(
    ("kind", "intent", "remains"),
    [
        ("memory", "object_delete", []),
        ("memory", "subject_erase", ["an archive"]),
        ("block", "object_delete", ["the compiled system prompt", "the agent's answer"]),
        ("block", "subject_erase", ["a memory block"]),
    ],
)
def test_what_a_real_server_keeps_after_each_kind_of_erase(world, letta, kind, intent, remains):
    profiles = ["erasure.object", "erasure.derived", "erasure.agent"]
    path = scenario(world, "letta", config=letta, kind=kind, erase={"intent": intent}, profiles=profiles)

    results = run_with_extras(world, path, int(bool(remains)))

    failed = [each["message"] for each in results["assertions"] if each["status"] != "PASS"]
    assert failed == [f"`target` is still there in {place}" for place in remains]
    assert leftovers(letta) == []


def test_agents_on_a_real_server_are_isolated(world, letta):
    profiles = ["isolation.read", "isolation.search", "isolation.agent"]

    results = run_with_extras(
        world, scenario(world, "letta", config=letta, suite="isolation", profiles=profiles), 0
    )

    assert statuses(results) == dict.fromkeys([*profiles, "run"], "PASS")
    assert leftovers(letta) == []
