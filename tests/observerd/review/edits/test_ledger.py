import random
import re
from collections import Counter

import pytest

from observerd.review.edits.drift import catch_up
from observerd.review.edits.ledger import Edit, begin
from signals.notes.split import split_claims
from signals.text.files import Decoded
from tests.support.markdown import random_note


def change(ledger, word, fix=None, mark=""):
    """Cut the claim that holds `word`, or put `fix` in place of the word."""
    [claim] = [claim for claim in split_claims(ledger.text, "") if word in claim.text]
    start, end = claim.start, claim.end
    if sentence := re.search(rf"Thing {word} [^\n]*?code\.", ledger.text):
        start, end = sentence.span()
    edit = Edit(id=word, decision_id=word, how="rewrite" if fix else "cut", kind=claim.kind, mark=mark)
    if fix:
        ledger.rewrite(edit, claim.start, claim.end, claim.text.replace(word, fix))
    else:
        ledger.cut(edit, start, end)
    return edit


def own_words(text):
    return re.findall(r"w\d+x", " ".join(claim.text for claim in split_claims(text, "")))


def letters(text):
    return re.findall(r"[^\W\d]+", text)


@pytest.mark.parametrize("seed", range(80))
def test_after_any_undo_the_note_is_as_if_that_edit_had_never_been_made(seed):
    rng = random.Random(seed)
    original = random_note(rng)
    ledger, made = begin(Decoded(original)), {}
    free = own_words(original)
    mark = rng.choice(["", "7c1e9a"])
    for _ in range(10):
        if free and (not made or rng.random() < 0.65):
            word = free.pop(rng.randrange(len(free)))
            how = (rng.choice([None, None, word.replace("x", "y")]), mark)
            made[word] = (change(ledger, word, *how), how)
        elif made:
            word = rng.choice(list(made))
            ledger.take_back(made.pop(word)[0])
            free.append(word)
            fresh = begin(Decoded(original))
            for other, (_, how) in made.items():
                change(fresh, other, *how)
            assert ledger.render() == fresh.render()
    for word in rng.sample(list(made), len(made)):
        ledger.take_back(made[word][0])
    assert ledger.render() == original


@pytest.mark.parametrize("seed", range(60))
def test_a_cut_leaves_every_other_word(seed):
    rng = random.Random(seed)
    ledger = begin(Decoded(random_note(rng)))
    for _ in range(4):
        if words := own_words(before := ledger.text):
            edit = change(ledger, words.pop(rng.randrange(len(words))))
            assert own_words(ledger.text) == words
            lost = Counter(letters(before)) - Counter(letters(ledger.text + ledger.words_of(edit)[0]))
            assert set(lost) <= {"sh", "Name", "Use"}  # the head of a fence or table that became empty


@pytest.mark.parametrize("seed", range(80))
def test_undo_keeps_whatever_others_wrote_meanwhile(seed):
    rng = random.Random(seed)
    original = random_note(rng)
    ledger, words = begin(Decoded(original)), own_words(original)
    for word in rng.sample(words, min(3, len(words))):
        change(ledger, word, rng.choice([None, word.replace("x", "y")]))
    lines = ledger.text.splitlines(keepends=True)
    for number in range(3):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randint(0, 1)] = [f"- New n{number}n line.\n"]
    theirs = "".join(lines)

    catch_up(ledger, Decoded(theirs))
    assert ledger.render() == theirs
    undone = [edit.id for edit in ledger.edits]
    for edit in rng.sample(ledger.edits, len(ledger.edits)):
        ledger.take_back(edit)

    kept = [
        word for word in re.findall(r"\b(?:w\d+[xy]|n\dn)", theirs) if word.replace("y", "x") not in undone
    ]
    assert [word for word in re.findall(r"\b(?:w\d+[xy]|n\dn)", ledger.text) if word not in undone] == kept
    assert all(ledger.text.count(word) == 1 for word in undone)


def after_their_edit(original, word, edit_text, fix=None, mark=""):
    """The note after a review edit, someone else's edit, and the undo; None if its place is lost."""
    ledger = begin(Decoded(original))
    edit = change(ledger, word, fix, mark)
    catch_up(ledger, Decoded(edit_text(ledger.render())))
    if edit not in ledger.edits:
        return None
    ledger.take_back(edit)
    return ledger.render()


NOTE = "# A\n\n- one\n- two stale\n- three\n\n# B\n\nFirst is fine. Second is wrong. Third is fine too.\n"


@pytest.mark.parametrize("word", ["stale", "wrong"])
@pytest.mark.parametrize("fix", [None, "right"])
@pytest.mark.parametrize(
    "their_edit",
    [
        lambda text: "Intro.\n\n" + text + "\nMore.",
        lambda text: text.replace("- one\n", "- one\n  and more\n"),
        lambda text: text.replace("- one\n", ""),
        lambda text: text.replace("fine too.", "fine too, they say."),
        lambda text: text.replace("First", "The first"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text[text.index("# B") :] + text[: text.index("# B")],
    ],
)
def test_an_unrelated_edit_and_an_undo_commute(word, fix, their_edit):
    assert after_their_edit(NOTE, word, their_edit, fix) == their_edit(NOTE)


def test_text_that_was_put_back_by_hand_is_not_doubled():
    assert after_their_edit(NOTE, "stale", lambda _: NOTE) is None


def test_a_sentence_is_not_restored_into_some_other_line():
    assert (
        after_their_edit(NOTE, "wrong", lambda text: text[: text.index("First")] + "Other words.\n") is None
    )


def test_a_line_returns_to_its_mark():
    def insert(text):
        return text.replace("- one\n", "- one\n- new\n")

    assert after_their_edit(NOTE, "stale", insert, mark="7c1e9a") == insert(NOTE)


def test_a_list_that_was_renumbered_by_hand_keeps_those_numbers():
    note = "1. stale\n2. c is long enough\n"
    restored = after_their_edit(note, "stale", lambda text: text.replace("1. c", "7. c"))
    assert restored == "1. stale\n7. c is long enough\n"


def test_words_that_a_correction_dropped_and_someone_put_back_are_not_doubled():
    note = "- Use a, b and c here.\n"
    ledger, edit = begin(Decoded(note)), Edit(id="e", decision_id="d", how="rewrite")
    ledger.rewrite(edit, 2, len(note) - 1, "Use a and c here.")
    catch_up(ledger, Decoded(note))
    assert ledger.edits == []
