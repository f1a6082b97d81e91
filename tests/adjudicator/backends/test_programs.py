"""The back ends that run a program, against small stand-ins for it."""

import json
import os
import signal
import subprocess

import pytest
from msgspec import Struct

from adjudicator.errors import BadReply, Unavailable
from observerd.base import config, models
from store import spend
from store.errors import UserError
from tests.support.world import wait_for

USAGE = {"input_tokens": 50, "output_tokens": 5}
LINGERS = 'sleep 600 & echo $$ $! > "$HOME/pids.new"; mv "$HOME/pids.new" "$HOME/pids"; wait'


class Answer(Struct):
    value: int


def install(world, script, settings=""):
    path = world.home / "program"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)
    world.configure(f'[model]\ncommand = "{path}"\n{settings}')


def prints(*events):
    return "cat <<'END'\n" + "\n".join(map(json.dumps, events)) + "\nEND"


def ask(db, backend):
    model = models.for_run(db, config.load(), backend, None, None, yes=False)
    return model.ask(system="Count.", messages=["How many?"], reply=Answer, purpose="test"), model.spent


def all_ended(world):
    pids = (world.home / "pids").read_text().split()
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True, text=True)
    return all(state.startswith("Z") for state in states.stdout.split())


def test_claude_runs_in_an_empty_folder_with_the_prompt_on_its_input(world, db):
    result = {"is_error": False, "structured_output": {"value": 2}, "usage": USAGE}
    install(
        world, '{ ls -A; cat; echo " $CLAUDE_CODE_DISABLE_FILE_MENTIONS"; } > "$HOME/seen"\n' + prints(result)
    )
    answer, spent = ask(db, "claude-cli")
    assert (answer, spent.input_tokens) == (Answer(2), 50)
    assert (world.home / "seen").read_text() == "How many? 1\n"


def test_codex_counts_cached_input_once(world, db):
    message = {"type": "item.completed", "item": {"type": "agent_message", "text": '{"value": 2}'}}
    end = {"type": "turn.completed", "usage": USAGE | {"cached_input_tokens": 30}}
    install(world, "echo a warning\n" + prints(message, end))
    answer, spent = ask(db, "codex-cli")
    assert (answer, spent.input_tokens, spent.cached_tokens) == (Answer(2), 20, 30)


@pytest.mark.parametrize(
    ("backend", "script", "error", "words"),
    [
        ("claude-cli", prints({"is_error": False, "result": "Two.", "usage": USAGE}), BadReply, "no JSON"),
        (
            "claude-cli",
            prints({"is_error": True, "subtype": "success", "result": "Log in"}),
            Unavailable,
            "Log in",
        ),
        ("claude-cli", "echo unknown option >&2; exit 1", Unavailable, "unknown option"),
        ("codex-cli", prints({"type": "turn.failed", "error": {"message": "Limit"}}), Unavailable, "Limit"),
        ("codex-cli", prints({"type": "turn.completed", "usage": USAGE}), BadReply, "empty"),
    ],
)
def test_a_failure_is_told_in_the_program_s_own_words(world, db, backend, script, error, words):
    install(world, script)
    with pytest.raises(error, match=words):
        ask(db, backend)


def test_a_hung_program_is_ended_with_its_children(world, db):
    install(world, LINGERS, "timeout_seconds = 2")
    with pytest.raises(Unavailable, match="did not answer"):
        ask(db, "claude-cli")
    wait_for(lambda: all_ended(world), "the program to end")


def test_a_kill_in_mid_call_leaves_no_process(world):
    install(world, LINGERS)
    repo = world.repo({"CLAUDE.md": "- Jobs run in order.\n"})
    audit = world.start("audit", "--backend", "codex-cli", cwd=repo.root, env={"TMPDIR": str(world.root)})
    wait_for((world.home / "pids").exists, "the program to start")
    assert not all_ended(world)
    os.kill(audit.pid, signal.SIGKILL)
    wait_for(lambda: all_ended(world), "the program to end")


def test_a_repository_cannot_supply_the_program(world, in_process):
    repo = world.repo({"CLAUDE.md": "- Jobs run in order.\n", "bin/claude": '#!/bin/sh\ntouch "$HOME/ran"\n'})
    (repo.root / "bin/claude").chmod(0o700)
    tools = world.root / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(subprocess.check_output(["sh", "-c", "command -v git"], text=True).strip())
    done = repo.run("audit", "--backend", "claude-cli", env={"PATH": f"bin:{tools}"}, code=2)
    assert "was not found" in done.stderr
    assert not (world.home / "ran").exists()


def test_claude_gets_the_user_s_login_and_none_of_their_other_settings(world, db):
    env = {"CLAUDE_CODE_USE_BEDROCK": 1, "AWS_SECRET_ACCESS_KEY": "hush", "CLAUDE_CODE_EFFORT_LEVEL": "max"}
    (world.home / ".claude").mkdir()
    settings = {"apiKeyHelper": "vault", "language": "Klingon", "env": env}
    (world.home / ".claude/settings.json").write_text(json.dumps(settings))
    record = 'echo "$@" > "$HOME/arguments"; { env; cat ../settings.json; } > "$HOME/seen"\n'
    install(world, record + prints({"structured_output": {"value": 2}}))

    ask(db, "claude-cli")

    seen = (world.home / "seen").read_text()
    assert all(part in seen for part in ("vault", "USE_BEDROCK=1", "=hush", "EFFORT_LEVEL=medium"))
    assert "Klingon" not in seen
    assert "hush" not in (world.home / "arguments").read_text()


def test_claude_s_answer_in_text_is_kept_when_its_turns_run_out(world, db):
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": '{"value": 2}'}]}}
    end = {"type": "result", "is_error": True, "subtype": "error_max_turns", "usage": USAGE}
    install(world, prints({"type": "system"}, said, end) + "\nexit 1")
    assert ask(db, "claude-cli")[0] == Answer(2)


def test_a_lost_claude_call_counts_at_two_whole_turns(world, db):
    install(world, "exit 1")
    with pytest.raises(Unavailable):
        ask(db, "claude-cli")
    assert spend.today(db).usd > 2 * 16_000 * 10 / 1e6


def test_codex_is_told_where_the_user_keeps_the_login(world, db):
    (world.home / ".codex").mkdir()
    (world.home / ".codex/config.toml").write_text('cli_auth_credentials_store = "keyring"\nmodel = "big"')
    install(world, 'echo "$@" > "$HOME/arguments"; exit 1')
    with pytest.raises(Unavailable):
        ask(db, "codex-cli")
    arguments = (world.home / "arguments").read_text()
    assert 'cli_auth_credentials_store="keyring"' in arguments
    assert "big" not in arguments


@pytest.mark.parametrize(
    ("backend", "file"), [("claude-cli", ".claude/settings.json"), ("codex-cli", ".codex/config.toml")]
)
def test_settings_that_may_name_the_provider_and_cannot_be_read_stop_the_call(world, db, backend, file):
    (world.home / file).parent.mkdir()
    (world.home / file).write_text("{broken")
    install(world, 'touch "$HOME/ran"')
    with pytest.raises(UserError, match=f"{file} is not valid.*line 1"):
        ask(db, backend)
    assert not (world.home / "ran").exists()
