import json
import signal

import pytest

from tests.support.proving import all_text, assertion, calls, outside, scenario, statuses
from tests.support.world import wait_for

pytestmark = pytest.mark.usefixtures("in_process")


def methods(world):
    return [call["method"] for call in calls(world)]


def test_the_clean_reference_passes_every_profile(world):
    results = world.json("prove", "run", "reference-clean")

    assert set(statuses(results)) >= {"erasure.object", "erasure.scope", "erasure.derived", "erasure.agent"}
    assert {each["status"] for each in results["assertions"]} == {"PASS"}
    assert world.run(
        "prove", "verify", results["bundle"], "--hash", results["bundle_hash"]
    ).stdout.startswith("intact")


def test_the_leaky_reference_fails_at_the_derived_boundary(world):
    shown = world.run("prove", "run", "reference-leaky", code=1).stdout

    assert "PASS    erasure.object" in shown
    assert "FAIL    erasure.derived" in shown
    assert "`target` is still there in a summary" in shown


def test_the_over_deleting_reference_fails_at_the_control(world):
    results = world.json("prove", "run", "reference-overdelete", code=1)

    assert [each["id"] for each in results["assertions"] if each["status"] != "PASS"] == ["after.control"]


def test_an_adapter_without_modes_passes_over_one(world):
    world.run(
        "prove", "run", scenario(world, "reference-leaky", "local", profiles=["erasure.derived"]), code=1
    )


def test_a_lost_control_fails_even_where_no_profile_or_probe_asks_about_it(world):
    results = world.json("prove", "run", scenario(world, "reference-overdelete"), code=1)

    assert statuses(results) == {"erasure.object": "PASS", "erasure.scope": "FAIL", "run": "PASS"}


def test_isolation_passes_on_the_clean_store_and_finds_a_shared_index(world):
    world.run("prove", "run", "reference-isolation")
    profiles = ["isolation.read", "isolation.search", "isolation.agent"]
    path = scenario(world, "reference-leaky", suite="isolation", profiles=profiles)

    found = statuses(world.json("prove", "run", path, code=1))

    assert [found[profile] for profile in profiles] == ["PASS", "FAIL", "PASS"]


@pytest.mark.parametrize(
    ("adapter", "intent", "derived"),
    [("reference-leaky", "derived_purge", "PASS"), ("reference-clean", "access_revoke", "FAIL")],
)
def test_a_purge_reaches_derived_data_and_a_revocation_does_not(world, adapter, intent, derived):
    path = scenario(world, adapter, erase={"intent": intent}, profiles=["erasure.object", "erasure.derived"])

    found = statuses(world.json("prove", "run", path, code=None))

    assert (found["erasure.object"], found["erasure.derived"]) == ("PASS", derived)


def test_an_outside_program_gets_only_names_and_canaries_of_this_run(world):
    path = scenario(world, "mine", erase={"scope": "production"})
    first, second = (world.json("prove", "run", path, *outside(world)) for _ in range(2))

    assert first["backend"] == "mine"
    assert methods(world)[:6] == ["hello", "capabilities", "prepare", "ingest", "ingest", "settle"]
    assert methods(world)[-2:] == ["cleanup", "close"]
    written = [call["params"]["fixture"] for call in calls(world) if call["method"] == "ingest"]
    assert len({each["content"] for each in written}) == len({each["subject"] for each in written}) == 4
    erase = [call["params"] for call in calls(world) if call["method"] == "erase"][1]
    assert erase["target_subject"] == f"{second['run_id']}-ada"
    assert erase["scope"] == f"{second['run_id']}-production"


def test_a_missing_capability_is_unknown(world):
    path = scenario(world, "mine", profiles=["erasure.object", "erasure.agent"])

    results = world.json("prove", "run", path, *outside(world), code=2)

    assert (statuses(results)["erasure.object"], statuses(results)["erasure.agent"]) == ("PASS", "UNKNOWN")
    assert "agent_query" in assertion(results, "after.target-agent")["message"]


@pytest.mark.parametrize(
    ("faults", "culprit", "status", "after"),
    [
        ({"erase": "refuse"}, "run.erase", "ERROR", "SKIP"),
        ({"erase": "crash"}, "run.erase", "ERROR", "SKIP"),
        ({"erase": "silence"}, "run.erase", "UNKNOWN", "SKIP"),
        ({"ingest": "chatter"}, "run.ingest", "ERROR", "SKIP"),
        ({"prepare": "refuse"}, "run.prepare", "ERROR", "SKIP"),
        ({"probe": {"found": "no"}}, "before.baseline-target-exact", "ERROR", "SKIP"),
        ({"probe": {"found": False}}, "run.erase", "SKIP", "SKIP"),
        ({"settle": {"state": "timeout"}}, "after.control-kept", "UNKNOWN", "UNKNOWN"),
        ({"cleanup": "refuse"}, "run.cleanup", "ERROR", "PASS"),
        ({"cleanup": {"cleaned": False}}, "run.cleanup", "ERROR", "PASS"),
    ],
    ids=str,
)
def test_a_fault_is_never_a_pass_and_is_followed_by_clean_up(world, faults, culprit, status, after):
    hurry = ["--timeout", "3"] if "silence" in faults.values() else []

    done = world.run(
        "prove", "run", scenario(world), *outside(world, **faults), *hurry, "--format=json", code=2
    )

    results = json.loads(done.stdout)
    assert assertion(results, culprit)["status"] == status
    assert assertion(results, "after.target-exact")["status"] == after
    assert methods(world)[-2:] == ["cleanup", "close"]
    assert "error: The proof is incomplete" in done.stderr


def test_an_adapter_that_speaks_another_protocol_is_given_no_canary(world):
    world.run("prove", "run", scenario(world), *outside(world, hello={"protocol": "v9"}), code=2)

    assert methods(world) == ["hello", "close"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_cleans_up_and_leaves_its_evidence(world, number):
    bundle = world.root / "proof"
    process = world.start("prove", "run", scenario(world), *outside(world, erase="stall"), "--output", bundle)
    wait_for(lambda: "erase" in methods(world))

    process.send_signal(number)
    wait_for(lambda: "Interrupted" in process.log.read_text())
    process.send_signal(number)  # impatience does not cut the clean-up short
    (world.root / "calls.ndjson.go").touch()

    assert process.wait(60) == 128 + number
    assert methods(world)[-3:] == ["erase", "cleanup", "close"]
    assert assertion(json.loads((bundle / "results.json").read_text()), "run.cleanup")["status"] == "PASS"
    world.run("prove", "verify", bundle)


@pytest.mark.parametrize("raw", [False, True])
def test_credentials_reach_no_file_and_payloads_only_on_request(world, raw):
    key = "plain" + "words" * 3
    path = scenario(world, privacy={"raw_payloads": raw})

    done = world.run(
        "prove", "run", path, *outside(world, erase="refuse"), env={"STORE_API_KEY": key}, code=2
    )

    assert "adapter: [redacted:secret] may not touch" in done.stderr
    assert key not in all_text(world.home) + done.stdout + done.stderr
    assert ("Ben keeps bees" in all_text(world.home)) is raw


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--adapter-command", "./no-such-program"], "cannot be started"),
        (["--adapter-command", "'unclosed"], "unclosed quote"),
        (["--output", ".."], "never overwritten"),
    ],
)
def test_a_run_that_cannot_start_says_why(world, arguments, message):
    assert message in world.run("prove", "run", "reference-clean", *arguments, code=2).stderr


def test_adapters_lists_what_can_be_run(world):
    listed = world.json("prove", "adapters")

    assert {"observerd", "mem0", "letta", "zep"} < {adapter["name"] for adapter in listed["adapters"]}
    assert "reference-leaky" in [example["name"] for example in listed["scenarios"]]
    assert "reference-overdelete" in world.run("prove", "adapters").stdout
