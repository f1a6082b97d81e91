import pytest

from observerd.observer.rules.instructions import instructions_in, may_hold_one
from observerd.observer.transcripts.records import Step
from observerd.observer.transcripts.speech import speech_of


def kept(message, headless=False):
    own = speech_of(Step("user", "", "", message)).own
    found = list(instructions_in(own, headless=headless)) if may_hold_one(own) else []
    assert all(instruction.quote in message for instruction in found)
    return [instruction.text for instruction in found]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("Always run `make lint` before you commit.", "Always run `make lint` before you commit."),
        (
            "No, never store prices as floats. We round in SQL. Fix it",
            "Never store prices as floats. We round in SQL.",
        ),
        ("thanks. from now on, write commit messages in German", "Write commit messages in German."),
        ("Use uv for installs from now on!", "Use uv for installs."),
        ("Remember: the staging database is read-only.", "The staging database is read-only."),
        ("Remember to always sign your commits.", "Always sign your commits."),
        ("Oh, migrations must never drop a column.", "Migrations must never drop a column."),
        ("We use pnpm here, not npm.", "We use pnpm here, not npm."),
        ("In this repo, put fixtures under tests/data.", "In this repo, put fixtures under tests/data."),
        ("Don’t ever push to main.", "Don’t ever push to main."),
        ("Don't mock the database. Remember that.", "Don't mock the database."),
        (
            "Whenever you change the schema, run `make types`.",
            "Whenever you change the schema, run `make types`.",
        ),
        ("Use pnpm instead of npm in this repo.", "Use pnpm instead of npm in this repo."),
        ("Don't use pip in this project. Use uv.", "Don't use pip in this project. Use uv."),
        ("Next time, run the formatter first.", "Run the formatter first."),
        ("I told you to never touch vendor/.", "Never touch vendor/."),
        ("Stop adding emoji to commits.", "Stop adding emoji to commits."),
    ],
)
def test_a_lasting_instruction_is_kept(message, text):
    assert kept(message) == [text]


@pytest.mark.parametrize(
    "message",
    [
        "Never mind, do the other one.",
        "It always fails on the second run.",
        "Always fails on CI.",
        "Never seen this error before.",
        "Should we always use a lock here?",
        "Do you remember that bug from Monday?",
        "Remember to close the ticket.",
        "Never do that again.",
        "For now, always skip the slow tests.",
        "Always use the mock in this task.",
        "The button must always be blue.",
        "We always get a timeout.",
        "In the future we might support Windows.",
        "Use the staging build.",
        "Never got the email.",
        "Run the tests in this repo.",
        "Next time it fails, show me the log.",
        "Every time you run it, it crashes.",
        "Stop the server.",
        "What does this mean?\n```\nNever call this directly.\nAlways lock first.\n```",
        "> Always use tabs.\nis what their guide says",
        "Build this. " * 120 + "\nNever log the body.",
    ],
)
def test_anything_else_is_passed_over(message):
    assert kept(message) == []


def test_a_scripts_prompt_counts_only_where_it_is_meant_to_last():
    assert kept("Always answer in JSON.", headless=True) == []
    assert kept("Never use tabs. Remember that.", headless=True) == ["Never use tabs."]
