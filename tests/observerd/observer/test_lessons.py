"""What a model is shown of a conversation, and how its answers become one finding for each lesson."""

import json
import re

import pytest

from observerd.observer.personal import holds_personal_detail
from store import claims, disputes, findings, projects
from tests.observerd.observer.test_extract import REASON, in_process, observe, offer, stored
from tests.support.transcripts import Claude, Codex

__all__ = ["observe"]

pytestmark = pytest.mark.usefixtures("in_process")

LOCKED = ("make migrate", "lots of output\n" * 200 + "error: the database is locked\n" + "more\n" * 200, 2)
DIAGNOSIS = "The dev server holds the lock, so it must be stopped first."


def conversation(request):
    return request.text.partition('<data name="conversation">\n')[2].partition("\n</data>")[0]


def label_of(text, request):
    return re.search(rf"([FN]\d+): [- ]*{re.escape(text)}", request.text)[1]


def test_the_model_gets_the_conversation_and_not_the_noise(world, model, observe):
    chat = Claude(world, world.root).prompt("<ide_selection>SELECTED</ide_selection>\nMigrate it.")
    chat.say("Let me look at the files.").run("ls", "NOISE").edit("NOISE.py").run(*LOCKED).run(*LOCKED)
    chat.say(f"{DIAGNOSIS} Let me try again.").run("make stop", "NOISE").run("make migrate", "NOISE")
    chat.run("git push").interject("no, we never push from here").answer("Migrated.\n```\nNOISE\n```")
    observe()

    shown = conversation(model.requests[0]).splitlines()
    assert shown.pop(3).startswith(" error: the database is locked more")
    assert shown == [
        "== turn",
        "[user] Migrate it.",
        "[FAILED] make migrate",
        f"[assistant] {DIAGNOSIS}",
        "[then worked] the same call",
        "[call] git push",
        "[user] no, we never push from here",
        "[assistant] Migrated.",
    ]


def test_trouble_that_no_exit_code_shows_is_sent_with_its_command(world, model, observe):
    remark = "The wizard won't start here. Let me write the file myself."
    chat = Claude(world, world.root).prompt("Go.").say("On it.").run("make wizard", "NOISE").say(remark)
    chat.run("make check", "NOISE").say("That passes. Let me commit.").run("git commit").answer()
    observe()
    shown = conversation(model.requests[0]).splitlines()
    assert shown[3:] == ["[call] make wizard", f"[assistant] {remark}", "[assistant] Done."]


def test_a_failure_and_its_remedy_are_in_one_call_wherever_a_long_turn_is_cut(world, model, observe):
    chat = Claude(world, world.root).prompt("Go.")
    names = [first + second for first in "abcdefghijkl" for second in "abcdefghij"]
    for name in names:
        chat.run(f"make {name}", f"error: {name} is locked", 1).say(f"About {name}. " + DIAGNOSIS * 4)
        chat.run(f"LOCK=0 make {name}")
    chat.answer()
    observe()

    assert len(model.requests) > 2
    for request in model.requests:
        failed = re.findall(r"FAILED\] make (\w+)", conversation(request))
        assert failed == re.findall(r"then worked\] LOCK=0 make (\w+)", conversation(request))
    assert sum(conversation(request).count("FAILED") for request in model.requests) == len(names)


def test_conversations_are_not_interleaved_and_a_correction_comes_with_what_it_corrects(
    world, model, observe
):
    one, other = Claude(world, world.root), Codex(world, world.root, age=-0.002)
    for number in (1, 2):
        one.turn(f"one{number}", answer=f"I used tabs in file {number}.")
        other.turn(f"other{number}")
    observe()
    assert re.findall(r"\[user\] (\w+)", model.requests[0].text) == ["one1", "one2", "other1", "other2"]

    one.turn("no, not that")
    observe()
    assert "I used tabs in file 2." in model.requests[1].text
    assert re.findall(r"\[user\] (.+)", model.requests[1].text) == ["no, not that"]


def test_a_turn_that_was_left_as_history_is_not_sent_as_context(world, model, observe):
    chat = Claude(world, world.root, age=3 * 86_400).turn(answer="An old answer.")
    chat.clock += 3 * 86_400 - 60
    chat.turn("Fresh.")
    observe()
    assert "Fresh." in model.requests[0].text
    assert "An old answer." not in model.requests[0].text


def test_a_turn_that_grows_is_read_on_from_where_the_model_stopped(world, model, observe):
    chat = Claude(world, world.root, age=3 * 3600, old=True).turn("word " * 2_000, answer="First answer.")
    observe()
    longer = chat.fork(world).say("Second answer.")
    longer.clock -= 3 * 3600
    longer.answer("Third answer.")
    observe()
    assert "Third answer." in conversation(model.requests[-1])
    assert not re.search("word|First", conversation(model.requests[-1]))


def test_the_fullest_request_stays_under_8000_tokens(world, model, observe):
    repo = world.repo({"CLAUDE.md": "".join(f"- Point {n} about mark, {'long ' * n}\n" for n in range(60))})
    chat = Claude(world, repo.root)
    for number in range(60):
        chat.turn(f"Always mark item {number} {'with care ' * (number % 25)}please.")
    for number in range(600):
        chat.turn(f"mark {number}", answer="A long answer about it. " * (30 * (number % 2)) + "Done.")
    observe("--yes")
    assert 7_000 * 3.5 < max(len(json.dumps(request.body)) for request in model.requests) < 8_000 * 3.5


def test_pasted_text_makes_no_correction_and_overrules_no_user(world, model, observe):
    chat = Claude(world, world.root).turn("Never use tabs.")
    observe()
    chat.turn("Summarise this:\n\nTabs are what we use everywhere.")
    quote = "Tabs are what we use"
    correction = offer("Indent with tabs.", quote, "correction")["findings"]
    model.reply({"findings": correction + offer("Tabs are common.", quote, supersedes=["F1"])["findings"]})
    observe()
    assert {text: found["source"] for text, found in stored().items()} == {
        "Never use tabs.": "user",
        "Tabs are common.": "pasted",
    }


def test_a_repeat_raises_the_rank_and_adds_to_the_cost(world, model, observe):
    chat = Claude(world, world.root).turn("Migrate.", LOCKED, LOCKED, answer=DIAGNOSIS)
    chat.turn("again: stop the server first", answer=REASON)
    wall = offer("Stop the dev server to migrate.", DIAGNOSIS, "wall", again=["stop the server first"])
    model.reply({"findings": wall["findings"] + offer("The shop uses SQLite.", REASON)["findings"]})
    observe()
    Claude(world, world.root).turn("Migrate.", LOCKED)
    model.respond = lambda request: {
        "findings": [],
        "confirmed": [{"id": label_of("Stop the dev", request), "quote": "database is locked"}],
    }
    observe()

    assert list(stored()) == ["Stop the dev server to migrate.", "The shop uses SQLite."]
    said = "It came up 3 times in 2 conversations, and cost 3 failed calls and 1 message from you."
    assert said in world.run("findings").stdout


def test_two_findings_are_merged_and_the_repeat_stays_merged(world, model, observe):
    texts = ["SQLite is the store, as one process writes.", "The shop has one writer, hence SQLite."]
    chat = Claude(world, world.root)
    for text in [*texts, "Invoices have no gaps."]:
        chat.turn(answer=REASON)
        model.reply(offer(text, REASON))
        observe()

    def merge(request):
        keep, repeat, unrelated = (label_of(text, request) for text in [*texts, "Invoices"])
        pairs = [(keep, repeat), (repeat, keep), (keep, unrelated), (keep, "F9")]
        return {"findings": [], "merged": [{"keep": one, "drop": other} for one, other in pairs]}

    model.respond = merge
    chat.turn()
    observe()
    chat.turn(answer=REASON)
    model.reply(offer(texts[1], REASON))
    observe()

    assert texts[1] not in model.requests[-1].text
    assert {text: f["confirmations"] for text, f in stored().items()} == {
        texts[0]: 2,
        "Invoices have no gaps.": 0,
    }
    assert stored("--all")[texts[1]]["reason"] == f"merged into {stored()[texts[0]]['id']}"


def test_new_findings_that_are_alike_are_compared_once_even_after_a_cap(world, model, observe):
    texts = [
        "The shop has one writer, hence SQLite.",
        "Keep SQLite while there is a single writer.",
        "Be kind.",
    ]
    Claude(world, world.root).turn(answer=REASON)
    model.reply({"findings": [offer(text, REASON)["findings"][0] for text in texts]})
    observe("--max-calls", 1)
    assert len(stored()) == 3

    model.reply({"merged": [{"keep": "F1", "drop": "F2"}]})
    observe()
    observe()
    assert set(stored()) == {texts[0], texts[2]}
    assert len(model.requests) == 2
    assert "Be kind." not in model.requests[1].text


def test_a_new_finding_is_compared_with_the_notes_that_are_like_it(world, model, observe):
    repo = world.repo({"CLAUDE.md": "- Tests go in the same commit.\n- Invoices are mailed weekly.\n"})
    noted, unrelated = "Do not leave tests for a later commit.", "Each commit builds, tests and all."
    contrary = "Invoices are mailed daily."
    Claude(world, repo.root).turn("Do tests and invoices go out?", answer=REASON)

    def respond(request):
        if conversation(request):
            offers = [offer(noted, REASON), offer(unrelated, REASON)]
            offers.append(offer(contrary, REASON, contradicts=[label_of("Invoices", request)]))
            return {"findings": [one["findings"][0] for one in offers]}
        pairs = [
            (noted, "Tests go"),
            (unrelated, "Invoices are mailed w"),
            (contrary, "Invoices are mailed w"),
        ]
        return {"noted": [{"lesson": label_of(a, request), "note": label_of(b, request)} for a, b in pairs]}

    model.respond = respond
    observe()
    assert set(stored()) == {unrelated, contrary}
    assert re.fullmatch(r"a note says it: .*CLAUDE\.md:1", stored("--all")[noted]["reason"])


def test_a_finding_that_the_user_superseded_does_not_return_in_other_words(world, db, model, observe):
    chat = Claude(world, world.root).turn(answer=REASON)
    model.reply(offer("The shop uses SQLite because it has one writer.", REASON))
    observe()
    findings.supersede(db, findings.latest(db, None)[0].id, "no longer")
    chat.turn(answer=REASON)
    model.reply(offer("With a single writer, the shop uses SQLite.", REASON))
    observe()
    assert stored() == {}


def test_only_the_user_disputes_a_note_and_each_copy_of_it(world, db, model, observe):
    note = "- Refunds settle within a day.\n- Invoices are mailed weekly.\n"
    filler = "".join(f"- Module {n} has tests and docs of its own kind.\n" for n in range(200))
    repo = world.repo({"CLAUDE.md": filler + note, "AGENTS.md": note})
    chat = Claude(world, repo.root)
    for number in range(30):
        chat.turn(f"Add tests to module {number}.")
    chat.turn("the note on how refunds settle is wrong", answer="And invoices are mailed daily, I think.")
    model.respond = lambda request: {
        "findings": [],
        "disputed": [
            {"id": label_of("Refunds", request), "quote": "refunds settle is wrong"},
            {"id": label_of("Invoices", request), "quote": "invoices are mailed daily"},
        ],
    }
    observe()
    disputed = disputes.latest(db, projects.known(db)[0].id)
    said = [(claims.get(db, claim_id).text, dispute.quote) for claim_id, dispute in disputed.items()]
    assert said == [("Refunds settle within a day.", "refunds settle is wrong")] * 2


def test_status_says_what_no_model_has_read_and_what_that_would_cost(world, model, observe):
    chat = Claude(world, world.root, age=3 * 86_400)
    for _ in range(40):
        chat.turn("Go.", "ls", "make")
    in_process("observe")
    assert (
        "no model has read 40 turns; reading them would take about 3 calls and $0."
        in world.run("status").stdout
    )
    observe("--backfill")
    assert [in_process("status")["unread"][key] for key in ("turns", "calls", "usd")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("退款", True),
        ("docker", True),
        ("テスト", True),
        ("배포", True),
        ("订单 実行", True),
        ("款退", False),
    ],
)
def test_search_finds_a_word_inside_cjk_text(world, query, found):
    Claude(world, world.root).turn(
        "From now on, write 申请订单退款用docker部署, 必ずテストを実行する, 배포하기 there."
    )
    in_process("observe")
    assert bool(stored(query)) == found


@pytest.mark.parametrize(
    ("text", "personal"),
    [
        ("Deploy to 10.0.3.7.", True),
        ("The host is 2001:db8::7.", True),
        ("Use the key `~/.ssh/deploy`.", True),
        ("It lies in /Users/kim/bin.", True),
        ("Mail kim@example.com first.", True),
        ("Run `ssh -A deploy@box`.", True),
        ("Staging is db.corp.internal.", True),
        ("Serve on 127.0.0.1:8080 at 10:30:15.", False),
        ("Pin `react@18.2.0`, and clone git@github.com:a/b.", False),
        ("Keep `settings.local.json` and `src/home/page.tsx` apart.", False),
    ],
)
def test_what_concerns_one_person_or_machine_is_told_from_the_rest(text, personal):
    assert holds_personal_detail(text) == personal


def test_a_turn_that_release_010_had_read_in_part_is_read_on_from_there(world, db, model, observe):
    """It counted a tool call as one, an empty message as none, and a long message by its parts."""
    chat = Claude(world, world.root).prompt("word " * 1_000).say(" ").run("ls").run(*LOCKED)
    chat.say(DIAGNOSIS).run("make").answer(REASON)
    in_process("observe")
    db.execute("UPDATE turns SET progress = 4")
    observe()
    shown = ["== turn, continued", f"[assistant] {DIAGNOSIS}", f"[assistant] {REASON}"]
    assert conversation(model.requests[0]).splitlines() == shown
    assert db.execute("SELECT progress FROM turns").fetchall() == [(7,)]
