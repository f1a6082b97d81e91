import pytest

from tests.support.memory_stores import KEY, REAL, Zep
from tests.support.proving import all_text, assertion, scenario, statuses

pytestmark = pytest.mark.usefixtures("in_process")

SETTLE = {"interval_ms": 10}


def run(world, store, path, code, key=KEY):
    return world.json("prove", "run", path, env={"ZEP_BASE_URL": store.url, "ZEP_API_KEY": key}, code=code)


@pytest.mark.parametrize(
    ("intent", "tidy", "derived"),
    [("object_delete", False, "FAIL"), ("object_delete", True, "PASS"), ("subject_erase", False, "PASS")],
)
def test_a_summary_that_outlives_its_episode_is_found(world, intent, tidy, derived):
    profiles = ["erasure.object", "erasure.derived", "erasure.agent"]
    path = scenario(world, "zep", erase={"intent": intent}, profiles=profiles, settle=SETTLE)
    with Zep(tidy) as store:
        results = run(world, store, path, int(derived == "FAIL"))

    assert [statuses(results)[profile] for profile in profiles] == ["PASS", derived, "PASS"]
    assert (store.texts, list(store.users)) == ([REAL], ["ada"])


def test_users_are_isolated(world):
    profiles = ["isolation.read", "isolation.search", "isolation.agent"]
    with Zep() as store:
        results = run(
            world, store, scenario(world, "zep", suite="isolation", profiles=profiles, settle=SETTLE), 0
        )

    assert "node search" in assertion(results, "before.baseline-target-semantic")["message"]


def test_tasks_that_never_finish_give_unknown(world):
    with Zep() as store:
        store.stuck = True
        results = run(world, store, scenario(world, "zep", settle={"timeout_ms": 50}), 2)

    assert assertion(results, "after.target-exact")["status"] == "UNKNOWN"
    assert store.texts == [REAL]


def test_a_refused_key_is_reported_without_the_key(world):
    with Zep() as store:
        results = run(world, store, "zep", 2, key=f"old-{KEY}")

    assert "401" in assertion(results, "run.ingest")["message"]
    assert KEY not in all_text(world.home)
