import random

import pytest

from observerd.base.config import Config
from observerd.observer.ingest import ingest
from observerd.observer.transcripts.records import Step
from observerd.observer.transcripts.speech import speech_of
from store import findings
from tests.support.transcripts import Claude, Codex, Gemini

OTHER, OWN = "Never call the billing API from a test.", "Never use floats for money."
CODEX_EDITOR = "# Context from my IDE setup:\n\n## Active selection of the file:\n"


def speech(text):
    return speech_of(Step("user", "", "", text))


def kept(db):
    ingest(db, Config())
    return [finding.text for finding in findings.latest(db, None)]


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (Codex, f"{CODEX_EDITOR}{OTHER}\n\n## My request for Codex:\n{OWN}\n"),
        (Codex, f"<subagent_notification>\n{OTHER}\n</subagent_notification>\n{OWN}"),
        (Claude, f"<ide_selection>Lines 1 to 2:\n\n{OTHER}\n</ide_selection>\n{OWN}"),
        (Claude, f"{OWN}\n<system-reminder>\n{OTHER}\n</system-reminder>"),
        (Claude, f"<command-name>/fix</command-name>\n{OTHER}\n<command-args>{OWN}</command-args>"),
        (Claude, f"Their guide says:\n{OTHER}\n\n{OWN}"),
        (Claude, f"{OWN} Translate this:\n\n{OTHER}"),
        (Claude, f"{OWN}\n\n# Guide\n\n{OTHER}"),
        (Claude, f"```\n\n{OTHER}\n```\n{OWN}"),
        (Claude, f"> {OTHER}\n{OWN}"),
        (Claude, f"Two things:\n- {OWN}\n- go on"),
        (Gemini, f"{OWN}\n--- Content from referenced files ---\n{OTHER}\n--- End of content ---"),
    ],
)
def test_only_what_the_person_typed_becomes_their_rule(world, db, agent, message):
    agent(world, world.root).turn(message)
    assert kept(db) == [OWN]


def test_messages_of_programs_and_other_agents_are_not_the_users(world, db):
    chat = Claude(world, world.root)
    chat.prompt(OTHER, origin={"kind": "task-notification"}).answer()
    chat.prompt(OWN, origin={"kind": "human"})
    chat.record(
        "attachment", attachment={"type": "queued_command", "prompt": OTHER, "origin": {"kind": "peer"}}
    )
    chat.answer().turn(f"Implement the following plan:\n\nSteps\n\n{OTHER}")
    Gemini(world, world.root).message("user", [{"text": OTHER}], displayContent=[{"text": "/ship"}]).answer()
    assert kept(db) == [OWN]


def test_a_task_notice_in_the_queue_is_nobodys():
    assert speech('{"task_id":"b1","description":"Run the tests"}') == ("", "")


def test_a_placeholder_or_html_is_the_persons():
    for text in ("Name it <user_id> in the path.", "Use <b>bold</b> there."):
        assert speech(text) == (text, "")


def test_every_line_of_a_message_is_own_or_pasted_and_never_both():
    forms = ["{}", "", "```{}", "> {}", "  {}", "- {}", "# {}", "{}:", "~~~{}"]
    for seed in range(300):
        draw = random.Random(seed)
        lines = [draw.choice(forms).format(f"w{number}") for number in range(draw.randrange(12))]
        text = "\n".join(lines)
        assert sorted(" ".join(speech(text)).split()) == sorted(text.split())
