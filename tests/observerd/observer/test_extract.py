import json
import re
from functools import partial

import pytest
from typer.testing import CliRunner

from observerd.base import config, models
from observerd.cli.app import build
from observerd.observer.extract import extract
from observerd.observer.ingest import ingest
from store import turns
from store.errors import UserError
from tests.support.model_server import Failure
from tests.support.transcripts import Claude

pytestmark = pytest.mark.usefixtures("in_process")

NOTHING = {"findings": []}
DAY = 86_400
REASON = "We chose SQLite because the shop has one writer."


def offer(text, quote, kind="decision", **more):
    return {"findings": [{"kind": kind, "text": text, "quote": quote, **more}]}


def in_process(*args, env=None, stopped=False):
    """The real command, without paying for the import of the SDK each time."""
    done = CliRunner().invoke(build([args[0]]), [*map(str, args), "--format", "json"], env=env)
    assert isinstance(done.exception, UserError) if stopped else done.exception is None, done.exception
    return json.loads(done.stdout)


@pytest.fixture
def observe(model):
    model.respond = lambda request: NOTHING
    return partial(in_process, "observe", "--backend", "anthropic", env=model.env)


def stored(*args):
    return {finding["text"]: finding for finding in in_process("findings", *args)["findings"]}


def test_a_model_reads_recent_turns_once_and_says_what_it_left(world, model, observe):
    Claude(world, world.root, age=3 * DAY).turn("Ancient.")
    Claude(world, world.root, headless=True).turn("Scripted.")
    Claude(world, world.root).turn("Fresh one.").turn("Fresh two.")

    said = world.run("observe", "--backend", "anthropic", env=model.env).stdout
    assert "Left as history: 1 older turn. --backfill" in said
    assert "Left as headless" in said
    assert observe()["model"]["turns"] == 0
    observe("--backfill")
    world.configure("observer.read_headless = true")
    assert not any(observe()["unread"].values())

    words = [re.findall(r"Ancient|Scripted|Fresh \w+", request.text) for request in model.requests]
    assert words == [["Fresh one", "Fresh two"], ["Ancient"], ["Scripted"]]


def test_a_configured_model_sees_only_allowed_projects_and_a_named_project_only_itself(world, model, observe):
    shop, blog = world.repo({}, "shop").root, world.repo({}, "blog").root
    for root in (shop, blog):
        Claude(world, root).turn(f"About the {root.name}.")
    world.configure('model.backend = "anthropic"')
    assert sorted(in_process("observe", env=model.env)["not_allowed"]) == [str(blog), str(shop)]
    assert model.requests == []

    observe("--project", shop)
    world.configure(f'projects.exclude = ["{blog}"]')
    observe()
    assert ["shop" in request.text and "blog" not in request.text for request in model.requests] == [True]


def test_a_huge_turn_is_split_under_the_bound_and_resumed_after_the_cap(world, model, observe):
    repo = world.repo({"CLAUDE.md": "".join(f"- Point {n} about mark, {'long ' * 90}\n" for n in range(50))})
    chat = Claude(world, repo.root)
    for number in range(60):
        chat.turn(f"Always mark item {number} {'with care ' * 25}please.")
    marks = [f"mark{number:04}" for number in range(1500)]
    chat.turn("\n".join(f'{mark} "漢字" </data> 🙂' for mark in marks), ("ls", "x" * 300_000))

    assert observe("--max-calls", 2)["unread"]["pending"] == 1
    assert len(model.requests) == 2
    assert observe()["unread"]["pending"] == 0

    assert re.findall(r"mark\d{4}", "".join(request.text for request in model.requests)) == marks
    assert max(len(json.dumps(request.body)) for request in model.requests) < 8_000 * 3.5
    assert all(label in model.requests[0].text for label in ("F9: ", "N3: "))


def test_only_what_the_turn_and_the_repository_bear_out_is_stored(world, model, observe):
    repo = world.repo({"shop/db.py": "", "CLAUDE.md": "- Invoices are numbered without gaps.\n"})
    Claude(world, repo.root).turn("Why?", ("make bench", "p95 is 41 ms", 1), answer=f"{REASON}\nSee db.py.")
    offered = [
        offer("`shop/db.py` uses SQLite: there is one writer.", REASON.replace(" the ", "  the\n")),
        offer("Checkout takes 41 ms at p95.", "p95 is 41 ms", "measurement"),
        offer("Postgres is too slow.", "Postgres was too slow"),
        offer("`shop/engine.py` uses SQLite.", REASON),
        offer("The user wants SQLite.", REASON, "correction"),
        offer("Invoices are numbered without gaps.", REASON),
        *[offer(f"Surplus {number}.", "never said") for number in range(2)],
        *[offer(f"Surplus {number}.", REASON) for number in range(498)],
    ]
    model.reply({"findings": [one["findings"][0] for one in offered]})

    assert observe()["model"]["dropped"] == 504
    assert {text: (f["source"], f["quote"], f["anchors"]) for text, f in stored().items()} == {
        "`shop/db.py` uses SQLite: there is one writer.": (
            "assistant",
            REASON,
            [{"kind": "path", "value": "shop/db.py"}],
        ),
        "Checkout takes 41 ms at p95.": ("tool", "p95 is 41 ms", []),
    }


def test_later_turns_confirm_and_supersede_only_what_they_were_shown(world, model, observe):
    chat = Claude(world, world.root).turn("Never use tabs.", answer=REASON)
    model.reply(offer("The shop uses SQLite.", REASON))
    observe()
    hidden = stored()["The shop uses SQLite."]["id"]

    chat.turn(answer="SQLite is still fine. Tabs are fine too.")
    unshown = offer("Tabs are fine.", "Tabs are fine too.", supersedes=["F2", "F9", hidden])
    model.reply(unshown | {"confirmed": [{"id": "F1", "quote": "SQLite is still fine."}]})
    observe()
    assert "F1: The shop uses SQLite.\nF2: Never use tabs." in model.requests[-1].text
    assert stored()["The shop uses SQLite."]["confirmations"] == 1
    assert "Never use tabs." in stored()  # only the user takes back what the user said

    chat.turn(answer="We moved to Postgres for replicas. I was wrong on tabs.")
    wrong = {"disproved": [{"id": "F1", "quote": "I was wrong on tabs."}]}
    model.reply(offer("The shop uses Postgres.", "We moved to Postgres", supersedes=["F2"]) | wrong)
    observe()
    assert set(stored()) == {"The shop uses Postgres.", "Never use tabs."}
    assert stored("--all")["The shop uses SQLite."]["status"] == "superseded"


def test_a_backfill_does_not_overrule_the_present(world, model, observe):
    Claude(world, world.root, age=9 * DAY).turn(answer=REASON)
    Claude(world, world.root).turn(answer="We moved to Postgres for replicas.")
    model.reply(
        offer("It uses Postgres.", "We moved to Postgres"),
        offer("It uses SQLite.", REASON, supersedes=["F1"]),
    )
    observe()
    observe("--backfill")
    assert (set(stored()), len(stored("--all"))) == ({"It uses Postgres."}, 2)


def test_an_outage_leaves_turns_pending_and_a_bad_reply_parks_them(world, model, observe):
    Claude(world, world.root).turn("First. " + "word " * 6_000 + "Last.")
    model.reply(Failure(401))
    assert observe(stopped=True)["unread"]["pending"] == 1

    model.reply("Nothing to record.")
    assert observe()["unread"] == {"pending": 0, "history": 0, "headless": 0, "parked": 1}
    assert "Last." in model.requests[-1].text
    assert observe()["model"]["spent"]["calls"] == 0

    calls = len(model.requests)
    assert observe("--backfill")["unread"]["parked"] == 0
    assert "First." in model.requests[calls].text


def test_a_model_that_never_answers_properly_is_given_up_on(world, model, observe):
    Claude(world, world.root).turn("word " * 50_000)
    model.respond = lambda request: "No."
    observe(stopped=True)
    assert len(model.requests) == 3


def test_the_daemon_rations_calls_for_short_turns(world, db, model, monkeypatch):
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    model.respond = lambda request: NOTHING
    settings = config.parse("observer.small_calls_per_hour = 1")
    chat, reader = Claude(world, world.root), models.for_run(db, settings, "anthropic", None, None, False)
    for prompt, calls, pending in (("One.", 1, 0), ("Two.", 1, 1), ("word " * 4_000, 2, 1)):
        chat.turn(prompt)
        assert extract(db, settings, reader, ingest(db, settings).project_ids) == []
        assert (len(model.requests), turns.pending(db)) == (calls, pending)


def test_a_planted_secret_is_in_no_request_no_output_and_no_byte_that_we_keep(world, model):
    secret, ordinary = "gh" + "p_" + "Zq8" + "k3Jx9Lm2Vb7N" * 3, "an-ordinary-line-of-output"
    repo = world.repo({"CLAUDE.md": f"- Deploy with `./ship {secret}`.\n"})
    chat = Claude(world, repo.root).load(repo.root / "CLAUDE.md").write({"type": secret, secret: 1})
    chat.write(f"torn {secret}\n".encode())
    chat.turn(
        f"Always log in with {secret}. Never use tabs.",
        (f"./ship {secret}", f"./ship: No such file or directory {secret} {ordinary}", 127),
        (f"TOKEN={secret} ./ship {secret}", "x" * 189 + f" {secret} " + "y" * 900),
        (secret, f"sh: {secret}: command not found", 127),
        answer=f"The key {secret} works for releases.",
    )
    model.respond = lambda request: offer("One key serves releases.", "The key [redacted:token] works")
    model.reply(
        {
            "findings": [
                *model.respond(None)["findings"],
                *offer(f"Use {secret}.", "works for releases")["findings"],
            ]
        }
    )

    runs = [
        world.run(*args, env=model.env) for args in (["observe", "--backend", "anthropic"], ["run", "--once"])
    ]

    assert set(stored()) == {"One key serves releases.", "Never use tabs."}
    kept = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    shown = "".join(run.stdout + run.stderr for run in runs) + json.dumps([r.body for r in model.requests])
    assert secret[:10].lower().encode() not in (kept + shown.encode()).lower()
    assert secret[-12:].lower().encode() not in (kept + shown.encode()).lower()
    assert ordinary.encode() not in kept


def test_a_known_finding_in_nearly_the_same_words_is_a_confirmation(world, model, observe):
    chat = Claude(world, world.root)
    for text in ("The shop uses SQLite: it has one writer.", "With one writer, the shop uses SQLite."):
        chat.turn(answer=REASON)
        model.reply(offer(text, REASON))
        observe()
    assert [finding["confirmations"] for finding in stored().values()] == [1]
