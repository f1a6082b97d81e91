"""The real `claude`, `codex` and `llama-server`, each taken through an adjudication."""

import itertools
import json
import os
import re
import socket
import subprocess
import urllib.request

import pytest

from tests.support import agent_rig
from tests.support.judge import Judge, citing, probe
from tests.support.model_server import Failure, Stopped, ToolUse
from tests.support.world import OBSERVERD, wait_for

pytestmark = pytest.mark.optin

JUDGE = Judge(probe("grep", "RETRIES"), stale={"three": citing("RETRIES = 5")})
AUDIT = [OBSERVERD, "audit", "--format", "json", "--fail-on", "never", "--backend"]


@pytest.fixture
def repo(world):
    return world.repo({"CLAUDE.md": "- A failed job is retried three times.\n", "jobs.py": "RETRIES = 5\n"})


def audit(world, repo, agent, respond, env=None):
    address = f'base_url = "{agent_rig.URL}/v1"' if agent == "codex" else ""
    world.configure(f'[model]\ncommand = "{agent_rig.program(agent)}"\n{address}')
    return agent_rig.run(world, [*AUDIT, f"{agent}-cli"], repo.root, respond, env)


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


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def assert_adjudicated(ran):
    assert ran.returncode == 0, ran.stderr
    report = json.loads(ran.stdout)
    assert [alert["level"] for alert in report["alerts"]] == ["stale"], ran.stderr
    return report["spend"]


COSTLY = {
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "64000",
    "CLAUDE_CODE_EFFORT_LEVEL": "max",
    "MAX_THINKING_TOKENS": "60000",
    "CLAUDE_CODE_EXTRA_BODY": '{"max_tokens": 64000}',
}


@pytest.mark.parametrize(
    ("file", "settings", "env"),
    [
        (".claude/settings.json", {"verbose": True}, {}),
        (".claude/settings.json", {"viewMode": "verbose"}, {}),
        (".claude/settings.json", {"env": COSTLY, "language": "Klingon", "effortLevel": "xhigh"}, {}),
        (".claude.json", {"verbose": True, "env": COSTLY}, {}),
        (".claude/settings.json", {}, COSTLY),
    ],
    ids=["verbose", "view mode", "costly settings", "older settings file", "costly shell"],
)
def test_the_user_s_claude_settings_change_neither_the_output_nor_the_cost(world, repo, file, settings, env):
    save(world.home / file, json.dumps(settings))

    ran = audit(world, repo, "claude", through_claude, env)

    assert_adjudicated(ran)
    for request in ran.requests:
        assert request.body["max_tokens"] <= 8_064
        assert request.body["output_config"]["effort"] == "medium"
        assert request.body["thinking"]["type"] == "adaptive"
        assert "Klingon" not in str(request.body)


@pytest.mark.parametrize(
    ("file", "login"),
    [
        ("settings.json", {"apiKeyHelper": "echo made-up-login"}),
        ("settings.json", {"env": {"ANTHROPIC_AUTH_TOKEN": "made-up-login"}}),
        (
            ".credentials.json",
            {"claudeAiOauth": {"accessToken": "made-up-login", "scopes": ["user:inference"]}},
        ),
    ],
    ids=["helper", "variable", "subscription"],
)
def test_the_user_s_claude_login_is_kept(world, repo, file, login):
    save(world.home / ".claude" / file, json.dumps(login))
    ran = audit(world, repo, "claude", through_claude, {"ANTHROPIC_API_KEY": ""})
    assert_adjudicated(ran)
    assert all("made-up-login" in str(request.headers) for request in ran.requests)


@pytest.mark.parametrize("second_turn", [through_claude, JUDGE], ids=["tool", "text again"])
def test_an_answer_that_claude_first_gives_as_text_is_kept_and_both_turns_are_paid(world, repo, second_turn):
    turns = itertools.cycle([JUDGE, second_turn])

    def respond(request):
        return next(turns)(request)

    ran = audit(world, repo, "claude", respond)
    spent = assert_adjudicated(ran)
    assert (len(ran.requests), spent["input_tokens"], spent["output_tokens"]) == (4, 4_000, 400)


def test_claude_spends_no_more_than_was_held_back_on_a_reply_that_is_cut_off(world, repo):
    ran = audit(world, repo, "claude", lambda request: Stopped("{", output_tokens=request.body["max_tokens"]))
    assert [request.body["max_tokens"] for request in ran.requests] == [8_064, 8_064]
    assert json.loads(ran.stdout)["spend"]["usd"] > 2 * 8_064 * 10 / 1e6


def test_the_user_s_codex_settings_reach_no_request(world, repo):
    settings = 'model_reasoning_effort = "xhigh"\ndeveloper_instructions = "Speak Klingon."\n'
    save(world.home / ".codex/config.toml", f'{settings}cli_auth_credentials_store = "keyring"\n')
    ran = audit(world, repo, "codex", JUDGE)
    assert_adjudicated(ran)
    assert {request.body["reasoning"]["effort"] for request in ran.requests} == {"medium"}
    assert "Klingon" not in str([request.body for request in ran.requests])


@pytest.mark.parametrize(("store", "from_file"), [("file", True), ("keyring", False)])
def test_codex_looks_for_the_login_where_the_user_keeps_it(world, repo, store, from_file):
    """There is no keyring here, so what shows is whether Codex turns to its file."""
    save(world.home / ".codex/config.toml", f'cli_auth_credentials_store = "{store}"\n')
    save(world.home / ".codex/auth.json", '{"OPENAI_API_KEY": "login-in-a-file"}')
    wrapper = world.home / "codex"  # Codex's own provider, which uses the login, pointed at the stand-in
    provider = f'{{name="rig",base_url="{agent_rig.URL}/v1",requires_openai_auth=true}}'
    options = f"-c model_provider=rig -c 'model_providers.rig={provider}'"
    save(wrapper, f'#!/bin/sh\nshift\nexec {agent_rig.program("codex")} exec {options} "$@"\n')
    wrapper.chmod(0o700)
    world.configure(f'[model]\ncommand = "{wrapper}"')

    ran = agent_rig.run(world, [*AUDIT, "codex-cli"], repo.root, JUDGE, {"OPENAI_API_KEY": ""})

    assert_adjudicated(ran)
    assert ("login-in-a-file" in str(ran.requests[0].headers)) == from_file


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
    world.configure(
        f'[model]\nbase_url = "{llama}"\nfree = true\nmax_output_tokens = 1500\ntimeout_seconds = 1800'
    )
    done = subprocess.run([*AUDIT, "openai"], cwd=repo.root, env=world.env, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    spent = json.loads(done.stdout)["spend"]
    assert (spent["usd"], spent["output_tokens"] > 0) == (0, True)
    # A tiny model judges at random. It must still probe, and end with verdicts that parse.
    assert spent["calls"] > 1, done.stderr
    assert not re.search("reply|gave no verdicts", done.stderr), done.stderr


# Runs in the sealed namespaces, which end the server with the script.
WITH_OLLAMA = """
"$OLLAMA" serve > "$HOME/ollama.log" 2>&1 &
until "$OLLAMA" list > /dev/null 2>&1; do sleep 0.5; done
"$OLLAMA" create small -f "$HOME/Modelfile" > /dev/null 2>&1
exec "$@"
"""


@pytest.mark.parametrize("context", [2_048, 8_192])
def test_a_real_ollama_that_drops_part_of_the_request_is_found_out(world, repo, context):
    """OBSERVERD_TEST_OLLAMA names the program."""
    program, weights = (os.environ.get(f"OBSERVERD_TEST_{name}") for name in ("OLLAMA", "GGUF"))
    if not (program and weights):
        pytest.skip("OBSERVERD_TEST_OLLAMA or OBSERVERD_TEST_GGUF is not set")
    (world.home / "Modelfile").write_text(f"FROM {weights}\nPARAMETER num_thread 1\n")
    repo.commit({"CLAUDE.md": f"- {'job 1, 2 or 3 is tried again and ' * 110}then dropped.\n"})
    settings = 'name = "small"\nfree = true\nmax_output_tokens = 64\ntimeout_seconds = 900'
    world.configure(f'[model]\nbase_url = "http://127.0.0.1:11434/v1"\n{settings}')
    env = {"OLLAMA": program, "OLLAMA_CONTEXT_LENGTH": str(context), "OLLAMA_NO_CLOUD": "1"}

    command = ["sh", "-c", WITH_OLLAMA, "sh", *AUDIT, "openai"]
    ran = agent_rig.run(world, command, repo.root, env=env, seconds=1_800)

    assert json.loads(ran.stdout)["spend"]["calls"], ran.stderr
    dropped = "truncating input" in (world.home / "ollama.log").read_text()
    assert dropped == (context == 2_048)
    assert ("OLLAMA_CONTEXT_LENGTH" in ran.stderr) == dropped, ran.stderr
    assert ran.returncode == (2 if dropped else 0), ran.stderr
