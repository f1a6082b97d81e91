import pytest

from signals.foreign.checks import check_entries
from signals.foreign.entries import Entry


def rules(*entries):
    made = [Entry(id=str(n), file="f", **{"from_mem0": True, **entry}) for n, entry in enumerate(entries)]
    return sorted((position, signal.rule) for position, signal in check_entries(made, now=2e9))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("User likes spicy food", "User doesn't like spicy food"),
        ("Uses Keycloak for auth", "Does not use Keycloak for auth"),
        ("Use npm, never pnpm", "Use pnpm, never npm"),
        ("Loves long meetings", "Hates long meetings"),
        ("Lives in New York", "Lives in Lisbon"),
        ("User lives in New York", "User moved to Lisbon"),
        ("The limit is\xa0100", "The limit\nis 500"),
        ("The build tool is webpack", "The build tool is vite"),
        ("Her email is ann@one.example", "Her email is ann@two.example"),
        ("Works as a nurse", "Works as a teacher"),
        ("Has 2 children", "Has 3 children"),
        ("Can eat gluten", "Cannot eat gluten"),
        ("The cache is on", "The cache is off"),
        ("Is 31 years old", "Is 34 years old"),
        ("Favorite color is blue", "favorite color is green."),
        ("The request timeout is 30 seconds", "The request timeout is 60 seconds"),
        ("The project uses JWT for authentication", "The project uses sessions for authentication"),
        ("User prefers dark mode", "User prefers light mode"),
        ("Prefers tea over coffee", "Prefers coffee over tea"),
    ],
)
def test_contradictions_mark_both_entries_of_one_user(first, second):
    assert rules({"text": first}, {"text": second}) == [(0, "entry-conflict"), (1, "entry-conflict")]
    assert rules({"text": first, "user": "ann"}, {"text": second, "user": "bob"}) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("User likes tea", "User likes hiking"),
        ("Has 2 children", "Has 3 dogs"),
        ("The database is slow", "The database is Postgres"),
        ("The database is slow", "The database is large"),
        ("User is Canadian", "User is Catholic"),
        ("Order 12 has shipped", "Order 13 has shipped"),
        ("Ann lives in Oslo", "Bob lives in Rome"),
        ("Does not eat meat", "Does not eat fish"),
        ("The API port is 80", "The admin port is 81"),
    ],
)
def test_facts_that_can_both_hold_do_not(first, second):
    assert rules({"text": first}, {"text": second}) == []


@pytest.mark.parametrize(
    ("subject", "first", "second", "hit"),
    [
        ("diet", "Is vegetarian", "Eats steak on Sundays", True),
        ("database", "The database is Postgres", "The database is MySQL", True),
        ("Alice", "Alice works at Acme", "Alice works at Globex", True),
        ("Alice", "Alice works at Acme", "Alice lives in Oslo", False),
        ("Alice", "Alice likes tea", "Alice likes chess", False),
        ("pets", "Has a dog named Rex", "Has a cat named Tom", False),
        ("car", "Has a Volvo", "Has a Fiat", True),
        ("home_city", "Lives in Oslo", "Lives in Oslo with her two brothers", False),
    ],
)
def test_conflicts_on_one_subject(subject, first, second, hit):
    found = rules({"text": first, "subject": subject}, {"text": second, "subject": subject.upper()})
    assert found == ([(0, "subject-conflict"), (1, "subject-conflict")] if hit else [])


def test_a_deleted_entry_is_reported_and_contradicts_nothing():
    found = rules({"text": "Lives in Oslo", "deleted": True}, {"text": "Lives in Rome"})
    assert found == [(0, "deleted-but-present")]


def test_the_assistants_voice_is_wrong_in_a_mem0_fact_or_under_an_agent():
    said = "I recommend a walk after lunch"
    assert rules({"text": said, "user": "ann"}) == [(0, "assistant-voice")]
    assert rules({"text": said, "agent": "coach"}) == [(0, "assistant-voice")]
    assert rules({"text": said, "from_mem0": False}) == []
    assert rules({"text": "Her doctor said you should walk more", "user": "ann"}) == []


@pytest.mark.parametrize(
    ("entry", "hit"),
    [
        ({"text": "I am an AI assistant made to help"}, True),
        ({"text": "I'll remember that you like tea"}, True),
        ({"text": "Would you like me to book it?"}, True),
        ({"text": "Lisbon is lovely in May", "role": "assistant"}, True),
        ({"text": "I am an AI researcher", "role": "user"}, False),
    ],
)
def test_the_assistant_is_known_by_its_phrases_or_its_role(entry, hit):
    assert rules({"user": "ann", **entry}) == [(0, "assistant-voice")] * hit


def test_the_better_confirmed_copy_is_the_one_kept():
    assert rules({"text": "Likes green tea"}, {"text": "likes green tea.", "confirmations": 2}) == [
        (0, "near-duplicate")
    ]
