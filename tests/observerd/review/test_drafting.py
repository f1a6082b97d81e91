import pytest

from observerd.base import config, models
from observerd.review import drafting, recovery
from store import alerts
from store.records import Signal, alert_on
from tests.support.reviewing import Desk, rotten

pytestmark = pytest.mark.usefixtures("in_process")

FALSE = "- Ask first, then run `scripts/deploy.sh` on `src/prices.py`.\n"
TRUE = "Ask first, then ship `src/prices.py`."
NOTE = f"# Shop\n\n{FALSE}  - It is slow.\n- Be kind.\n"


@pytest.fixture
def desk(world, db):
    return Desk(db, rotten(world, {"CLAUDE.md": NOTE}))


def edit(text, first=3, last=3, claims=(1,), action="replace"):
    change = {"claims": claims, "action": action, "first_line": first, "last_line": last, "text": text}
    return {"edits": [change | {"reason": "It holds."}]}


def listed(world):
    return [
        (item["action"], item["fix"], item["drafted_by"]) for item in world.json("review", "list")["items"]
    ]


def test_a_rewrite_is_refused_without_text_and_removed_only_on_request(world, desk):
    [proposal] = desk.queue()
    assert "no safe edit yet" in world.run("review", "approve", proposal.id, code=2).stderr
    assert desk.read() == NOTE
    assert "says of src/prices.py" in world.run("review", "approve", proposal.id, "--remove").stdout
    assert desk.read() == "# Shop\n\n- It is slow.\n- Be kind.\n"


def test_a_draft_changes_no_note_until_it_is_approved(world, desk):
    [proposal] = desk.queue()
    world.run("review", "draft", proposal.id, "--fix", TRUE)
    assert (desk.read(), listed(world)) == (NOTE, [("correct", TRUE, "user")])
    assert world.run("review", "approve", proposal.id).stdout.count("PASS") == 3
    assert desk.read() == NOTE.replace(FALSE, f"- {TRUE}\n")


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        ("Run `scripts/deploy.sh` on `src/prices.py`.", "still false"),
        ("Run `scripts/seed.py` on `src/prices.py`.", "fails the rule path-deleted"),
        ("Ship `src/prices.py.", "a code span unclosed"),
        ("Ship `src/prices.py`, as [this](docs says.", "unclosed"),
        ("Ship `src/prices.py`.\n```", "unclosed"),
    ],
)
def test_a_faulty_text_is_neither_attached_nor_approved(world, desk, text, objection):
    [proposal] = desk.queue()
    for verb in ("draft", "approve"):
        assert objection in world.run("review", verb, proposal.id, "--fix", text, code=2).stderr
    assert (desk.read(), listed(world)) == (NOTE, [("rewrite", None, None)])


def test_a_text_that_drops_a_living_name_is_no_draft_and_earns_no_pass(world, desk):
    [proposal] = desk.queue()
    assert "src/prices.py" in world.run("review", "draft", proposal.id, "--fix", "Ask first.", code=2).stderr
    [done] = world.json("review", "approve", proposal.id, "--fix", "Ask first.")["decisions"]
    assert done["checks"][0] == {"question": "edit", "result": "FAIL", "detail": "it drops src/prices.py"}


def test_a_text_that_pushes_a_line_past_the_cap_is_refused(world, db):
    index = FALSE + "".join(f"- Fact {number}\n" for number in range(199))
    desk = Desk(db, rotten(world, memory={"MEMORY.md": index}))
    done = world.run("review", "approve", desk.about("scripts/deploy.sh").id, "--fix", f"{TRUE}\nOk.", code=2)
    assert "past the load cap" in done.stderr


def test_a_model_may_replace_a_block_and_hears_why_its_first_try_was_refused(world, desk, model):
    model.reply(edit("- Ask first."), edit(f"- {TRUE}\n- Be kind.", 3, 5))
    [proposal] = desk.queue()
    [item] = world.json("review", "draft", proposal.id, "--backend", "anthropic")["items"]
    assert "drops what the claim says of src/prices.py" in model.requests[1].text
    assert (item["replaces"], desk.read()) == (f"{FALSE}  - It is slow.", NOTE)
    world.run("review", "approve", proposal.id)
    assert desk.read() == f"# Shop\n\n- {TRUE}\n- Be kind.\n"
    world.run("review", "undo", proposal.id)
    assert desk.read() == NOTE


def test_an_item_that_a_model_splits_in_two_keeps_its_level(world, db, model):
    desk = Desk(db, rotten(world, {"CLAUDE.md": f"# Shop\n\n{FALSE}- Be kind.\n"}))
    items = "- Ask first.\n- Then ship `src/prices.py`."
    model.reply(edit(items))
    [proposal] = desk.queue()
    world.run("review", "draft", proposal.id, "--backend", "anthropic")
    world.run("review", "approve", proposal.id)
    assert desk.read() == f"# Shop\n\n{items}\n- Be kind.\n"


def test_a_drafted_removal_takes_the_lines_that_state_nothing(world, db, model):
    sample = "```tsx\n<Deploy\n  now\n/>\n```\n\n| When | Who |\n|---|---|\n| Friday | CI |\n"
    note = f"# Shop\n\nDeploy with `scripts/deploy.sh`:\n\n{sample}\nBe kind.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    model.reply(edit("", 3, 13, action="remove"))
    [proposal] = desk.queue()
    world.run("review", "draft", proposal.id, "--backend", "anthropic")
    assert "FAIL" not in world.run("review", "approve", proposal.id).stdout
    assert desk.read() == "# Shop\n\nBe kind.\n"
    world.run("review", "undo", proposal.id)
    assert desk.read() == note


@pytest.mark.parametrize(
    ("below", "first", "doubt"),
    [
        ("- Never on a Friday.", edit("- CI deploys.", 1, 2), "it drops the rule on line 2"),
        ("- deploy.sh asks first.", edit("- CI deploys.", 1, 1), "line 2 would still name the same thing"),
    ],
)
@pytest.mark.parametrize("second", [edit("- CI ships.\n- Never on a Friday.", 1, 2), "No."])
def test_a_doubted_draft_stands_unless_a_second_replaces_it(world, db, model, below, first, doubt, second):
    desk = Desk(db, rotten(world, {"CLAUDE.md": f"- Deploy with `scripts/deploy.sh`.\n{below}\n"}))
    model.respond = lambda request: second if "Look again:" in request.text else first
    command = ("review", "draft", desk.about("scripts/deploy.sh").id, "--backend", "anthropic")
    [item] = world.json(*command)["items"]
    assert doubt in model.requests[1].text
    assert "CI deploys." in model.requests[1].text
    assert ("CI deploys." if second == "No." else "CI ships.") in item["fix"]


def test_a_doubted_draft_that_the_model_takes_back_is_not_offered(world, db, model):
    desk = Desk(
        db, rotten(world, {"CLAUDE.md": "- Deploy with `scripts/deploy.sh`.\n- Never on a Friday.\n"})
    )
    model.reply(edit("- CI deploys.", 1, 2), edit("", 1, 1, action="leave"))
    world.run("review", "draft", desk.about("scripts/deploy.sh").id, "--backend", "anthropic", code=2)
    assert len(model.requests) == 2
    assert not desk.about("scripts/deploy.sh").author


def test_a_model_may_look_at_the_code_once_before_it_writes(world, db, model):
    note = f"{NOTE}\n```sh\npython scripts/seed.py\n```\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    desk.repo.commit({"Makefile": "ship:\n\trsync -a src server\n"})
    probes = {"probes": [{"tool": "read", "path": "Makefile"}]}
    model.reply(probes, probes, edit(f"- {TRUE}"))
    command = ("review", "draft", desk.about("scripts/deploy.sh").id, "--backend", "anthropic")
    world.run(*command, "--max-calls", "1", code=2)
    world.run(*command)  # the probes are not paid for again
    first, second, third = (request.text for request in model.requests)
    assert "line 8: scripts/seed.py was deleted" in first
    assert [text.count("rsync") for text in (first, second, third)] == [0, 1, 1]
    assert desk.about("scripts/deploy.sh").fix == TRUE


def test_fix_applies_a_draft_of_a_block_before_the_corrections_inside_it(world, db, model):
    desk = Desk(db, rotten(world, {"CLAUDE.md": f"{FALSE}- Totals are in `src/cart.py`, always.\n"}))
    model.reply(edit(f"- {TRUE}\n- Totals are in `src/cart.py`, as always.", 1, 2))
    world.run("review", "draft", desk.about("scripts/deploy.sh").id, "--backend", "anthropic")
    desk.repo.run("fix", "--yes")
    assert desk.read() == f"- {TRUE}\n- Totals are in `src/basket.py`, as always.\n"


def test_a_draft_of_a_block_lapses_when_the_block_changes(world, desk, model):
    model.reply(edit(f"- {TRUE}", 3, 4))
    [proposal] = desk.queue()
    world.run("review", "draft", proposal.id, "--backend", "anthropic")
    desk.repo.write({"CLAUDE.md": NOTE.replace("slow", "vital")})
    world.run("review", "approve", proposal.id, code=2)
    assert ("vital" in desk.read(), listed(world)) == (True, [("rewrite", None, None)])


@pytest.mark.parametrize(
    "reply",
    [
        edit(f"- {TRUE} See https://example.invalid/x"),
        edit(f"- {TRUE} @~/.ssh/notes.md"),
        edit(f"- {TRUE}\u202e"),
        edit(f"- {TRUE}", 5, 5),
        edit(f"- {TRUE}", 1, 10**12),
        edit(""),
        edit("", action="remove"),
        edit("", action="leave"),
        "No.",
    ],
)
def test_an_unusable_reply_leaves_the_proposal_as_it_was(world, desk, model, reply):
    model.reply(reply, reply)
    done = world.run("review", "draft", desk.queue()[0].id, "--backend", "anthropic", code=2)
    assert "gave no draft" in done.stderr
    assert listed(world) == [("rewrite", None, None)]


def test_a_secret_file_that_a_note_imports_is_not_sent(world, db, model):
    desk = Desk(db, rotten(world, {"CLAUDE.md": "@.env.md\n", ".env.md": FALSE}))
    done = world.run("review", "draft", desk.queue()[0].id, "--backend", "anthropic", code=2)
    assert ("secret file" in done.stderr, model.requests) == (True, [])


def test_a_model_needs_to_be_chosen_and_allowed(world, desk, model):
    proposal_id = desk.queue()[0].id
    assert "No model is chosen" in world.run("review", "draft", proposal_id, code=2).stderr
    world.configure('[model]\nbackend = "anthropic"\n')
    assert "not allowed" in world.run("review", "draft", proposal_id, code=2).stderr
    world.run("review", "draft", proposal_id, "--backend", "anthropic", "--max-calls", "0", code=2)
    assert model.requests == []


@pytest.mark.parametrize(("action", "offered"), [("replace", "correct"), ("leave", "supersede")])
def test_the_daemons_draft_outranks_a_removal_and_is_paid_for_once(world, db, model, action, offered):
    desk = Desk(
        db, rotten(world, {"CLAUDE.md": "- Deploy with `scripts/deploy.sh`.\n- See `src/cart.py`.\n"})
    )
    confirmed = edit("- See `src/basket.py`.", 2, 2, claims=(2,))
    model.reply({"edits": edit("- CI deploys.", 1, 1, action=action)["edits"] + confirmed["edits"]})
    settings = config.load()
    for _ in range(2):
        claim_sets = recovery.audit_again(db, settings, desk.project.id)
        assert (
            drafting.draft_waiting(db, settings, models.for_daemon(db, settings, "anthropic"), claim_sets)
            == []
        )
    assert (len(model.requests), desk.about("scripts/deploy.sh").action) == (1, offered)
    assert "[2] lines 2-2" in model.requests[0].text
    assert (desk.about("src/cart.py").action, desk.about("src/cart.py").author) == ("correct", None)


def test_a_verdicts_correction_outranks_a_removal(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": "- Deploy with `scripts/deploy.sh`.\n"}))
    [claim] = desk.claims()
    signal = Signal(
        rule="model-decayed", level="stale", subject="deploy.sh", message="No.", fix="Deploy with CI."
    )
    verdict = alert_on(
        claim, signal, project_id=desk.project.id, origin="model", score=1, judged_by="a model"
    )
    alerts.replace(db, desk.project.id, "model", [verdict])
    assert listed(world) == [("correct", "Deploy with CI.", "a model")]


def test_an_approved_text_is_offered_for_the_copies_of_the_note(world, db):
    repo = rotten(world, {"CLAUDE.md": NOTE, "GEMINI.md": NOTE})
    repo.git("worktree", "add", "-b", "side", world.root / "side")
    desk = Desk(db, repo)
    world.run("review", "approve", desk.about("scripts/deploy.sh", "shop/CLAUDE.md").id, "--fix", TRUE)
    copies = [p for p in desk.queue(everything=True) if p.alert.level == "stale"]
    assert [p.fix for p in copies] == [TRUE] * 3
    world.run("review", "approve", *(p.id for p in copies))
    assert desk.read() == desk.read("GEMINI.md") == (world.root / "side/CLAUDE.md").read_text() != NOTE


def test_the_daemon_drafts_only_for_a_project_that_is_allowed(world, desk, model):
    model.respond = lambda request: edit(f"- {TRUE}") if "edits" in request.fields else {}
    world.configure('[model]\nbackend = "anthropic"\n')
    world.run("run", "--once", "--project", desk.repo.root)
    assert model.requests == []
    desk.repo.run("config", "allow", "--yes")
    world.run("run", "--once", "--project", desk.repo.root, code=None)
    assert (desk.read(), listed(world)[0][:2]) == (NOTE, ("correct", TRUE))
