import gzip
import json
import os

import pytest

from tests.support.transcripts import Claude, Codex, Gemini

pytestmark = pytest.mark.usefixtures("in_process")

RULES = "- Never force-push to a shared branch.\n- Always use pnpm here.\n- The cart is small.\n"
YEARS = 1000 * 86_400
KEY = "ghp_" + "k3J9xQ2mZ7" * 4


@pytest.fixture
def repo(world):
    repo = world.repo({"CLAUDE.md": RULES, "api/CLAUDE.md": "- 不要修改生成的代码文件。\n"})
    topics = {
        name: f"The {name} note has a line of its own.\n" for name in ("read.md", "cat.md", "written.md")
    }
    repo.memory = repo.remember({"MEMORY.md": "- [Read](read.md) — an index line\n", **topics})
    return repo


def usage(repo, *args, **options):
    [project] = repo.json("usage", *args, **options)["projects"]
    return project


def reached(repo, project):
    return {
        os.path.relpath(note["file"], repo.memory if "/memory/" in note["file"] else repo.root): note[
            "reached"
        ]
        for note in project["notes"]
    }


def test_a_note_reaches_a_prompt_by_loading_or_reading_but_not_by_being_written(world, repo):
    talk = (
        Claude(world, repo.root, age=86_400)
        .prompt("Hi.")
        .load(repo.root / "CLAUDE.md", repo.memory / "MEMORY.md")
    )
    talk.tool("Read", {"file_path": str(repo.memory / "read.md")}, "1\tAn older text.")
    talk.run(f"cat {repo.memory}/cat.md", (repo.memory / "cat.md").read_text()).edit(
        repo.memory / "written.md"
    ).answer()
    Claude(world, world.repo({}, "other").root).turn()

    project = usage(repo, "notes")

    assert {name for name, seen in reached(repo, project).items() if seen is False} == {
        "api/CLAUDE.md",
        "written.md",
    }
    assert (project["window"]["size"], bool(project["window"]["start"])) == (1, True)
    assert "the window is 1 conversation, from 20" in repo.run("usage", "notes").stdout


def test_without_evidence_use_is_unknown_not_never(world, repo):
    assert set(reached(repo, usage(repo, "notes")).values()) == {None}
    Gemini(world, repo.root).turn()
    assert reached(repo, usage(repo, "notes"))["CLAUDE.md"] is None


def test_codex_loads_are_recognised_by_their_text(world):
    repo = world.repo(
        {"AGENTS.md": "Top-level words for everyone.\n", "api/AGENTS.md": "Words for the service only.\n"}
    )
    both = world.root / "both.md"
    both.write_text("Top-level words for everyone.\n\nWords for the service only.\n")
    Codex(world, repo.root / "api").load(both).turn()
    assert [note["reached"] for note in usage(repo, "notes")["notes"]] == [True, True]


def test_captured_requests_are_evidence_and_broken_ones_are_named(world, repo):
    folder = world.root / "captures" / "bodies"
    folder.mkdir(parents=True)
    sent = {"system": "Notes:" + RULES, "messages": [{"content": [{"text": "> - 不要修改生成的代码文件。"}]}]}
    (folder / "1751328000000-a.json.gz").write_bytes(gzip.compress(json.dumps(sent).encode()))
    (folder / "cut.json.gz").write_bytes(gzip.compress(b"{}")[:-6])

    report = repo.json("usage", "notes", "--requests", folder.parent)

    [project], [problem] = report["projects"], report["problems"]
    assert {name for name, seen in reached(repo, project).items() if seen} == {"CLAUDE.md", "api/CLAUDE.md"}
    assert (project["window"]["size"], project["window"]["start"]) == (1, "2025-07-01T00:00:00Z")
    assert "cut.json.gz" in problem["message"]
    assert [rule["loaded"] for rule in usage(repo, "rules", "--requests", folder)["rules"]] == [True] * 3
    assert "holds no *.json.gz" in repo.run("usage", "notes", "--requests", repo.root, code=2).stderr


def test_compactions_with_their_sizes_and_what_did_not_come_back(world, repo):
    top, nested = repo.root / "CLAUDE.md", repo.root / "api/CLAUDE.md"
    talk = Claude(world, repo.root).load(top, nested).turn()
    skip = len(talk.path.read_bytes().splitlines())
    sizes = {"trigger": "auto", "preTokens": 900, "postTokens": 100}
    talk.record("system", subtype="compact_boundary", compactMetadata=sizes).load(top).turn()
    talk.fork(world, skip).turn()
    talk.compact()

    [found] = usage(repo, "compactions")["conversations"]

    assert (found["count"], found["runaway"], found["token_change"]) == (2, False, -800)
    assert [boundary["lost"] for boundary in found["compactions"]] == [[str(nested)], None]
    assert "not loaded again: api/CLAUDE.md" in repo.run("usage", "compactions").stdout


def test_a_loss_is_shown_however_many_compactions_followed(world, repo):
    talk = Claude(world, repo.root).load(repo.root / "CLAUDE.md", repo.root / "api/CLAUDE.md").turn()
    for _ in range(8):
        talk.compact().load(repo.root / "CLAUDE.md").turn()
    assert "not loaded again: api/CLAUDE.md" in repo.run("usage", "compactions").stdout


def test_twenty_compactions_are_a_runaway_even_in_an_unfinished_turn(world, repo):
    for count in (19, 20):
        talk = Claude(world, repo.root, age=count).prompt("Go.")
        for _ in range(count):
            talk.compact()
    found = usage(repo, "compactions")["conversations"]
    assert [(talk["count"], talk["runaway"]) for talk in found] == [(20, True), (19, False)]


def test_a_breach_needs_a_quotation_from_the_agent_itself(world, repo, model):
    Claude(world, repo.root, age=YEARS).turn("No rule was loaded here.", "git push --force")
    talk = Claude(world, repo.root).load(repo.root / "CLAUDE.md")
    talk.turn("Is npm faster?", f"TOKEN={KEY} git push --force origin main")
    free = usage(repo, "rules")["rules"]
    assert [(rule["line"], rule["loaded"], rule["turns_checked"]) for rule in free] == [
        (1, True, 0),
        (2, True, 0),
        (1, False, 0),
    ]
    repo.run("usage", "rules", "--backend", "anthropic", "--max-calls", "0", code=2)
    assert model.requests == []

    claims = [(1, 1, "git push --force"), (2, 1, "Is npm faster?"), (2, 1, "npm install"), (9, 9, "git")]
    model.reply({"breaches": [{"rule": r, "turn": t, "quote": q, "reason": "So."} for r, t, q in claims]})
    judged = usage(repo, "rules", "--backend", "anthropic")["rules"]

    assert [[breach["quote"] for breach in rule["breaches"]] for rule in judged] == [
        ["git push --force"],
        [],
        [],
    ]
    assert "broken (model-judged)" in repo.run("usage", "rules", "--backend", "anthropic").stdout
    [request] = model.requests
    assert KEY not in request.text
    assert "No rule was loaded" not in request.text


def test_a_note_that_always_loads_counts_in_transcripts_that_do_not_record_it(world, repo):
    Claude(world, repo.root, age=YEARS).turn()  # before the note was written
    Claude(world, repo.root, age=3600).turn()
    Claude(world, repo.root, age=3600).load(repo.root / "CLAUDE.md").turn()
    Gemini(world, repo.root).turn()
    (repo.root / "CLAUDE.md").write_text(f"{RULES}- Never edit the lock file.\n")

    notes = {note["file"]: (note["count"], note["inferred"]) for note in usage(repo, "notes")["notes"]}
    rules = [(rule["count"], rule["inferred"]) for rule in usage(repo, "rules")["rules"]]

    assert (notes[str(repo.root / "CLAUDE.md")], notes[str(repo.root / "api/CLAUDE.md")]) == ((2, 1), (0, 0))
    assert rules == [(2, 1), (2, 1), (0, 0), (0, 0)]
    assert "in 2     CLAUDE.md  (1 inferred)" in repo.run("usage", "notes").stdout


def test_shared_wording_counts_only_for_the_note_that_was_shown(world):
    repo = world.repo({"CLAUDE.md": RULES, "GEMINI.md": RULES})
    Claude(world, repo.root).load(repo.root / "CLAUDE.md").turn()
    Claude(world, repo.root, age=YEARS).prompt("Look.").run("cat CLAUDE.md", RULES).answer()
    counts = {(os.path.basename(rule["file"]), rule["count"]) for rule in usage(repo, "rules")["rules"]}
    assert counts == {("CLAUDE.md", 2), ("GEMINI.md", 0)}


def test_a_lead_in_is_listed_with_each_of_its_items(world):
    repo = world.repo({"CLAUDE.md": "**Do NOT:**\n- Edit the lock file\n- Skip hooks\n\nFiles:\n- a cart\n"})
    assert [(rule["line"], rule["text"]) for rule in usage(repo, "rules")["rules"]] == [
        (2, "**Do NOT:** Edit the lock file"),
        (3, "**Do NOT:** Skip hooks"),
    ]


def test_the_next_reply_gives_the_size_after_a_compaction_and_a_copy_counts_once(world, repo):
    talk = Claude(world, repo.root).turn().compact(tokens=9_000).prompt("Go on.")
    for cached in (700, 5_000):
        counts = {"input_tokens": 3, "cache_creation_input_tokens": 40, "cache_read_input_tokens": cached}
        talk.record("assistant", message={"role": "assistant", "content": [], "usage": counts})
    talk.answer().fork(world).turn()
    codex = Codex(world, repo.root).turn().record("compacted", message="So far.")
    codex.record("event_msg", type="token_count", info={"last_token_usage": {"input_tokens": 512}}).turn()

    found = usage(repo, "compactions")["conversations"]

    sizes = [(talk["agent"], each["tokens_after"]) for talk in found for each in talk["compactions"]]
    assert sorted(sizes) == [("claude", 743), ("codex", 512)]
