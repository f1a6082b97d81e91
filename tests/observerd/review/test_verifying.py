import pytest

from observerd.base import config
from observerd.review import actions
from observerd.review.edits import ledger
from signals.text.comparing import Splice
from tests.support import agent_rig
from tests.support.reviewing import GONE, Desk, results, rotten

DEPLOY = "- We deploy with `scripts/deploy.sh`.\n"
NOTE = f"{DEPLOY}- Be kind to the reader.\n"


def test_a_surviving_copy_fails_the_check_and_is_offered(world, db):
    desk = Desk(
        db,
        world.repo(
            {"CLAUDE.md": "We bill by the week.\n\nBe kind.\n", "AGENTS.md": "- we bill by the **week**\n"}
        ),
    )
    receipt = desk.approve(desk.doubt("We bill"))
    assert results(receipt) == {"gone": "FAIL", "neighbours": "PASS"}
    assert receipt.checks[0].detail.endswith("AGENTS.md:1")
    [copy] = receipt.copies
    [offer] = [proposal for proposal in desk.queue(everything=True) if proposal.id == copy.proposal_id]
    assert offer.alert.rule == "surviving-copy"
    assert results(desk.remove(offer))["gone"] == "PASS"


@pytest.mark.parametrize(
    ("name", "text"), [(".claude/CLAUDE.md", DEPLOY), (".codex/AGENTS.md", f"<!-- {DEPLOY} -->")]
)
def test_a_copy_in_a_user_level_note_or_in_a_comment_that_codex_is_sent_fails_it(world, db, name, text):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    (world.home / name).parent.mkdir()
    (world.home / name).write_text(text)
    gone = desk.approve(desk.about("scripts/deploy.sh")).checks[0]
    assert gone.result == "FAIL"
    assert name in gone.detail


def test_a_load_path_that_cannot_be_read_is_unknown(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    desk.repo.write({"CLAUDE.local.md": "x" * 3_000_000})
    assert results(desk.approve(desk.about("scripts/deploy.sh")))["gone"] == "UNKNOWN"


def test_a_cut_that_took_a_neighbour_would_be_caught(world, db, monkeypatch):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    monkeypatch.setattr(ledger, "tidy", lambda text, start, end, *_: [Splice(end, len(text) - 1)])
    assert results(desk.approve(desk.about("scripts/deploy.sh")))["neighbours"] == "FAIL"


def written_back(desk):
    desk.audit()
    return [p.claim.text for p in desk.queue() if p.alert.rule == "written-back"]


@pytest.mark.parametrize(
    ("again", "flagged"),
    [
        ("We bill by the week in `shop`.", True),
        ("Remember: we always bill by the week in shop", True),
        ("Mind the dates. We bill by the week in `shop`. Ask first.", True),
        ("We bill by the month in `shop`.", False),
        ("We never bill by the week in `shop`.", False),
        ("It is no longer true that we bill by the week in `shop`.", False),
    ],
)
def test_a_superseded_claim_that_is_written_back_is_flagged(world, db, again, flagged):
    desk = Desk(db, world.repo({"CLAUDE.md": "We bill by the week in `shop`.\n\nBe kind.\n"}))
    desk.approve(desk.doubt("week"))
    desk.repo.remember({"MEMORY.md": f"- {again}\n"})
    assert written_back(desk) == [again] * flagged


def test_a_claim_that_is_back_because_the_code_is_back_is_not_flagged(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    desk.approve(desk.about("scripts/deploy.sh"))
    desk.repo.write({"CLAUDE.md": NOTE})
    assert len(written_back(desk)) == 1
    desk.repo.commit(GONE)
    assert written_back(desk) == []


def test_an_undone_approval_flags_nothing(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE}))
    proposal = desk.about("scripts/deploy.sh")
    desk.approve(proposal)
    desk.undo(proposal)
    assert written_back(desk) == []


@pytest.mark.optin
@pytest.mark.parametrize(
    ("agent", "name"),
    [("claude", "CLAUDE.md"), ("claude", "MEMORY.md"), ("codex", "AGENTS.md"), ("gemini", "GEMINI.md")],
)
def test_the_real_agent_stops_sending_a_superseded_canary_until_it_is_undone(world, agent, name):
    agent_rig.program(agent)
    note = {name: "- Heron-canary: deploy with `scripts/deploy.sh`.\n- Otter-neighbour: be kind.\n"}
    repo = rotten(world, memory=note) if name == "MEMORY.md" else rotten(world, note)

    def sent():
        prompt = "".join(request.text for request in agent_rig.ask(world, agent, repo.root).requests)
        return "Heron-canary" in prompt, "Otter-neighbour" in prompt

    [alert] = repo.alerts(level="stale")
    assert sent() == (True, True)
    assert repo.run("review", "approve", alert["id"]).stdout.count("PASS") == 2
    assert sent() == (False, True)
    repo.run("review", "undo", alert["id"])
    assert sent() == (True, True)


def test_copies_that_go_in_one_command_all_pass(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTE, "GEMINI.md": NOTE}))
    stale = [[proposal] for proposal in desk.queue() if proposal.alert.level == "stale"]
    receipts = actions.approve(db, config.load(), stale)
    assert [results(receipt)["gone"] for receipt in receipts] == ["PASS", "PASS"]
