import os
import random
import shutil

import pytest
import zstandard

from observerd.base.config import Config, ProjectSettings
from observerd.observer import ingest as ingest_module
from observerd.observer.ingest import ingest
from observerd.observer.transcripts import source
from observerd.observer.transcripts.claude import ClaudeReader
from observerd.observer.transcripts.history import project_turns
from observerd.observer.transcripts.reader import Format
from observerd.observer.transcripts.registry import FORMATS
from signals.git.locate import project_of
from store import findings, projects, transcripts, turns
from tests.support.transcripts import Claude, Codex, Gemini

pytestmark = pytest.mark.usefixtures("in_process")

CONFIG = Config()


def prompts(db, folder):
    return [turn.steps[0].text for turn in project_turns(db, project_of(folder).id, [])]


@pytest.mark.parametrize("agent", [Claude, Codex, Gemini])
def test_however_the_bytes_arrive_each_turn_is_observed_once(world, db, agent):
    chat = agent(world, world.root)
    for number in range(6):
        chat.turn(f"Tâche {number}.", "ls")
    data, rng = chat.path.read_bytes().replace(b"\\u00e2", "â".encode()), random.Random(3)
    chat.path.write_bytes(b"")
    counted = position = 0
    while position < len(data):
        chat.write(data[position : (position := position + rng.randrange(1, 400))])
        done = ingest(db, CONFIG, [chat.path])
        assert (done.problems, done.rewound) == ([], {})
        counted += done.turns
    assert counted == turns.count(db) == 6
    assert prompts(db, world.root) == [f"Tâche {number}." for number in range(6)]


@pytest.mark.parametrize("skip", [0, 2, 3])
@pytest.mark.parametrize("fork_first", [False, True])
def test_a_fork_adds_only_its_own_turns_across_restarts(world, skip, fork_first):
    chat = Claude(world, world.root).turn("One.").turn("Never use tabs.")
    fork = chat.fork(world, skip).turn("Three.")
    later = (chat if fork_first else fork).path
    aside = later.rename(world.root / "aside")
    world.run("observe")
    aside.rename(later)

    assert world.json("observe")["turns"] == 3
    assert [f["confirmations"] for f in world.json("findings")["findings"]] == [0]


def test_a_fork_taken_in_mid_turn_does_not_hide_the_rest_of_that_turn(world, db):
    chat = Claude(world, world.root).prompt("One.").run("ls")
    chat.fork(world).turn("Two.")
    ingest(db, CONFIG)
    chat.interject("Never use tabs.").answer()
    assert (ingest(db, CONFIG).findings, turns.count(db)) == (1, 2)


def test_a_turn_that_goes_on_after_its_end_counts_once_and_loses_nothing(world, db):
    chat = Claude(world, world.root).turn()
    ingest(db, CONFIG)
    chat.prompt("Stop hook: tests fail.", isMeta=True).interject("Never use tabs.").answer()
    done = ingest(db, CONFIG)
    assert (done.turns, done.findings, turns.count(db)) == (0, 1, 1)


def test_an_early_codex_fork_copies_turns_under_new_times(world, db):
    chat = Codex(world, world.root, old=True, age=900).turn("One.")
    Codex(world, world.root, old=True, age=600).record("session_meta", id=chat.session).turn("One.").turn(
        "Two."
    )
    assert ingest(db, CONFIG).turns == 2


@pytest.mark.parametrize("padding", [0, 200_000])
@pytest.mark.parametrize("change", ["truncated", "same size", "longer", "replaced"])
def test_a_changed_file_loses_and_repeats_nothing(world, db, change, padding):
    chat = Claude(world, world.root).turn("Kept.", ("ls", "x" * padding))
    kept = chat.path.read_bytes()
    chat.turn("Old.", *["ls"] * 3 * (change == "truncated"))
    ingest(db, CONFIG)
    before = chat.path.stat()
    if change == "replaced":
        chat.path.unlink()
    chat.path.write_bytes(kept)
    chat.turn("New.", *["ls"] * (change == "longer"))
    os.utime(chat.path, ns=(before.st_atime_ns, before.st_mtime_ns))

    done = ingest(db, CONFIG)

    assert done.rewound == {str(chat.path): "truncated" if change == "truncated" else "rewritten"}
    assert (done.turns, turns.count(db), prompts(db, world.root)) == (1, 3, ["Kept.", "New."])


def test_a_touch_a_link_a_move_and_compression_repeat_nothing(world, db):
    chat = Codex(world, world.root).turn("One.").write({"type": "novelty", "payload": {}})
    ingest(db, CONFIG)
    archived = world.home / ".codex" / "archived_sessions" / chat.path.name
    archived.parent.mkdir()

    def compress():
        archived.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(archived.read_bytes()))
        archived.unlink()

    for change in (chat.path.touch, lambda: os.link(chat.path, archived), chat.path.unlink, compress):
        change()
        done = ingest(db, CONFIG)
        assert (done.turns, done.rewound, prompts(db, world.root)) == (0, {}, ["One."])
        assert turns.unknown_records(db) == {"codex record of unknown type": 1}


def test_an_unchanged_transcript_is_not_opened(world, db, monkeypatch):
    Claude(world, world.root).turn().prompt("Unfinished.")
    ingest(db, CONFIG)
    monkeypatch.setattr(ingest_module, "open_source", None)
    writes = db.total_changes
    assert (ingest(db, CONFIG).turns, db.total_changes) == (0, writes)


def test_a_quiet_turn_falls_due_without_any_change_to_its_file(world, db, monkeypatch):
    chat = Claude(world, world.root, old=True).turn()
    assert (ingest(db, CONFIG).turns, transcripts.due(db)) == (0, [])
    monkeypatch.setattr("time.time", lambda: chat.clock + 300)
    assert transcripts.due(db) == [str(chat.path)]
    assert (ingest(db, CONFIG).turns, transcripts.due(db)) == (1, [])


def test_bad_lines_and_files_are_named_once_and_the_rest_is_read(world, db, monkeypatch):
    monkeypatch.setattr(source, "MAX_LINE", 300_000)
    chat = Claude(world, world.root).write(b"null\n", b'{"torn\n', b"x" * 400_000 + b"\n")
    chat.write({"type": "my-passphrase"}).prompt("Hi.")
    os.mkfifo(pipe := chat.path.with_name("pipe.jsonl"))

    messages = [problem.message for problem in ingest(db, CONFIG).problems]
    chat.answer()
    again = ingest(db, CONFIG)

    assert sum(str(chat.path) in message for message in messages) == 3
    assert f"Line 2 of the transcript {chat.path} is not a JSON record, and was skipped." in messages
    assert (again.turns, [problem.source for problem in again.problems]) == (1, [str(pipe)])
    assert turns.unknown_records(db) == {
        "malformed line": 2,
        "line over 64 MB": 1,
        "claude record of unknown type": 1,
    }


def test_a_failure_while_storing_keeps_the_cursor_back(world, db, monkeypatch):
    monkeypatch.setattr(ingest_module, "BATCH", 2)
    Claude(world, world.root).turn().turn().turn().turn("Never use tabs.").turn()
    with monkeypatch.context() as broken:
        broken.setattr(findings, "add", None)
        with pytest.raises(TypeError):
            ingest(db, CONFIG)
    assert turns.count(db) == 2
    done = ingest(db, CONFIG)
    assert (done.turns, done.findings, done.rewound) == (3, 1, {})


def test_two_processes_at_once_observe_each_turn_once(world):
    for _ in range(20):
        Claude(world, world.root).turn("Never use tabs.").turn()
    assert [process.wait() for process in [world.start("observe") for _ in range(2)]] == [0, 0]
    assert world.json("observe")["turns"] == 40
    assert [f["confirmations"] for f in world.json("findings")["findings"]] == [19]


def test_worktrees_and_sub_folders_belong_to_their_project_even_once_removed(world, db):
    repo = world.repo({"src/a.py": ""})
    repo.git("worktree", "add", "-q", tree := world.root / "side")
    Claude(world, repo.root / "src").turn("One.")
    chat = Claude(world, tree).turn("Two.")
    ingest(db, CONFIG)
    chat.turn("Three.")
    shutil.rmtree(tree)
    ingest(db, CONFIG)
    assert [project.root for project in projects.known(db)] == [str(repo.root)]
    assert prompts(db, repo.root) == ["One.", "Two.", "Three."]


def test_a_folder_that_is_gone_or_no_repository_still_gives_turns_and_findings(world):
    (plain := world.root / "plain" / "sub").mkdir(parents=True)
    chat = Claude(world, plain.parent).turn()
    chat.cwd = str(plain)
    chat.turn("Never use tabs.")
    Codex(world, world.root / "gone").turn("Always use tabs.")
    assert world.json("observe")["turns"] == 3
    assert {(f["project"], f["text"]) for f in world.json("findings")["findings"]} == {
        (str(plain.parent), "Never use tabs."),
        (str(world.root / "gone"), "Always use tabs."),
    }


def test_an_excluded_project_leaves_nothing_until_it_is_included_again(world, db):
    private, public = world.repo({}, "private").root, world.repo({}, "public").root
    Claude(world, private).turn("Never use tabs.")
    visitor = Claude(world, public).turn().prompt("Look over there.")
    visitor.cwd = str(private)
    visitor.turn(answer="Seen.")

    done = ingest(db, Config(projects=ProjectSettings(exclude=(str(private),))))
    assert (done.turns, done.excluded, done.findings) == (1, 2, 0)
    assert [project.root for project in projects.known(db)] == [str(public)]

    done = ingest(db, CONFIG)
    assert (done.turns, done.findings) == (2, 1)


def test_our_own_calls_are_not_observed(world, db):
    Claude(world, world.root / "observerd-k3j9x0ab", headless=True).turn("From now on, use tabs.")
    assert (ingest(db, CONFIG).turns, findings.count(db)) == (0, 0)


def test_loads_are_counted_once_for_a_turn_and_its_copies(world, db):
    note = world.repo({"CLAUDE.md": "Hi.\n"}).root / "CLAUDE.md"
    Claude(world, note.parent).prompt("One.").load(note).answer().fork(world).prompt("Two.").load(
        note
    ).answer()
    ingest(db, CONFIG)
    assert turns.load_counts(db, project_of(note.parent).id) == {str(note): 2}


def test_a_pass_over_one_project_leaves_the_others_for_later(world):
    shop, blog = world.repo({}, "shop").root, world.repo({}, "blog").root
    Claude(world, shop).turn()
    Claude(world, blog).turn().turn()
    assert world.json("observe", "--project", shop)["turns"] == 1
    assert world.json("observe")["turns"] == 3
    assert "no transcript names it" in world.run("observe", "--project", world.root / "typo", code=2).stderr


def test_of_two_opposite_instructions_the_later_stands_and_a_repeat_confirms(world, db):
    chat = Claude(world, world.root)
    for said, live in (
        ("Always use tabs.", ("Always use tabs.", 0)),
        ("Never use tabs.", ("Never use tabs.", 0)),
        ("From now on, use tabs!", ("Always use tabs.", 1)),
        ("From now on use spaces, not tabs.", ("Use spaces, not tabs.", 0)),
    ):
        chat.turn(said)
        ingest(db, CONFIG)
        assert [(finding.text, finding.confirmations) for finding in findings.latest(db, None)] == [live]


def test_a_narrower_instruction_leaves_the_wider_one_live(world, db):
    Claude(world, world.root).turn("Always use tabs.").turn("Never use tabs in YAML.")
    ingest(db, CONFIG)
    assert findings.count(db) == 2


@pytest.mark.parametrize("place", ["{}-worktrees", "{}.worktrees", "{}/.claude/worktrees"])
def test_a_repeat_in_a_worktree_that_was_removed_unseen_is_a_confirmation(world, db, place):
    repo = world.repo({"a.py": ""})
    for name in ("one", "two/src"):
        Claude(world, f"{place.format(repo.root)}/{name}").turn("Never use tabs.")
    ingest(db, CONFIG)
    assert [finding.confirmations for finding in findings.live(db, project_of(repo.root).id)] == [1]


def test_a_folder_of_all_projects_worktrees_does_not_join_them(world, db):
    for name in ("shop", "blog"):
        Claude(world, world.home / ".worktrees" / name).turn("Never use tabs.")
    assert ingest(db, CONFIG).findings == 2


@pytest.mark.parametrize(
    ("before", "problems"),
    [(b'{"type":"summary"}', 0), (b'{"type":"user","message":{"usage":{"a":1},"content":"cut sh', 1)],
)
def test_a_record_that_shares_its_line_with_another_is_not_lost(world, db, before, problems):
    Claude(world, world.root).write(before).turn("Never use tabs.")
    done = ingest(db, CONFIG)
    assert (done.turns, done.findings, len(done.problems)) == (1, 1, problems)


def test_a_random_word_that_nothing_names_is_kept_in_no_finding(world, db):
    word = "".join(random.Random(1).choices("aB3dE5gH7jK9", k=32))
    Claude(world, world.root).turn(
        f"Always use {word} on staging.", ("lint", "not found", 127), f"K={word} lint"
    )
    assert ingest(db, CONFIG).findings == 0


def test_one_registration_adds_an_agent(world, monkeypatch):
    folder = world.home / ".other"
    other = Format("Other Agent", lambda: [folder], lambda path: path.endswith(".log"), ClaudeReader)
    monkeypatch.setitem(FORMATS, "other", other)
    folder.mkdir()
    Claude(world, world.root).turn("Never use tabs.").path.rename(folder / "chat.log")
    assert world.json("observe")["turns"] == 1
    assert "From the user in Other Agent" in world.run("findings").stdout
