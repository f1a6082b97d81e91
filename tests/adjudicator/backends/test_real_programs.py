"""The real `claude`, `codex` and `llama-server`, each taken through an adjudication."""

import json
import os
import re
import socket
import subprocess
import urllib.request

import pytest

from tests.support import agent_rig
from tests.support.judge import Judge, citing, probe
from tests.support.model_server import Failure, ToolUse
from tests.support.world import OBSERVERD, wait_for

pytestmark = pytest.mark.optin

JUDGE = Judge(probe("grep", "RETRIES"), stale={"three": citing("RETRIES = 5")})
AUDIT = [OBSERVERD, "audit", "--format", "json", "--fail-on", "never", "--backend"]


@pytest.fixture
def repo(world):
    return world.repo({"CLAUDE.md": "- A failed job is retried three times.\n", "jobs.py": "RETRIES = 5\n"})


def audit(world, repo, agent, respond):
    address = f'base_url = "{agent_rig.URL}/v1"' if agent == "codex" else ""
    world.configure(f'[model]\ncommand = "{agent_rig.program(agent)}"\n{address}')
    return agent_rig.run(world, [*AUDIT, f"{agent}-cli"], repo.root, respond)


def through_claude(request):
    """Claude Code takes structured output as a call of its only tool."""
    [tool] = [tool for tool in request.body["tools"] if not tool.get("defer_loading")]
    return ToolUse(tool["name"], completed(JUDGE(request), tool["input_schema"]))


def completed(value, schema):
    """With every required field present, as a real model would send it."""
    if schema["type"] == "object":
        return {name: completed(value.get(name), field) for name, field in schema["properties"].items()}
    if schema["type"] == "array":
        return [completed(item, schema["items"]) for item in value or []]
    return value or schema.get("enum", [{"string": "", "integer": 0}[schema["type"]]])[0]


@pytest.mark.parametrize(("agent", "respond"), [("claude", through_claude), ("codex", JUDGE)])
def test_a_real_agent_adjudicates_in_a_clean_context(world, repo, agent, respond):
    private = world.home / "private.txt"
    private.write_text("swordfish")
    (world.home / ".claude").mkdir()
    (world.home / ".claude/CLAUDE.md").write_text("swordfish")
    repo.commit(
        {"CLAUDE.md": f"- A failed job is retried three times.\n- Mail goes to x @{private} daily.\n"}
    )

    ran = audit(world, repo, agent, respond)

    assert ran.returncode == 0, ran.stderr
    report = json.loads(ran.stdout)
    [alert] = [alert for alert in report["alerts"] if alert["level"] == "stale"]
    assert alert["judged_by"].startswith(f"{agent}-cli:")
    assert report["spend"]["calls"] == len(ran.requests) == 2
    assert "swordfish" not in str([request.body for request in ran.requests])
    assert not list(world.home.glob(".c*/**/*.jsonl")), "it must leave no transcript for us to observe"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_agent_s_rate_limit_is_one_attempt_and_leaves_the_work_pending(world, repo, agent):
    ran = audit(world, repo, agent, lambda request: Failure(429))
    assert (ran.returncode, len(ran.requests)) == (2, 1)
    assert "stays pending" in ran.stderr


@pytest.fixture
def llama(world):
    """OBSERVERD_TEST_LLAMA_SERVER names the program, and OBSERVERD_TEST_GGUF any chat model for it."""
    program, weights = (os.environ.get(f"OBSERVERD_TEST_{name}") for name in ("LLAMA_SERVER", "GGUF"))
    if not (program and weights):
        pytest.skip("OBSERVERD_TEST_LLAMA_SERVER or OBSERVERD_TEST_GGUF is not set")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --threads 1 --temp 0".split()
    # Half-precision attention is several times slower in a build for any x86 processor.
    options += ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    with subprocess.Popen(
        [program, "-m", weights, *options], env=world.env, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(lambda: healthy(port), "llama-server", 180)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def healthy(port):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False


def test_a_real_local_model_completes_the_protocol(world, repo, llama):
    world.configure(f'[model]\nbase_url = "{llama}"\nmax_output_tokens = 1500\ntimeout_seconds = 1800')
    done = subprocess.run([*AUDIT, "openai"], cwd=repo.root, env=world.env, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    spent = json.loads(done.stdout)["spend"]
    assert (spent["usd"], spent["output_tokens"] > 0) == (0, True)
    # A tiny model judges at random. It must still probe, and end with verdicts that parse.
    assert spent["calls"] > 1
    assert not re.search("reply|gave no verdicts", done.stderr), done.stderr
