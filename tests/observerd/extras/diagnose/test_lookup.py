import pytest

from adjudicator.diagnosis.chain import Chain, Quote
from observerd.extras.diagnose.lookup import diagnose
from observerd.extras.diagnose.words import terms

PORT = "The staging database listens on port 5433."


def label(extracted=(), updated=(), retrieved=(), **asked):
    asked = {
        "question": "Which port does the staging database use?",
        "expected": "5433",
        "response": "5432",
    } | asked
    return diagnose(
        Chain(
            **asked,
            extracted=tuple(map(Quote, extracted)),
            updated=tuple(Quote(text, before=before) for before, text in updated),
            retrieved=tuple(map(Quote, retrieved)),
        )
    ).label


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ({"extracted": ["Tests run with pytest."]}, "1.1"),
        ({"extracted": ["The staging database is on port 6000."]}, "1.2"),
        ({"extracted": ["The staging database has an unusual port."]}, "1.3"),
        ({"extracted": [PORT], "updated": [(PORT, PORT.replace("5433", "5432"))]}, "2.1"),
        ({"extracted": [PORT], "updated": [(PORT, "")]}, "2.2"),
        ({"extracted": [PORT], "updated": [(PORT, "The staging database has its own unusual port.")]}, "2.3"),
        ({"extracted": [PORT]}, "3.1"),
        ({"extracted": [PORT], "retrieved": [PORT]}, "4.1"),
    ],
)
def test_the_first_stage_that_lost_the_fact_is_named(evidence, expected):
    assert label(**evidence) == expected


def test_a_harmless_rewording_is_no_fault_but_a_later_removal_is():
    short = "Connect to 5433."
    assert label([PORT], [(PORT, short)], [short]) == "4.1"
    assert label([PORT], [(PORT, short), (short, "")]) == "2.2"


def test_the_same_value_on_another_subject_does_not_stand_in():
    assert label([PORT], retrieved=["Ticket 5433 is closed."]) == "3.1"
    assert label(["Retry 3 times."], question="How many workers run?", expected="3", response="8") == "1.1"


def test_a_number_does_not_match_part_of_another():
    assert label(["The staging database uses port 54330."]) == "1.2"
    python = {"question": "Which Python?", "expected": "3.1", "response": None}
    assert label(["Python 3.11 is required."], **python) == "1.2"


def test_a_whole_sentence_as_the_answer_turns_on_its_value():
    note = "Staging DB: port 5433"
    assert label([note], retrieved=[note], expected=PORT, response=None) == "4.1"


def test_a_name_is_found_without_the_words_of_the_question():
    note = "Install with pnpm."
    assert (
        label([note], retrieved=[note], question="Which package manager?", expected="pnpm", response="npm")
        == "4.1"
    )


def test_some_words_of_the_answer_on_another_subject_are_not_the_fact():
    asked = {"question": "How do we deploy?", "expected": "make release on the main branch", "response": None}
    assert label(["Test the main branch before a release."], **asked) == "1.1"


def test_a_path_is_not_found_in_the_words_of_other_paths():
    asked = {"question": "Where is the logger?", "expected": "cmd/logging/logger.go", "response": "log.go"}
    assert label(["Logging is set up in `cmd/logging/`; `main.go` calls it."], **asked) == "1.1"
    assert label(["`logging/logger.go` sets up logs."], **asked) == "3.1"
    assert label(["The logger is in `log.go`."], **asked) == "1.2"


def test_endings_do_not_matter():
    assert terms("Thursdays deployed running copies branches") == terms("thursday deploy run copy branch")


def test_a_rule_that_lost_its_never_was_damaged():
    rule, turned = "Never run migrations at start-up.", "Run migrations at start-up."
    asked = {"question": "Should migrations run at start-up?", "expected": "No.", "response": "Yes."}
    assert label([rule], [(rule, turned)], [turned], **asked) == "2.1"
    assert label([rule], retrieved=[rule], **asked) == "4.1"


def test_an_answer_may_be_one_of_the_words_of_the_question():
    asked = {"question": "Do we install with npm or pnpm?", "expected": "pnpm", "response": "npm"}
    assert label(["Install with npm."], **asked) == "1.2"
    assert label(["Install with pnpm."], **asked) == "3.1"


def test_text_without_spaces_is_matched():
    note = "デプロイは火曜日に行う。"
    assert label([note], question="デプロイはいつ?", expected="火曜日", response="金曜日") == "3.1"


@pytest.mark.parametrize(
    ("expected", "response", "result"),
    [
        ("5433", "It is on port 5433.", None),
        ("5433", "It is not 5433.", "1.1"),
        ("go test ./...", "npm test", "1.1"),
        ("mise run lint", "mise run lint:full", "1.1"),
        ("cmd/cli", "cmd/cli/commands", "1.1"),
        ("Shop-Task-Id", "Shop-Id-Task", "1.1"),
        ("logger.go", "It is in cmd/cli/logger.go.", None),
        ("5433", "localhost:5433", None),
        ("yes", "no", "1.1"),
        ("no", "No, it does not.", None),
        ("yes", "Perhaps on Sundays.", "1.1"),
        ("", "That is not recorded.", None),
        ("", "5432", "4.2"),
    ],
)
def test_only_a_response_that_agrees_has_no_label(expected, response, result):
    assert label(expected=expected, response=response) == result
