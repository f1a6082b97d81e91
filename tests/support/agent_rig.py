"""Runs the real agent programs where they can reach nothing but the scripted server.

Each run has its own network and process namespaces, the world's throw-away home, and a dummy key.
It needs Linux, `unshare` and `ip`. OBSERVERD_TEST_AGENTS names the npm prefix that holds the programs.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer

PORT = 18_080  # free, because the namespace is new
URL = f"http://127.0.0.1:{PORT}"

# Runs in the namespace: opens its only port, hands that to the test, and becomes the command.
_ENTER = f"""
import os, socket, subprocess, sys
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with socket.socket(fileno=int(sys.argv[1])) as out, socket.create_server(("127.0.0.1", {PORT})) as port:
    socket.send_fds(out, [b"."], [port.fileno()])
sys.exit(subprocess.run(sys.argv[2:]).returncode)
"""


@dataclass
class Ran:
    returncode: int
    stdout: str
    stderr: str
    requests: list  # of model_server.Request


def program(agent):
    """The full path of claude, codex or gemini. Skips the test if they are not installed."""
    if not (prefix := os.environ.get("OBSERVERD_TEST_AGENTS")):
        pytest.skip("OBSERVERD_TEST_AGENTS is not set")
    modules = Path(prefix, "node_modules")
    # Installed without its scripts, Claude Code has only the binary of its platform package.
    native = modules.glob(f"@anthropic-ai/claude-code-linux-*/{agent}")
    return str(min(native, default=modules / ".bin" / agent))


def environment(world):
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    scratch = world.home / ".tmp"
    scratch.mkdir(exist_ok=True)
    return world.env | {
        "PATH": f"{node}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
        "TMPDIR": str(scratch),
        "ANTHROPIC_BASE_URL": URL,
        "GOOGLE_GEMINI_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "OPENAI_API_KEY": "dummy",
        "GEMINI_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }


def run(world, command, cwd, respond=None, env=None, seconds=240):
    """Run any command in the sealed namespaces. `respond(request)` scripts the model; by default, "ok"."""
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    unshare += ["--map-root-user"] if os.getuid() else []
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            process = subprocess.Popen(
                [*unshare, sys.executable, "-I", "-c", _ENTER, str(theirs.fileno()), *map(str, command)],
                cwd=cwd,
                env=environment(world) | (env or {}),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        _, ports, _, _ = socket.recv_fds(ours, 1, 1)
    assert ports, f"no namespace could be made: {process.communicate()[1]}"
    server = ModelServer(respond or (lambda request: "ok"), socket.socket(fileno=ports[0]))
    try:
        stdout, stderr = process.communicate(timeout=seconds)
    finally:
        process.kill()
        process.wait()
        server.close()
    return Ran(process.returncode, stdout, stderr, server.requests)


def ask(world, agent, cwd, prompt="hello", args=(), **options):
    """One headless turn of a real agent, started in `cwd`."""
    if agent == "claude":
        words = ["-p", prompt, *args]
    elif agent == "codex":
        provider = f'{{name="rig",base_url="{URL}/v1",env_key="OPENAI_API_KEY",wire_api="responses"}}'
        config = ["model_provider=rig", f"model_providers.rig={provider}", "analytics.enabled=false"]
        words = ["exec", "--skip-git-repo-check", *(w for c in config for w in ("-c", c)), *args, prompt]
    else:
        _log_gemini_in(Path((options.get("env") or {}).get("GEMINI_CLI_HOME", world.home)))
        words = ["--skip-trust", "-m", "gemini-2.5-pro", "-p", prompt, *args]
    ran = run(world, [program(agent), *words], cwd, **options)
    assert ran.requests, f"{agent} sent nothing (exit {ran.returncode}): {ran.stdout}{ran.stderr}"
    return ran


def _log_gemini_in(home):
    path = home / ".gemini" / "settings.json"
    path.parent.mkdir(exist_ok=True)
    ours = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    path.write_text(json.dumps(ours | (json.loads(path.read_text()) if path.exists() else {})))
