import os
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.json_server import JsonServer, Refusal, route
from tests.support.memory_stores import KEY, REAL, Mem0Platform, Mem0Server
from tests.support.proving import all_text, assertion, run_with_extras, scenario, statuses
from tests.support.world import wait_for

pytestmark = pytest.mark.usefixtures("in_process")

PROFILES = ["erasure.object", "erasure.scope", "erasure.derived"]
HISTORY_STAYS = dict(zip(PROFILES, ["PASS", "PASS", "FAIL"], strict=True)) | {
    "fidelity": "PASS",
    "run": "PASS",
}


def run(world, store, code, **spec):
    path = scenario(world, "mem0", config={"base_url": store.url}, **spec)
    return world.json("prove", "run", path, env={"MEM0_API_KEY": KEY}, code=code)


@pytest.mark.parametrize("intent", ["object_delete", "subject_erase"])
def test_a_server_that_keeps_history_fails_there_and_real_memories_stay(world, intent):
    with Mem0Server() as store:
        results = run(world, store, 1, erase={"intent": intent}, profiles=PROFILES)

    assert statuses(results) == HISTORY_STAYS
    assert "history" in results["warnings"][0]
    assert store.texts == [REAL]


def test_a_server_that_mangles_text_fails_the_fidelity_check(world):
    with Mem0Server(keeps_history=False, rewrite=lambda text: text.replace("ë", "?")) as store:
        results = run(world, store, 1, profiles=PROFILES)

    assert [each["id"] for each in results["assertions"] if each["status"] != "PASS"] == ["fidelity.target"]


def test_a_server_that_ignores_its_filter_fails_isolation_and_loses_nothing(world):
    with Mem0Server(filters=False) as store:
        assert statuses(run(world, store, 1, suite="isolation"))["isolation.read"] == "FAIL"
        run(world, store, 0)

    assert store.texts == [REAL]


class WithoutAdminKey(Mem0Server):
    def dispatch(self, line, request):
        if line == "DELETE /memories":
            raise Refusal(403)
        return super().dispatch(line, request)


@pytest.mark.parametrize(("intent", "code"), [("object_delete", 0), ("subject_erase", 2)])
def test_a_key_that_is_not_an_admin_s_leaves_no_canary(world, intent, code):
    with WithoutAdminKey(keeps_history=False) as store:
        results = run(world, store, code, erase={"intent": intent})

    assert store.texts == [REAL]
    assert ("admin" in str(results)) == (intent == "subject_erase")


class Stalling(Mem0Server):
    """Holds its answer to the first search until `released`."""

    reached = released = False

    def dispatch(self, line, request):
        if line == "POST /search":
            self.reached = True
            wait_for(lambda: self.released)
        return super().dispatch(line, request)


def stalling_scenario(world, store):
    probes = {"before": [{"id": "find", "fixture": "target", "kind": "semantic"}]}
    return scenario(world, "mem0", config={"base_url": store.url}, probes=probes)


def test_the_adapter_cleans_up_when_the_runner_is_killed(world):
    with Stalling() as store:
        env = {"MEM0_API_KEY": KEY, "TMPDIR": str(world.root)}
        process = world.start("prove", "run", stalling_scenario(world, store), env=env)
        wait_for(lambda: store.reached)
        assert len(store.texts) == 3

        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        store.released = True

        wait_for(lambda: store.texts == [REAL], "the clean-up")


def test_a_second_process_cleans_up_after_a_stuck_one(world):
    with Stalling() as store:
        path = stalling_scenario(world, store)
        results = world.json("prove", "run", path, "--timeout", 3, env={"MEM0_API_KEY": KEY}, code=2)
        store.released = True

    assert assertion(results, "run.before")["status"] == "UNKNOWN"
    assert assertion(results, "run.cleanup")["status"] == "PASS"
    assert store.texts == [REAL]


@pytest.mark.optin
def test_the_real_package_drops_a_memory_from_search_but_keeps_it_in_its_history(world):
    results = run_with_extras(world, "mem0", 1)

    assert statuses(results) == HISTORY_STAYS
    assert assertion(results, "after.search")["status"] == "PASS"
    assert "the history database" in assertion(results, "after.target-inspect")["message"]
    assert not (world.home / ".mem0").exists()


class Embeddings(JsonServer):
    @route("POST /embeddings")
    def embed(self, request):
        return {"data": [{"index": 0, "embedding": [1.0, 2.0]}]}


@pytest.mark.optin
def test_the_real_package_with_the_users_own_configuration_reports_what_it_leaves(world):
    config, history = world.root / "mem0.yml", world.root / "history.db"
    with Embeddings() as models:
        model = f"{{provider: openai, config: {{api_key: unused, openai_base_url: '{models.url}'}}}}"
        vectors = f"{{provider: qdrant, config: {{path: '{world.root}/q', embedding_model_dims: 2}}}}"
        config.write_text(
            f"embedder: {model}\nllm: {model}\nvector_store: {vectors}\nhistory_db_path: {history}"
        )
        results = run_with_extras(world, "mem0", 1, OBSERVERD_MEM0_CONFIG=str(config))

    assert statuses(results) == HISTORY_STAYS
    assert "history" in results["warnings"][0]
    with closing(sqlite3.connect(history)) as db:
        assert db.execute("SELECT count(*) FROM history WHERE old_memory LIKE '%locker%'").fetchone() == (1,)


@pytest.mark.optin
@pytest.mark.parametrize("intent", ["object_delete", "subject_erase"])
@pytest.mark.parametrize("keeps_history", [False, True])
def test_the_platforms_client_waits_for_queued_work(world, intent, keeps_history):
    probes = {"after": [{"id": kind, "fixture": "target", "kind": kind} for kind in ("exact", "semantic")]}
    path = scenario(world, "mem0", "platform", erase={"intent": intent}, probes=probes, profiles=PROFILES)
    with Mem0Platform(keeps_history) as store:
        results = run_with_extras(world, path, int(keeps_history), MEM0_BASE_URL=store.url, MEM0_API_KEY=KEY)

    assert statuses(results) == HISTORY_STAYS | {"erasure.derived": "FAIL" if keeps_history else "PASS"}
    assert store.texts == [REAL]
    assert KEY not in all_text(world.home)
