"""The relay, driven by the real SDK on one side and by its commands on the other."""

import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anthropic
import pytest
from typer.testing import CliRunner

from tests.support.world import wait_for
from tools.installed import ToolError
from tools.relay.__main__ import app
from tools.relay.folder import Folder
from tools.relay.server import serving

ROOT = Path(__file__).parents[3]
SCHEMA = {"type": "object", "properties": {"holds": {"type": "boolean"}}, "required": ["holds"]}
AS_JSON = {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}
TOOLS = {"tools": [{"name": "submit", "input_schema": SCHEMA}]}
RULES = "Judge the note by the code alone. " * 200
CACHED_RULES = [{"type": "text", "text": RULES, "cache_control": {"type": "ephemeral"}}]


def user(text):
    return {"role": "user", "content": text}


class Bench:
    def __init__(self, relay, pool):
        self.relay, self.pool, self.path = relay, pool, relay.folder.path

    def client(self, lane="a", timeout=60):
        url = f"{self.relay.url}/{lane}"
        return anthropic.Anthropic(base_url=url, api_key="a-dummy-key", max_retries=0, timeout=timeout)

    def ask(self, text="Is it so?", lane="a", timeout=60, **fields):
        request = {"model": "claude-sonnet-5-6", "max_tokens": 500, "messages": [user(text)]} | fields

        def call():
            with self.client(lane, timeout) as client:
                return client.messages.create(**request)

        return self.pool.submit(call)

    def pending(self, count=1, lane="a"):
        exchanges = self.relay.folder.lane(lane).exchanges
        wait_for(lambda: len(exchanges("pending")) >= count, "a pending request")
        return exchanges("pending")

    def command(self, verb, *arguments, stdin=None):
        return (
            CliRunner().invoke(app, [verb, str(self.path), *arguments], stdin, catch_exceptions=False).stdout
        )

    def answered(self, reply, **fields):
        asked = self.ask(**fields)
        self.pending(lane=fields.get("lane", "a"))[0].answer(reply)
        return asked.result()


@pytest.fixture
def bench(tmp_path):
    with ThreadPoolExecutor() as pool, serving(Folder(tmp_path / "relay"), keep_alive_seconds=0) as relay:
        yield Bench(relay, pool)


def shown_id(printed):
    return re.search(r"REQUEST (\w+)", printed)[1]


def test_a_request_is_held_until_a_reply_file_appears(bench):
    asked = bench.ask("Ist das wahr? ☃", **AS_JSON)
    [exchange] = bench.pending()
    assert "Ist das wahr? ☃" in exchange.file("txt").read_text()
    assert not asked.done()

    exchange.file("reply").write_bytes(b'\xef\xbb\xbf{"holds": true}\r\n')

    reply = asked.result()
    assert (reply.content[0].text, reply.stop_reason) == ('{"holds": true}', "end_turn")
    assert reply.usage.output_tokens == 6
    assert not any(b"a-dummy-key" in path.read_bytes() for path in exchange.lane.iterdir())


def test_a_rerun_is_replayed_but_another_question_or_model_is_not(bench):
    first = bench.answered("yes")
    with serving(bench.relay.folder) as again:
        rerun = Bench(again, bench.pool)
        assert rerun.ask(max_tokens=9).result().content[0].text == first.content[0].text
        assert rerun.answered("no", text="Is it not?").content[0].text == "no"
        assert rerun.answered("maybe", model="claude-haiku-5-5").content[0].text == "maybe"


def test_a_new_run_withdraws_what_the_last_one_left_unanswered(bench):
    lane = bench.relay.folder.lane("a")
    lane.record({"model": "m", "messages": [user("old")]}).file("pending").touch()
    lane.finish()
    bench.relay.open_lane("a")
    assert "NOTHING YET" in bench.command("next", "--timeout", "0")


def test_a_reply_over_max_tokens_is_cut_off(bench):
    reply = bench.answered("x" * 100, max_tokens=10)
    assert (reply.stop_reason, reply.content[0].text, reply.usage.output_tokens) == (
        "max_tokens",
        "x" * 25,
        10,
    )


def test_a_waiting_client_keeps_receiving_bytes(bench):
    request = {"model": "m", "max_tokens": 9, "messages": [user("slow")]}
    with bench.client().messages.with_streaming_response.create(**request) as response:
        assert next(response.iter_bytes()).isspace()


@pytest.mark.parametrize(
    ("fields", "text", "complaint"),
    [
        (AS_JSON, "```json\n{}\n```", "not JSON"),
        (AS_JSON, '{"holds": "yes"}', r"\$\.holds"),
        ({}, " \n", "empty"),
    ],
)
def test_a_reply_that_the_api_could_not_give_is_refused(bench, fields, text, complaint):
    bench.ask(**fields)
    [exchange] = bench.pending()
    with pytest.raises(ToolError, match=complaint):
        bench.command("reply", exchange.id, stdin=text)
    assert exchange.reply() is None


def test_a_recorded_reply_is_not_overwritten(bench):
    reply = bench.answered("first")
    with pytest.raises(ToolError, match="already has a reply"):
        bench.command("reply", reply.id.removeprefix("msg_"), stdin="second")


def test_an_answerer_reads_only_what_is_new_and_a_fresh_one_reads_all(bench):
    note, answer = "The note. " * 50, json.dumps({"holds": True})

    def converse():
        bench.ask(note, system=RULES, **AS_JSON).result()
        parts = [{"type": "text", "text": text} for text in (note, "Probe results.")]
        bench.ask(parts, system=RULES, **AS_JSON).result()
        bench.ask(note + "It has grown.", system=RULES, **AS_JSON).result()
        bench.command("finish", "a")

    conversation = bench.pool.submit(converse)
    bench.pending()
    first = bench.command("next", "--lane", "a")
    assert RULES in first
    assert note in first

    second = bench.command("reply", shown_id(first), stdin=answer)
    assert "Probe results." in second
    assert not any(old in second for old in (RULES, note))

    third = bench.command("reply", shown_id(second), stdin=answer)
    assert "It has grown." in third
    assert note not in third
    assert RULES in bench.command("next", "--lane", "a")

    bench.relay.folder.exchange(shown_id(third)).answer(answer)
    conversation.result()
    assert "FINISHED" in bench.command("next", "--lane", "a")


def test_all_pending_requests_of_a_lane_can_be_read_at_once(bench):
    for text, lane in [("one", "a"), ("two", "a"), ("three", "b")]:
        bench.ask(f"question {text}", lane)
    first, second = bench.pending(2)
    bench.pending(lane="b")

    printed = bench.command("next", "--lane", "a", "--all")

    assert sorted(re.findall(r"question (\w+)", printed)) == ["one", "two"]
    assert f"AWAITED for: {second.id}" in bench.command("reply", first.id, stdin="yes")
    assert bench.command("status") == "a: 1 answered, 1 pending, open\nb: 0 answered, 1 pending, open\n"


def test_a_long_request_comes_in_pages_with_no_line_lost_and_no_control_character(bench):
    lines = [f"line {number}" for number in range(300)]
    bench.ask("\n".join(lines) + "\x1b[2J")
    bench.pending()
    pages = [bench.command("next", "--page", "900")]
    while more := re.search(r"MORE.*--desk (\w+)", pages[-1]):
        pages.append(bench.command("next", "--desk", more[1]))
    assert len(pages) > 2
    assert re.findall(r"line \d+", "".join(pages)) == lines
    assert "\\x1b[2J" in "".join(pages)


def billed(reply):
    usage = reply.usage
    return usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens


def test_a_marked_prefix_is_written_once_and_then_read_within_its_lane(bench):
    assert billed(bench.answered("ok", text="1234567", system=CACHED_RULES)) == (3, 2720, 0)
    assert billed(bench.answered("ok", text="7654321", system=CACHED_RULES)) == (3, 0, 2720)
    assert billed(bench.answered("ok", text="1234567", system=CACHED_RULES, lane="b")) == (3, 2720, 0)


@pytest.mark.parametrize(
    "fields",
    [
        {"system": RULES},
        {"system": [CACHED_RULES[0] | {"text": RULES[:2000]}]},
        {"system": CACHED_RULES, "model": "claude-haiku-5-5"},
    ],
    ids=["unmarked", "too short", "too short for this model"],
)
def test_other_prefixes_are_paid_for_every_time(bench, fields):
    bench.answered("ok", text="first", **fields)
    assert billed(bench.answered("ok", text="second", **fields))[1:] == (0, 0)


def test_a_moving_mark_reads_the_conversation_so_far(bench):
    mark = {"cache_control": {"type": "ephemeral"}}
    bench.answered("ok", text=RULES, **mark)
    turns = [user(RULES), {"role": "assistant", "content": "ok"}, user("go on")]
    assert billed(bench.answered("ok", messages=turns, **mark)) == (0, 3, 2720)


def test_requests_that_waited_side_by_side_share_no_prefix_even_in_a_replay(bench):
    asked = [bench.ask(text, system=CACHED_RULES) for text in ("one", "two")]
    for exchange in bench.pending(2):
        exchange.answer("ok")
    assert [billed(each.result())[2] for each in asked] == [0, 0]
    with serving(bench.relay.folder) as again:
        rerun = Bench(again, bench.pool)
        assert [billed(rerun.ask(text, system=CACHED_RULES).result())[2] for text in ("one", "two")] == [0, 0]


def test_bad_requests_get_the_errors_of_the_api(bench):
    with pytest.raises(anthropic.BadRequestError, match="at most 4"):
        bench.ask(system=CACHED_RULES * 5).result()
    with pytest.raises(anthropic.BadRequestError):
        bench.ask(messages=[{"role": "user"}]).result()
    with pytest.raises(anthropic.BadRequestError, match="neither tools nor streams"):
        bench.ask(**TOOLS).result()
    with pytest.raises(anthropic.NotFoundError):
        bench.ask(lane="%2E%2E").result()
    assert list(bench.path.parent.rglob("*.json")) == []


def test_the_command_serves_until_it_is_stopped_and_then_finishes_its_lanes(tmp_path):
    lane = Folder(tmp_path).lane("default")
    request = {"model": "m", "messages": [user("1234567")]}
    lane.record(request).answer("recorded")
    command = [sys.executable, "-m", "tools.relay", "serve", tmp_path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = anthropic.Anthropic(base_url=server.stdout.readline().strip(), api_key="none")
            assert client.messages.create(max_tokens=9, **request).content[0].text == "recorded"
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    assert lane.finished
