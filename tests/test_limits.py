"""Input past a limit is refused by name, under a cap on memory, and the rest of the job is done."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.transcripts import Claude, Codex, Gemini
from tests.support.world import OBSERVERD

MB = 1024 * 1024
CAP = 512 * MB

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")


def capped(world, *args):
    command = ["sh", "-c", f'ulimit -v {CAP // 1024} && exec "$@"', "sh", OBSERVERD, *map(str, args)]
    done = subprocess.run(command, cwd=world.home, env=world.env, capture_output=True, text=True, timeout=180)
    return world.checked(done, None)


def grow(path, size):
    """Sparse, so it takes no room on the disk."""
    path.touch()
    os.truncate(path, size)


@pytest.fixture
def repo(world):
    repo = world.repo({"src/cart.py": "", "src/tax.py": "", "CLAUDE.md": "Totals are in `src/cart.py`.\n"})
    repo.commit({"src/cart.py": None})
    return repo


@pytest.mark.parametrize("size", [2 * MB + 1, 4096 * MB])
def test_a_note_over_2_mb(world, repo, size):
    grow(repo.root / "AGENTS.md", size)

    done = capped(world, "audit", repo.root)
    assert "AGENTS.md is too large" in done.stderr
    assert "Split it" in done.stderr
    assert "src/cart.py" in done.stdout


@pytest.mark.parametrize(("marker", "depth"), [("- ", 201), ("- ", 1_000_000), (">", 2_000_000)])
def test_a_note_nested_over_200_deep(world, repo, marker, depth):
    repo.write({"AGENTS.md": marker * depth + "deep\n"})

    done = capped(world, "audit", repo.root)
    assert "AGENTS.md is nested more than 200 deep" in done.stderr
    assert "Flatten" in done.stderr
    assert "src/cart.py" in done.stdout


def test_a_source_file_over_2_mb(world, repo):
    note = "Totals are in `src/cart.py`.\n\n`round_tax()` in `src/tax.py` rounds down.\n"
    repo.commit({"src/tax.py": "def round_tax(): ...\n", "CLAUDE.md": note})
    repo.commit({"src/tax.py": "rate = 1\n" * (2 * MB // 9 + 1)})

    report = json.loads(capped(world, "audit", repo.root, "--format", "json").stdout)
    assert [alert["subject"] for alert in report["alerts"]] == ["src/cart.py"]
    assert any("src/tax.py" in reason and "2 MB" in reason for reason in report["unknown"])


@pytest.mark.parametrize("size", [64 * MB + 1, 1024 * MB])
def test_a_transcript_line_over_64_mb(world, repo, size):
    chat = Claude(world, repo.root).turn()
    grow(chat.path, chat.path.stat().st_size + size - 1)
    chat.write(b"\n").turn()

    done = capped(world, "observe")
    assert f"{chat.path} is over the limit of 64 MB" in done.stderr
    assert world.sql("SELECT count(*) FROM turns") == [(2,)]


def crowd(size=45 * MB):
    return b"[" + b"{}," * (size // 3) + b"{}]"


@pytest.mark.parametrize(
    ("agent", "record"),
    [
        (Claude, b'{"type":"user","message":{"content":%b}}'),
        (Codex, b'{"type":"event_msg","payload":{"type":"user_message","message":%b}}'),
        (Gemini, b'{"type":"user","content":%b}'),
    ],
    ids=["claude", "codex", "gemini"],
)
def test_a_transcript_line_of_too_many_values(world, repo, agent, record):
    chat = agent(world, repo.root).turn()
    chat.write(record % crowd() + b"\n").turn()

    assert f"{chat.path} is over the limit of 1,000,000 JSON values" in capped(world, "observe").stderr
    assert world.sql("SELECT count(*) FROM turns") == [(2,)]


def test_too_many_values_behind_a_tear_or_inside_a_string(world, repo):
    Claude(world, repo.root).turn().write(b'{"type":"us{"a":%b}\n' % crowd()).turn()
    arguments = f'{{"command":{crowd().decode()}}}'
    chat = Codex(world, repo.root).turn()
    chat.record("response_item", type="function_call", name="shell", call_id="c", arguments=arguments)
    chat.turn()

    assert "is not a JSON record" in capped(world, "observe").stderr
    assert world.sql("SELECT count(*) FROM turns") == [(4,)]


def test_a_long_faulty_line_of_few_values_is_read(world, repo):
    chat = Claude(world, repo.root).turn(crowd().decode() + "😀\ud83d").turn()

    assert str(chat.path) not in capped(world, "observe").stderr
    assert world.sql("SELECT count(*) FROM turns") == [(2,)]


def test_a_gemini_chat_in_one_document_of_too_many_values(world, repo):
    path = Gemini(world, repo.root).turn().path.with_name("session-early.json")
    path.write_bytes(b'{"sessionId":"s","messages":%b}' % crowd())

    done = capped(world, "observe")
    assert f"{path} cannot be read: it is one JSON document of over 2,000,000 values" in done.stderr
    assert world.sql("SELECT count(*) FROM turns") == [(1,)]


@pytest.mark.parametrize("form", ["one document", "one line", "many lines"])
def test_an_export_of_too_many_values(world, form):
    good = b'{"id": "a", "memory": "The user flies tomorrow."}\n'
    content = {
        "one document": crowd(),
        "one line": good + crowd() + b"\n" + good,
        "many lines": b"{}\n" * 15 * MB,
    }
    (folder := world.root / "export").mkdir()
    (folder / "huge.json").write_bytes(content[form])
    (folder / "good.json").write_bytes(b"[]" if form == "one line" else good)

    done = capped(world, "audit", folder)
    assert "huge.json" in done.stderr
    assert "over the limit of 1,000,000 values" in done.stderr
    assert "relative-date" in done.stdout


def test_a_transcript_line_nested_over_200_deep(world, repo):
    chat = Claude(world, repo.root).turn()
    chat.write(b'{"a":' * 1_000_000 + b"1" + b"}" * 1_000_000 + b"\n").turn()

    assert f"Line 4 of the transcript {chat.path}" in capped(world, "observe").stderr
    assert world.sql("SELECT count(*) FROM turns") == [(2,)]


@pytest.mark.parametrize(
    ("content", "size", "cause"),
    [("[", 1024 * MB + 1, "too large"), ("[" * (MB // 2), MB // 2, "nested more than 200 deep")],
    ids=["over 1 GB", "nested"],
)
def test_an_export_past_a_limit(world, content, size, cause):
    (folder := world.root / "export").mkdir()
    (folder / "good.json").write_text(json.dumps([{"id": "a", "memory": "The user flies tomorrow."}]))
    (folder / "huge.json").write_text(content)
    grow(folder / "huge.json", size)

    done = capped(world, "audit", folder)
    assert f"huge.json is {cause}" in done.stderr
    assert "relative-date" in done.stdout
