import codecs
import itertools
import random
import stat

import pytest

from observerd.base import config
from observerd.review import actions, queue
from observerd.review.cards import card_for
from store import decisions, findings
from store.errors import UserError
from tests.support.markdown import random_note
from tests.support.reviewing import Desk, contents, results, rotten

CART = "- The cart lives in `src/cart.py`.\n"
DEPLOY = "- Deploy with `scripts/deploy.sh`.\n"
PRICES = "- Prices come from `src/prices.py`.\n"
NOTE = f"# Shop\n\n{CART}{DEPLOY}{PRICES}"


@pytest.fixture
def desk(world, db):
    return Desk(db, rotten(world, {"CLAUDE.md": NOTE}))


@pytest.mark.parametrize("seed", range(4))
def test_random_approvals_and_undos_in_any_order_give_the_bytes_back(world, db, seed):
    rng = random.Random(seed)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    repo = world.repo({"CLAUDE.md": random_note(rng).encode(encoding)})
    memory = repo.remember(
        {
            "MEMORY.md": "- [A](a.md) — about a\n",
            "a.md": rng.choice(["One w1x.\n\nTwo w2x.", random_note(rng)]),
        }
    )
    before = contents(memory), (repo.root / "CLAUDE.md").read_bytes()
    desk, made = Desk(db, repo), []
    for _ in range(7):
        present = [claim for claim in desk.claims() if "about a" not in claim.text]
        if present and (not made or rng.random() < 0.75):
            claim = rng.choice(present)
            fix = claim.text.replace("x", "y") if "x" in claim.text and rng.random() < 0.3 else None
            receipt = actions.supersede_claim(db, config.load(), desk.project.id, claim, "False.", fix)
            assert results(receipt)["neighbours"] == "PASS"
            made.append(receipt.decision.id)
        else:
            actions.undo(db, config.load(), made.pop(rng.randrange(len(made))))
    for decision_id in rng.sample(made, len(made)):
        actions.undo(db, config.load(), decision_id)
    assert (contents(memory), (repo.root / "CLAUDE.md").read_bytes()) == before


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("Deploy", "Déploy").encode("cp1252"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_approval_keeps_how_the_note_is_saved(world, db, save):
    desk = Desk(db, rotten(world, {"CLAUDE.md": save(NOTE)}))
    note, waiting = desk.repo.root / "CLAUDE.md", desk.queue()
    desk.approve(*waiting)
    assert note.read_bytes() == save(NOTE.replace(DEPLOY, "").replace("cart.py", "basket.py"))
    desk.undo(waiting[0])
    assert note.read_bytes() == save(NOTE)


def test_approval_keeps_the_mode_and_the_symlink(world, db):
    repo = rotten(world, {"AGENTS.md": NOTE})
    (repo.root / "AGENTS.md").chmod(0o640)
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    desk = Desk(db, repo)
    desk.approve(desk.about("scripts/deploy.sh"))
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert desk.read() == NOTE.replace(DEPLOY, "")
    assert stat.S_IMODE((repo.root / "AGENTS.md").stat().st_mode) == 0o640


def test_a_note_that_became_a_link_to_elsewhere_is_not_written(world, desk):
    proposal, outside = desk.about("scripts/deploy.sh"), world.root / "outside.md"
    (desk.repo.root / "CLAUDE.md").rename(outside)
    (desk.repo.root / "CLAUDE.md").symlink_to(outside)
    assert "is a link to" in card_for(desk.db, config.load(), [proposal]).refusal.message
    with pytest.raises(UserError):
        desk.approve(proposal)
    assert outside.read_text() == NOTE


def test_approval_refuses_a_claim_that_was_edited_meanwhile(desk):
    proposal, edited = desk.about("scripts/deploy.sh"), NOTE.replace("Deploy with", "Never deploy with")
    desk.repo.write({"CLAUDE.md": edited})
    with pytest.raises(UserError, match=r"has changed in .*CLAUDE\.md; nothing was written"):
        desk.approve(proposal)
    assert desk.read() == edited


def test_approval_says_so_when_the_note_was_deleted_meanwhile(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.repo.write({"CLAUDE.md": None})
    with pytest.raises(UserError, match=r"CLAUDE\.md, the note of proposal \w+, no longer exists"):
        desk.approve(proposal)
    assert not (desk.repo.root / "CLAUDE.md").exists()


def test_approval_refuses_a_claim_that_is_true_again(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.repo.git("revert", "--no-edit", "HEAD")
    with pytest.raises(UserError, match="grounds"):
        desk.approve(proposal)
    assert desk.read() == NOTE


def test_approval_refuses_a_removal_that_has_stopped_being_safe(desk):
    proposal, edited = (
        desk.about("scripts/deploy.sh"),
        NOTE.replace(DEPLOY, DEPLOY + "  - Never on Fridays.\n"),
    )
    desk.repo.write({"CLAUDE.md": edited})
    with pytest.raises(UserError, match="grounds"):
        desk.approve(proposal)
    assert desk.read() == edited


def test_approval_finds_a_claim_that_merely_moved(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.repo.write({"CLAUDE.md": "Be kind.\n\n" + NOTE})
    desk.approve(proposal)
    assert desk.read() == "Be kind.\n\n" + NOTE.replace(DEPLOY, "")


def test_only_the_diff_that_was_shown_is_approved(desk):
    proposal = desk.about("scripts/deploy.sh")
    shown = card_for(desk.db, config.load(), [proposal]).fingerprint
    desk.repo.write({"CLAUDE.md": NOTE.replace(DEPLOY, DEPLOY + "  - Ask first.\n")})
    with pytest.raises(UserError, match="since this diff"):
        desk.approve(proposal, shown=shown)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_two_corrections_of_one_claim_both_land_and_undo_in_either_order(world, db, order, together):
    note = "- Edit `src/cart.py` and `src/prices.py` together.\n"
    repo = rotten(world, {"CLAUDE.md": note})
    repo.rename("src/prices.py", "src/rates.py")
    desk = Desk(db, repo)
    both = [desk.about("src/cart.py"), desk.about("src/prices.py")][::order]
    if together:
        actions.approve(db, config.load(), [[proposal] for proposal in both])
    else:
        for proposal in both:
            desk.approve(proposal)
    assert desk.read() == "- Edit `src/basket.py` and `src/rates.py` together.\n"
    assert desk.queue(everything=True) == []
    desk.undo(both[0])
    assert both[0].alert.subject in desk.read()
    assert both[1].alert.subject not in desk.read()
    desk.undo(both[1])
    assert desk.read() == note


@pytest.mark.parametrize("first_undone", [0, 1])
def test_a_corrected_claim_can_still_be_superseded_by_its_other_alert(world, db, first_undone):
    note = f"{PRICES}- Run `scripts/deploy.sh` after editing `src/cart.py`.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    both = [desk.about("src/cart.py"), desk.about("scripts/deploy.sh")]
    desk.approve(both[0])
    desk.remove(both[1])
    assert desk.read() == PRICES
    desk.undo(both.pop(first_undone))
    assert desk.read() == (note.replace("cart", "basket") if first_undone else PRICES)
    desk.undo(*both)
    assert desk.read() == note


def test_the_other_alert_on_a_superseded_claim_is_already_settled(world, db):
    desk = Desk(
        db, rotten(world, {"CLAUDE.md": f"{PRICES}- Run `scripts/deploy.sh`, then `scripts/seed.py`.\n"})
    )
    one, other = desk.about("scripts/deploy.sh"), desk.about("scripts/seed.py")
    desk.remove(one)
    assert desk.approve(other).decision is None
    assert desk.read() == PRICES


@pytest.mark.parametrize("lead", ["", "- "])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3)))[::2])
def test_claims_on_one_line_are_decided_in_any_order(world, db, order, lead):
    note = f"{lead}Run `scripts/deploy.sh`. Be careful. Seed with `scripts/seed.py`. See `src/cart.py`.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    waiting = [desk.about(subject) for subject in ("scripts/deploy.sh", "scripts/seed.py", "src/cart.py")]
    for index in order:
        desk.approve(waiting[index])
    assert desk.read() == f"{lead}Be careful. See `src/basket.py`.\n"
    for proposal in waiting:
        desk.undo(proposal)
    assert desk.read() == note


@pytest.mark.parametrize("order", [1, -1])
def test_equal_lines_are_each_superseded_by_their_own_id(world, db, order):
    desk = Desk(db, rotten(world, {"CLAUDE.md": f"# A\n\n{DEPLOY}{PRICES}\n# B\n\n{DEPLOY}- Be kind.\n"}))
    first, second = [p for p in desk.queue() if p.alert.level == "stale"][::order]
    desk.approve(first)
    assert (f"# A\n\n{DEPLOY}" in desk.read()) == (order == -1)
    desk.approve(second)
    assert desk.read() == f"# A\n\n{PRICES}\n# B\n\n- Be kind.\n"


def test_a_correction_of_a_correction_is_undone_last_first(desk):
    first = desk.about("src/cart.py")
    desk.approve(first)
    second = desk.doubt("basket.py", fix="The cart lives in `src/prices.py`.")
    desk.approve(second)
    with pytest.raises(UserError) as refusal:
        desk.undo(first)
    assert second.id in refusal.value.hint
    desk.undo(second)
    desk.undo(first)
    assert desk.read() == NOTE


def test_one_rename_is_one_decision(world, db):
    agents = "Test `src/cart.py` first.\n\nTotals are in `src/cart.py`.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE, "AGENTS.md": agents}))
    group = max(queue.by_cause(desk.queue()), key=len)
    assert len(group) == 3
    desk.approve(*group)
    assert "cart.py" not in desk.read() + desk.read("AGENTS.md")
    desk.undo(group[1])
    assert (desk.read(), desk.read("AGENTS.md")) == (NOTE, agents)
    assert decisions.reversal_stats(db) == (1, 1)


def test_each_worktree_is_its_own_decision_and_the_card_names_it(world, desk):
    desk.repo.git("worktree", "add", "-b", "side", world.root / "side")
    (world.root / "side" / "CLAUDE.md").write_text("- Totals are in `src/cart.py`.\n")
    desk.audit()
    groups = [group for group in queue.by_cause(desk.queue()) if group[0].action == "correct"]
    places = [place for group in groups for place in card_for(desk.db, config.load(), group).checkouts]
    assert sorted(place.rpartition("/")[2] for place in places) == ["shop (on main)", "side (on side)"]


def test_undo_keeps_later_edits(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.approve(proposal)
    desk.repo.write({"CLAUDE.md": "Be kind.\n\n" + desk.read() + "- New.\n"})
    desk.undo(proposal)
    assert desk.read() == "Be kind.\n\n" + NOTE + "- New.\n"
    assert proposal.id in [waiting.id for waiting in desk.queue()]


def test_undo_after_git_has_restored_the_note_doubles_nothing(desk):
    waiting = desk.queue()
    for proposal in waiting:
        desk.approve(proposal)
    desk.repo.git("checkout", "CLAUDE.md")
    for proposal in waiting:
        desk.undo(proposal)
    assert desk.read() == NOTE


def test_undo_works_after_a_review_on_another_branch(desk):
    proposal = desk.about("scripts/deploy.sh")
    desk.repo.git("branch", "other")
    desk.approve(proposal)
    desk.repo.commit()
    desk.repo.git("checkout", "other")
    desk.audit()
    desk.approve(desk.about("src/cart.py"))
    desk.repo.commit()
    desk.repo.git("checkout", "main")
    desk.undo(proposal)
    assert desk.read() == NOTE


@pytest.mark.parametrize("now", ["Quite another note.\n", None])
def test_undo_refuses_when_the_place_is_gone_and_names_the_archive(world, desk, now):
    proposal = desk.about("scripts/deploy.sh")
    folder = world.state / "archive" / desk.approve(proposal).decision.id
    desk.repo.write({"CLAUDE.md": now})
    with pytest.raises(UserError, match="nothing was written") as refusal:
        desk.undo(proposal)
    assert str(folder) in refusal.value.hint
    assert "Deploy with `scripts/deploy.sh`." in (folder / "superseded.txt").read_text()


def test_a_secret_is_kept_in_the_note_and_the_private_archive_only(world, db):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    note = f"- Run `src/cart.py` with {secret} set.\n- `scripts/deploy.sh`: takes {secret}.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    waiting = [desk.about("src/cart.py"), desk.about("scripts/deploy.sh")]
    for proposal in waiting:
        assert secret not in repr(card_for(db, config.load(), [proposal]))
        desk.approve(proposal)
    assert desk.read() == f"- Run `src/basket.py` with {secret} set.\n"
    holders = [name for name, data in contents(world.state).items() if secret.encode() in data]
    assert {name.partition("/")[0] for name in holders} == {"archive"}
    assert all((world.state / name).stat().st_mode & 0o077 == 0 for name in holders)
    for proposal in waiting:
        desk.undo(proposal)
    assert desk.read() == note


def test_a_row_whose_secret_only_its_column_marks_is_edited_and_stays_hidden(world, db):
    secret = "Tr0ub4dor3xq"
    head = "| Part | Password |\n|---|---|\n"
    note = f"{head}| `src/cart.py` | {secret} |\n| `scripts/deploy.sh` | {secret}2 |\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    waiting = [desk.about("src/cart.py"), desk.about("scripts/deploy.sh")]
    for proposal in waiting:
        assert secret not in repr(card_for(db, config.load(), [proposal]))
        assert set(results(desk.approve(proposal)).values()) == {"PASS"}
    assert desk.read() == f"{head}| `src/basket.py` | {secret} |\n"
    holders = [name for name, data in contents(world.state).items() if secret.encode() in data]
    assert {name.partition("/")[0] for name in holders} == {"archive"}
    for proposal in waiting:
        desk.undo(proposal)
    assert desk.read() == note


def test_a_rejection_holds_until_the_evidence_changes_or_it_is_undone(desk):
    proposal = desk.about("src/cart.py")
    actions.reject(desk.db, [proposal])
    desk.repo.commit({"CLAUDE.md": "Be kind.\n\n" + NOTE})
    desk.audit()
    assert proposal.id not in [waiting.id for waiting in desk.queue(everything=True)]
    desk.undo(proposal)
    actions.reject(desk.db, [desk.about("src/cart.py")])
    desk.repo.rename("src/basket.py", "src/trolley.py")
    desk.audit()
    assert "trolley" in desk.about("src/cart.py").fix


def test_a_snooze_ends(desk, monkeypatch):
    before = desk.queue()
    until = actions.snooze(desk.db, config.load(), before[:1]).decision.until
    assert (desk.queue(), desk.queue(everything=True)) == (before[1:], before)
    monkeypatch.setattr("time.time", lambda: until + 1)
    assert desk.queue() == before


def test_superseding_a_finding_changes_only_the_store(desk):
    finding = findings.Finding(
        **dict.fromkeys(["id", "quote", "session", "transcript", "turn_id"], "f"),
        project_id=desk.project.id,
        kind="decision",
        text="Seed data with `scripts/seed.py`.",
        source="user",
        agent="claude",
        line=1,
        at=int(desk.repo.git("log", "-1", "--format=%ct", "HEAD~2")) + 1,
    )
    findings.add(desk.db, finding)
    desk.audit()
    [proposal] = [waiting for waiting in desk.queue() if waiting.claim and waiting.claim.finding_id]
    assert card_for(desk.db, config.load(), [proposal]).diffs[0].rows[0].sign == "-"
    desk.approve(proposal)
    assert "scripts/seed.py" in findings.get(desk.db, "f").superseded
    assert desk.read() == NOTE
    desk.undo(proposal)
    assert findings.get(desk.db, "f").superseded is None
