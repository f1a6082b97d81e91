from signals.notes.split import split_claims
from store import claims


def place(db, **texts):
    claims.place(db, "p", {file: split_claims(text, file) for file, text in texts.items()})
    return {(claim.file, claim.text): claim for claim in claims.live(db, "p")}


def history(db, claim):
    return [row[0] for row in db.execute("SELECT event FROM claim_events WHERE claim_id = ?", (claim.id,))]


def test_an_edit_supersedes_old_claims_and_keeps_the_identity_of_the_rest(db):
    before = place(db, a="- Kept here.\n- Dropped soon.\n")
    after = place(db, a="- New on top.\n- Kept here.\n")

    kept = after["a", "Kept here."]
    assert (kept.id, kept.first_seen) == (before["a", "Kept here."].id, before["a", "Kept here."].first_seen)
    assert kept.line_start == 2
    assert history(db, before["a", "Dropped soon."]) == ["seen", "superseded"]


def test_a_claim_that_comes_back_is_the_same_claim(db):
    [first] = place(db, a="- Here today.\n").values()
    place(db, a="")
    [again] = place(db, a="- Here today.\n").values()

    assert again == first
    assert history(db, again) == ["seen", "superseded", "returned"]


def test_identity_follows_a_move_to_another_note_but_not_a_copy(db):
    [first] = place(db, a="- On the move.\n").values()
    [moved] = place(db, a="", b="- On the move.\n").values()
    both = place(db, a="- On the move.\n")

    assert (moved.id, moved.file) == (first.id, "b")
    assert both["b", "On the move."].id == first.id != both["a", "On the move."].id
