"""`python -m tools.golden` on a real repository, with stand-ins for the checkers."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.world import Repo, wait_for
from tools.relay.folder import Folder

ROOT = Path(__file__).parents[3]
CATCH = """
alert = {"file": sys.argv[sys.argv.index("--note") + 1], "line_start": 2, "rule": "gone", "level": "stale"}
elsewhere = [alert | {"file": None, "line_start": None}, alert | {"file": "/other.md"}]
print(json.dumps({"alerts": [alert, *elsewhere]}))
"""


def golden(*arguments, code=0):
    command = [sys.executable, "-m", "tools.golden", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=180)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout if code < 2 else done.stderr


def write_program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\nimport json, os, sys\n{body}")
    path.chmod(0o755)


class Setup:
    """One case, cloned from a repository in which the note was mended after the pin."""

    def __init__(self, world):
        self.root, self.program = world.root, world.root / "bin/observerd"
        upstream = world.repo({"CLAUDE.md": "# Shop\n- See `gone.py`.\n"}, name="up/dev/shop")
        self.pin = upstream.git("rev-parse", "HEAD")
        self.future = upstream.commit({"CLAUDE.md": "# Shop\n"})
        records = [
            {"repo": "dev/shop", "pin": self.pin, "files": ["CLAUDE.md"]},
            {
                "file": "CLAUDE.md",
                "line_start": 2,
                "line_end": 2,
                "label": "stale",
                "kind": "path",
                "subject": "x",
            },
        ]
        self.labels = self.root / "dev+shop.jsonl"
        self.labels.write_text("\r\n".join(map(json.dumps, records)), encoding="utf-8-sig")
        golden("clone", self.root / "clones", "--cases", self.root, "--source", f"{self.root}/up/{{repo}}")
        self.clone = Repo(world, self.root / "clones/dev+shop")

    def score(self, *arguments, code=0):
        where = ["--clones", self.root / "clones", "--cases", self.root]
        printed = golden("score", *where, "--format", "json", *arguments, code=code)
        return json.loads(printed) if code < 2 else printed


@pytest.fixture
def setup(world, monkeypatch):
    made = Setup(world)
    write_program(made.program, CATCH)
    monkeypatch.setenv("OBSERVERD_COMMAND", str(made.program))
    return made


def test_a_clone_holds_nothing_later_than_the_pin(setup):
    assert (
        setup.clone.git("for-each-ref", "--format=%(refname) %(objectname)") == f"refs/heads/main {setup.pin}"
    )
    assert setup.future not in setup.clone.git("cat-file", "--batch-all-objects", "--batch-check")


def test_a_run_is_scored_saved_reported_and_compared(setup):
    before, after = setup.root / "before.json", setup.root / "after.json"
    total = setup.score("--save", before, "--case", "DEV/shop")["total"]
    assert (total["caught"], total["false_alarms"]) == (1, 0)
    write_program(setup.program, "print('{\"alerts\": []}')")
    setup.score("--save", after)

    assert "caught 1 of 1 (100.0%)" in golden("report", before)
    assert "- See `gone.py`." in golden("report", after, "--misses")
    assert "LOST dev+shop CLAUDE.md:2" in golden("compare", before, after)


@pytest.mark.parametrize("body", [CATCH + "sys.exit(2)", "os.kill(os.getpid(), 9)", "print('{}')", ""])
def test_a_checker_that_fails_keeps_its_claims_in_the_denominator(setup, body):
    write_program(setup.program, body)
    found = setup.score(code=1)
    assert (found["total"]["caught"], found["total"]["stale"]) == (0, 1)
    assert found["cases"]["dev+shop"]["error"]


def test_a_checkout_that_the_labels_do_not_describe_is_not_scored(setup):
    def error():
        return setup.score(code=1)["cases"]["dev+shop"]["error"]

    setup.clone.write({"CLAUDE.md": "\n# Shop\n- See `gone.py`.\n"})
    assert "edited notes" in error()
    setup.clone.commit()
    assert "is not at" in error()
    setup.clone.git("checkout", "--detach", setup.pin)
    assert "past the pin" in error()


def test_the_product_gets_its_arguments_and_none_of_the_users_environment(setup, world, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-users-own")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home))
    log = setup.root / "calls"
    record = f"print(json.dumps([sys.argv[1:], dict(os.environ)]), file=open({str(log)!r}, 'a'))\n"
    write_program(setup.program, record + "print('{\"alerts\": []}')")

    setup.score("--set", "a.b=c=d", "--base-url", "http://127.0.0.1:9/{case}", "--", "--backend", "anthropic")

    [(configure, _), (audit, env)] = map(json.loads, log.read_text().splitlines())
    assert configure == ["config", "set", "a.b", "c=d"]
    assert audit[-2:] == ["--backend", "anthropic"]
    assert env["ANTHROPIC_BASE_URL"] == "http://127.0.0.1:9/dev+shop"
    assert not {"the-users-own", str(world.home), str(world.state)} & set(env.values())
    assert not Path(env["HOME"]).exists()


def test_of_several_audits_the_last_is_scored_and_all_are_paid_for(setup):
    second_catches = """
store = os.environ["HOME"] + "/store"
alert = {"file": sys.argv[sys.argv.index("--note") + 1], "line_start": 2, "rule": "gone"}
alerts = [alert] if os.path.exists(store) else []
open(store, "w").close()
print(json.dumps({"alerts": alerts, "spend": {"calls": 3, "input_tokens": 100}}))
"""
    write_program(setup.program, second_catches)
    found = setup.score("--audits", 2)
    assert (found["total"]["caught"], found["spend"]["calls"], found["spend"]["input_tokens"]) == (1, 6, 200)


def test_a_model_address_must_be_loopback(setup):
    error = setup.score("--base-url", "http://model.invalid", code=1)["cases"]["dev+shop"]["error"]
    assert "not a loopback address" in error


def test_each_case_has_a_lane_of_the_relay_that_ends_with_its_audit(setup):
    ask = """
from urllib.request import urlopen
request = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Stale?"}]}
reply = json.load(urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(request).encode()))
assert reply["content"][0]["text"] == "Yes."
"""
    write_program(setup.program, ask + CATCH)
    lane = Folder(setup.root / "relay").lane("dev+shop")
    with ThreadPoolExecutor() as pool:
        scoring = pool.submit(setup.score, "--relay", lane.path.parent)
        wait_for(lambda: lane.exchanges("pending"))[0].answer("Yes.")
        assert scoring.result()["total"]["caught"] == 1
    assert lane.finished
    assert setup.score("--relay", lane.path.parent)["total"]["caught"] == 1


def test_bad_input_is_named(setup):
    assert "No case matches 'nope'" in setup.score("--case", "nope", code=2)
    assert "not a saved run" in golden("report", setup.labels, code=2)
    assert "not installed" in setup.score("--peer", "agnix", code=1)["cases"]["dev+shop"]["error"]
    setup.labels.write_text("{")
    assert "dev+shop.jsonl is not a case file" in setup.score(code=2)


@pytest.mark.optin
@pytest.mark.parametrize("peer", ["ctxlint", "agentslint", "agents-md-lint", "helicon"])
def test_a_real_peer_catches_some_scripted_rot(peer):
    if not (prefix := os.environ.get("OBSERVERD_TEST_PEERS")):
        pytest.skip("set OBSERVERD_TEST_PEERS to the folder in which the peers are installed")
    found = json.loads(golden("score", "--scripted", "--peer", peer, "--peers", prefix, "--format", "json"))
    assert found["total"]["caught"] > 0
