import json
import os
import random
import time

import pytest
import zstandard

from observerd.base.config import Config
from observerd.observer.ingest import ingest
from observerd.observer.transcripts.assemble import Assembler
from observerd.observer.transcripts.history import turns_in
from observerd.observer.transcripts.locations import agent_of
from observerd.observer.transcripts.records import Compaction, Context, Load, Skipped
from observerd.observer.transcripts.source import open_source
from tests.support.transcripts import Claude, Codex, Gemini

FORMATS = {
    "claude": lambda world: Claude(world, "/shop", age=600),
    "old claude": lambda world: Claude(world, "/shop", age=600, old=True),
    "codex": lambda world: Codex(world, "/shop", age=600),
    "old codex": lambda world: Codex(world, "/shop", age=600, old=True),
    "gemini": lambda world: Gemini(world, "/shop", age=600),
}


def turns(path):
    return list(turns_in(str(path), agent_of(path)))


def said(transcript):
    return [
        [(step.role, step.text) for step in turn.steps if step.role != "tool"]
        for turn in turns(transcript.path)
    ]


def skipped(path):
    with open_source(str(path)) as source:
        events = Assembler(agent_of(path), Context()).events(source)
        return [event.kind for event in events if isinstance(event, Skipped)]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_turns(world, name):
    chat = FORMATS[name](world)
    chat.turn("Test it.", ("./check", "gone", 127), ("make test", "fine"), answer="Green.").turn("Thanks.")

    first, second = turns(chat.path)

    assert (first.steps[0].role, first.steps[0].text, first.steps[-1].text) == ("user", "Test it.", "Green.")
    calls = [step for step in first.steps if step.role == "tool"]
    assert [(c.act, c.target, c.failed, c.cwd) for c in calls] == [
        ("run", "./check", True, "/shop"),
        ("run", "make test", False, "/shop"),
    ]
    assert "fine" in calls[1].text
    assert [step.text for step in second.steps] == ["Thanks.", "Done."]
    assert (second.context.session, second.context.cwd) == (chat.session, "/shop")
    assert skipped(chat.path) == []


@pytest.mark.parametrize("name", FORMATS)
def test_a_turn_under_way_is_not_finished_until_it_is_abandoned(world, name):
    chat = FORMATS[name](world).prompt("Test it.").run("make test")
    assert turns(chat.path) == []
    os.utime(chat.path, (0, time.time() - 7200))
    assert len(turns(chat.path)) == 1


def test_an_old_versions_answer_ends_its_turn_only_after_some_quiet(world):
    assert turns(Claude(world, "/shop", old=True).turn().path) == []
    assert (
        len(turns(Claude(world, "/shop", old=True).turn().record("system", subtype="turn_duration").path))
        == 1
    )


def test_only_what_the_person_typed_is_the_users(world):
    chat = Claude(world, "/shop").prompt("<command-name>/model</command-name>")
    chat.prompt("<local-command-stdout>Set.</local-command-stdout>").prompt("Expanded skill.", isMeta=True)
    chat.prompt(
        [{"type": "text", "text": "<ide_opened_file>a</ide_opened_file>"}, {"type": "text", "text": "Fix."}]
    )
    chat.interject("And quickly.").compact("Never use tabs.")
    chat.tool(
        "Bash", {"command": "rm a"}, "The user doesn't want to proceed. Here the user said:\nKeep it.", True
    )
    chat.answer().prompt("<task-notification>done</task-notification>").answer("Noted.")

    first, second = said(chat)

    assert [text for role, text in first if role == "user"] == ["Fix.", "And quickly.", "Keep it."]
    assert second[0][0] == "brief"
    assert not any(step.failed for step in turns(chat.path)[0].steps)


def test_a_message_typed_in_mid_turn_is_found_in_an_old_versions_queue(world):
    chat = Claude(world, "/shop", old=True, age=600).prompt("Fix.").run("ls")
    for text, leaves in (("Use the cache.", "remove"), ("Next task.", "dequeue")):
        chat.write({"type": "queue-operation", "operation": "enqueue", "content": text})
        chat.write({"type": "queue-operation", "operation": leaves})
    assert said(chat.answer()) == [[("user", "Fix."), ("user", "Use the cache."), ("assistant", "Done.")]]


def test_an_interrupt_and_an_api_error_end_a_turn(world):
    chat = Claude(world, "/shop").prompt("One.").say("Looking.").prompt("[Request interrupted by user]")
    chat.prompt("Two.").block({"type": "text", "text": "API Error"}, isApiErrorMessage=True)
    assert said(chat) == [[("user", "One."), ("assistant", "Looking.")], [("user", "Two.")]]


def test_a_subagents_prompt_is_not_the_users_and_housekeeping_is_no_turn(world):
    parent = Claude(world, "/shop")
    assert said(Claude(world, "/shop", parent=parent).turn("Find it.")) == [
        [("brief", "Find it."), ("assistant", "Done.")]
    ]
    assert said(Claude(world, "/shop", parent=parent, agent_id="acompact-1").turn("Summarise.")) == []

    parent.prompt("Delegate.").say("Asking.").prompt("Find it.", isSidechain=True)
    parent.answer("Found.", isSidechain=True).answer()
    assert [[role for role, _ in turn] for turn in said(parent)] == [
        ["user", "assistant", "brief", "assistant", "assistant"]
    ]


def test_loads_and_compactions_are_reported(world):
    note = world.repo({"AGENTS.md": "Be kind.\n"}).root / "AGENTS.md"
    claude = Claude(world, note.parent).prompt("Hi.").load(note).compact("So far.", "manual", 900).answer()
    codex = Codex(world, note.parent).load(note).prompt("Hi.").record("compacted", message="So far.").answer()
    for chat in (claude, codex):
        load, compaction = (e for e in turns(chat.path)[0].events if isinstance(e, Load | Compaction))
        assert (load.file, load.content, compaction.summary) == (str(note), "Be kind.\n", "So far.")


def test_the_first_codex_format_has_no_envelope(world):
    chat = Codex(world, "/unused")
    chat.path.unlink()
    texts = (("user", "<environment_context><cwd>/shop</cwd>"), ("user", "Hi."), ("assistant", "Hello."))
    chat.write({"id": "s1", "timestamp": "2025-08-01T10:00:00Z"}, {"record_type": "state"})
    chat.write(*({"type": "message", "role": role, "content": [{"text": text}]} for role, text in texts))
    assert said(chat) == [[("user", "Hi."), ("assistant", "Hello.")]]
    assert turns(chat.path)[0].context.cwd == "/shop"


def test_an_early_gemini_chat_is_one_document(world):
    path = Gemini(world, "/shop").path.with_suffix(".json")
    messages = [
        {"id": "1", "type": "user", "content": "Hi."},
        {"id": "2", "type": "gemini", "content": "Yes."},
    ]
    path.write_text(json.dumps({"sessionId": "s", "messages": messages}, indent=2))
    assert [step.text for step in turns(path)[0].steps] == ["Hi.", "Yes."]


SAVED = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: data.replace(b"\n", b"\n \n"),
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "nan": lambda data: data.replace(b'"type"', b'"cost": NaN, "type"'),
    "half a pair": lambda data: data.replace(b'"type"', b'"x": "\\ud83d", "type"'),
    "zstd": zstandard.compress,
}


@pytest.mark.parametrize("form", SAVED)
def test_the_form_on_disk_changes_nothing(world, form):
    chat = Codex(world, "/shop").turn("Café?", ("ls", "x" * 600_000)).turn()
    expected = said(chat)
    data = SAVED[form](chat.path.read_bytes())
    chat.path = chat.path.with_suffix(".jsonl.zst" if form == "zstd" else ".jsonl")
    chat.path.write_bytes(data)
    assert (said(chat), skipped(chat.path)) == (expected, [])


def mutated(value, rng):
    junk = (
        None,
        0,
        -1e308,
        True,
        "",
        "\0",
        "\ud800",
        [],
        {},
        [None, []],
        {"type": []},
        "9999-12-31T23:59:59-23:59",
    )
    if rng.random() < 0.04:
        return rng.choice(junk)
    if isinstance(value, dict):
        return {key: mutated(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [mutated(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", FORMATS)
def test_no_damage_to_a_record_crashes_a_pass_or_hides_later_turns(world, db, name):
    chat = FORMATS[name](world).turn(
        "Never use tabs.", ("./t", "./t: No such file or directory", 1), "pytest"
    )
    lines, rng = chat.path.read_bytes().splitlines(), random.Random(name)
    for line in lines * 60:
        data = bytearray(json.dumps(mutated(json.loads(line), rng)).encode())
        if rng.random() < 0.1:
            data[rng.randrange(len(data))] = rng.choice(b'\xff\0"\\{')
        chat.write(bytes(data) + b"\n")
    chat.write(b"[" * 100_000 + b"\n").turn("First.").turn("The last.")

    assert ingest(db, Config()).turns
    assert said(chat)[-1][0][1] == "The last."
