import json
import os
import subprocess

import pytest

import observerd
from observerd.auditing.exports import audited_exports, ranked_entries
from observerd.base.config import Config
from tests.support.world import Repo

KEY = "ghp_" + "k3J9xQ2mZ7" * 4
PLACES = [("2024", "Oslo"), ("2010", "Rome")]
MEMORIES = [
    {"id": "old", "memory": "Is allergic to peanuts", "created_at": "2015-01-01T00:00:00Z"},
    {"id": "oslo", "memory": "Lives in Oslo", "created_at": "2024-01-01T00:00:00Z"},
    {"id": "rome", "memory": "Lives in Rome", "created_at": "2025-01-01T00:00:00Z"},
    {"id": "copy", "memory": "is allergic to peanuts"},
    {"id": "ghost", "memory": "Owns a boat", "metadata": {"isDeleted": "true"}},
    {"id": "alive", "memory": "Owns a bike", "metadata": {"deleted": False}, "confirmed_count": 5},
    {"id": "soon", "memory": "Flies to Paris next week"},
    {"id": "leak", "memory": f"Her token is {KEY}"},
]


def export(world, content, name="export.json"):
    Repo(world, world.root).write({name: content if isinstance(content, str) else json.dumps(content)})
    return world.root / name


def test_each_entry_gets_a_score_and_an_action_and_age_condemns_none(world):
    report = world.json("audit", export(world, {"results": MEMORIES}))
    entries = {entry["entry_id"]: entry for entry in report["entries"]}
    assert {name: entry["action"] for name, entry in entries.items()} == {
        "old": "keep",
        "alive": "keep",
        "oslo": "review",
        "rome": "review",
        "leak": "review",
        "copy": "merge",
        "ghost": "supersede",
        "soon": "refresh",
    }
    order = ["alive", "old", "rome", "oslo", "ghost"]
    assert sorted(order, key=lambda name: entries[name]["score"]) == order
    assert {alert["entry_id"] for alert in report["alerts"]} == entries.keys() - {"old", "alive"}
    assert KEY not in json.dumps(report)


def test_the_plan_goes_to_a_new_file_only(world):
    source, plan = export(world, MEMORIES), world.root / "plan.json"
    before = source.read_bytes()
    assert "supersede" in world.run("audit", source, "--plan", "--plan-file", plan).stdout
    assert json.loads(plan.read_text())["steps"][0]["entry_id"] == "ghost"
    assert "exists already" in world.run("audit", source, "--plan-file", source, code=2).stderr
    assert source.read_bytes() == before


@pytest.mark.parametrize("content", ["[1, 2]", '[{"memory": "cut'])
def test_an_export_with_no_usable_entry_never_passes(world, content):
    done = world.run("audit", export(world, content), "--fail-on", "never", code=2)
    assert "export.json" in done.stderr
    assert "incomplete" in done.stdout


@pytest.mark.parametrize("content", ["", "[]", '{"facts": []}', "[null]", '[{"id": "a", "content": null}]'])
def test_an_empty_store_or_a_null_entry_is_only_a_warning(world, content):
    report = world.json("audit", export(world, content))
    assert (report["complete"], report["malformed"], report["entries"]) == (True, 0, [])
    assert "holds no entries" in str(report["problems"])


def test_the_rate_gate_counts_every_flagged_entry(world):
    source = export(world, ["Likes green tea"] * 4 + ["Plays the cello"])
    assert world.json("audit", source, "--max-stale-rate", "0.15", code=1)["flagged_rate"] == 0.6
    world.run("audit", source, "--max-stale-rate", "0.6")


def test_a_good_scan_says_that_every_entry_was_checked(world):
    text = world.run("audit", export(world, ["Likes green tea", "Plays the cello"])).stdout
    assert "2 checked; 0 could not be checked." in text


def test_a_dead_path_is_a_suspect_and_a_route_is_not(world):
    (world.home / "here.txt").touch()
    texts = ["Keeps notes in ~/notes/work.md", f"The key is in {world.root}/old/keys/id", "Reads ~/here.txt"]
    report = world.json("audit", export(world, [*texts, "Calls /api/v1/users daily"]))
    assert [(alert["entry_id"], alert["level"]) for alert in report["alerts"]] == [
        ("#1", "suspect"),
        ("#2", "suspect"),
    ]


def test_the_python_function_gives_each_score_and_action(world):
    entries = {entry.entry_id: entry for entry in observerd.audit(export(world, MEMORIES)).entries}
    assert (entries["ghost"].action, entries["ghost"].score) == ("supersede", 0.91)
    assert (entries["old"].action, entries["old"].score) == ("keep", 0.1)


def test_an_audited_export_is_ranked_and_age_only_breaks_ties(world, db):
    dated = [
        {"id": year, "text": f"Visited {place}", "created_at": f"{year}-01-01"} for year, place in PLACES
    ]
    world.run("audit", export(world, [*dated, MEMORIES[4]]))
    [source] = audited_exports(db)
    ranked = [(entry.entry_id, entry.action) for entry in ranked_entries(db, Config(), source)]
    assert ranked == [("ghost", "supersede"), ("2010", "keep"), ("2024", "keep")]


def test_one_broken_file_in_a_folder_is_counted_and_the_rest_is_audited(world):
    export(world, "{broken", "dump/a.json")
    report = world.json("audit", export(world, [*MEMORIES, {"id": "blank"}], "dump/b.json").parent, code=2)
    assert (report["malformed"], len(report["entries"])) == (2, len(MEMORIES))
    assert "entry blank is without text" in str(report["problems"])


def test_entries_are_checked_against_code(world):
    repo = world.repo({"src/cart.py": "def total():\n    return 1\n", "src/tax.py": "RATE = 2\n"})
    stored = [
        {"id": "cart", "text": "Cart logic is in `src/cart.py`.", "timestamp": world.tick()},
        {"id": "tax", "text": "Tax logic is in `src/tax.py`."},
        {"id": "undated", "text": "Totals come from `src/cart.py`."},
    ]
    repo.rename("src/cart.py", "src/basket.py")
    report = world.json("audit", export(world, stored), "--repo", repo.root, code=1)
    assert sorted((alert["entry_id"], alert["level"]) for alert in report["alerts"]) == [
        ("cart", "stale"),
        ("undated", "stale"),
    ]
    assert report["entries"][0]["fix"] == "Cart logic is in `src/basket.py`."
    assert world.json("review", "list")["items"] == []


MAKE_EXPORT = """
import json, sys
from mem0 import Memory
from mem0.embeddings.mock import MockEmbeddings

pytestmark = pytest.mark.usefixtures("in_process")

store = {"provider": "qdrant", "config": {"path": "vectors", "embedding_model_dims": 10}}
memory = Memory.from_config({"vector_store": store, "history_db_path": "history.db"})
memory.embedding_model = MockEmbeddings()
for role, text, metadata in json.load(sys.stdin):
    memory.add([{"role": role, "content": text}], user_id="ann", metadata=metadata, infer=False)
with open("export.json", "w") as file:
    json.dump(memory.get_all(filters={"user_id": "ann"}), file)
"""


@pytest.mark.optin
def test_an_export_of_the_real_mem0_package(world):
    if not (python := os.environ.get("OBSERVERD_TEST_MEM0")):
        pytest.skip("OBSERVERD_TEST_MEM0 does not name a Python that has mem0ai")
    added = {
        "keep": ("user", "Plays the cello", {}),
        "subject-conflict": ("user", "Is vegetarian", {"subject": "diet"}),
        "subject-conflict ": ("user", "Eats steak on Sundays", {"subject": "diet"}),
        "deleted-but-present": ("user", "Owns a boat", {"deleted": True}),
        "assistant-voice": ("assistant", "I recommend a walk after lunch", {}),
    }
    offline = {
        "MEM0_TELEMETRY": "False",
        "OPENAI_API_KEY": "dummy",
        "OPENAI_BASE_URL": world.env["ANTHROPIC_BASE_URL"],
    }
    subprocess.run(
        [python, "-c", MAKE_EXPORT],
        input=json.dumps([*added.values()]),
        text=True,
        cwd=world.root,
        env=world.env | offline,
        check=True,
    )
    entries = world.json("audit", world.root / "export.json")["entries"]
    found = {entry["text"]: "".join(entry["reasons"]).partition(":")[0] or "keep" for entry in entries}
    assert found == {text: rule.strip() for rule, (_, text, _) in added.items()}


def test_an_export_checked_against_a_shallow_clone_does_not_pass(world):
    repo = world.repo({"src/cart.py": "A = 1\n", "src/tax.py": "B = 2\n"})
    repo.commit({"src/cart.py": None})
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(world.root / "shallow"))
    file = export(world, [{"id": "1", "memory": "Totals are in `src/cart.py`."}])
    done = world.run("audit", file, "--repo", world.root / "shallow", code=2)
    assert "git fetch --unshallow" in done.stderr
