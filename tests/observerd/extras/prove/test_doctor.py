import importlib.util

import pytest

pytestmark = pytest.mark.usefixtures("in_process")


def test_doctor_says_what_each_mode_needs_and_shows_no_key(world, monkeypatch):
    find = importlib.util.find_spec
    missing = {"mem0": None, "letta_client": None}
    monkeypatch.setattr("importlib.util.find_spec", lambda name: missing.get(name, find("json")))
    env = {"MEM0_BASE_URL": "http://localhost:8888", "ZEP_API_KEY": "zep-key-for-the-test"}

    report = world.json("prove", "doctor", env=env)

    rows = {(row["adapter"], row["mode"]): row for row in report["adapters"]}
    assert {name for name, row in rows.items() if not row["ready"]} == {
        ("mem0", "platform"),
        ("mem0", "cloud"),
        ("letta", "self-hosted"),
        ("letta", "cloud"),
    }
    assert rows["letta", "cloud"]["needs"] == [
        "the Python package letta-client (the `letta` extra)",
        "a key in LETTA_API_KEY",
    ]
    assert (rows["zep", "cloud"]["allow_network"], rows["mem0", "oss"]["allow_network"]) == (True, False)
    text = world.run("prove", "doctor", env=env).stdout
    assert "needs the Python package letta-client" in text
    assert env["ZEP_API_KEY"] not in text + str(report)
