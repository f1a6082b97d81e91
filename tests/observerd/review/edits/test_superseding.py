import pytest

from observerd.base import config
from observerd.review import actions, queue
from observerd.review.cards import card_for
from signals.notes import front_matter
from store import alerts
from store.errors import UserError
from store.records import Alert
from tests.support.reviewing import Desk, contents, results, rotten

TREE = (
    "```\nshop/\n├── src/\n│   └── prices.py  # read by `oldlib`\n└── old/\n    ├── a.py\n    └── b.py\n```\n"
)
MONEY = "- [Money](money.md) — never floats\n"


def topic(name, description, body):
    return f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: project\n---\n\n{body}\n"


def memory_desk(world, db, body, description="How we ship", hook="shipping"):
    memory = {
        "MEMORY.md": f"- [Deploys](deploys.md) — {hook}\n{MONEY}",
        "deploys.md": topic("deploys", description, body),
        "money.md": topic("money", "Cents", "Keep whole cents, as [[deploys]] says."),
    }
    repo = rotten(world, memory=memory)
    return Desk(db, repo), repo.claude_dir / "memory"


def test_a_folder_of_a_tree_goes_with_its_entries(world, db):
    desk = Desk(db, world.repo({"CLAUDE.md": TREE}))
    proposal = desk.doubt("old/")
    assert results(desk.approve(proposal)) == {"gone": "PASS", "neighbours": "PASS"}
    assert desk.read() == "```\nshop/\n└── src/\n    └── prices.py  # read by `oldlib`\n```\n"
    desk.undo(proposal)
    assert desk.read() == TREE


def test_an_empty_fix_removes_all_of_the_claim(world, db):
    desk = Desk(db, world.repo({"CLAUDE.md": "- Use `oldlib`; never push.\n- Be kind.\n"}))
    actions.approve_one(db, config.load(), [queue.with_fix(desk.doubt("oldlib"), "")])
    assert desk.read() == "- Be kind.\n"


def test_members_of_one_list_are_superseded_one_after_the_other_across_commits(world, db):
    note = "Tools: `src/prices.py`, `scripts/seed.py`, and `scripts/deploy.sh`.\n"
    desk, made = Desk(db, rotten(world, {"CLAUDE.md": note})), []
    for subject, left in (("scripts/deploy.sh", " and `scripts/seed.py`"), ("scripts/seed.py", "")):
        made.append(desk.about(subject))
        assert set(results(desk.approve(made[-1])).values()) == {"PASS"}
        assert desk.read() == f"Tools: `src/prices.py`{left}.\n"
        desk.repo.commit()
        desk.audit()
    with pytest.raises(UserError, match="later approval"):
        desk.undo(made[0])
    for proposal in reversed(made):
        desk.undo(proposal)
    assert desk.read() == note


def test_the_card_says_what_else_an_approval_costs(world, db):
    note = "- Keep `scripts/seed.py` and `src/prices.py` in sync.\n  - Ask first.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    (world.root / "other-name.md").hardlink_to(desk.repo.root / "CLAUDE.md")
    true_name, children, link = card_for(
        db, config.load(), [queue.with_fix(desk.about("scripts/seed.py"), "")]
    ).warnings
    assert "also removes what CLAUDE.md:1 says of src/prices.py" in true_name
    assert "What stands under CLAUDE.md:1 is kept" in children
    assert "has hard links, which will keep the old text" in link


def test_a_summary_that_says_more_is_left_to_be_rewritten(world, db):
    summary = "Run scripts/deploy.sh; never on Fridays"
    desk, memory = memory_desk(world, db, "Run `scripts/deploy.sh`.\n\nNot on Fridays.", summary, summary)
    desk.approve(next(p for p in desk.queue() if "`" in p.claim.text))
    assert (memory / "MEMORY.md").read_text() == f"- [Deploys](deploys.md) — {summary}\n{MONEY}"
    assert f"description: {summary}\n" in (memory / "deploys.md").read_text()
    assert [p.action for p in desk.queue()] == ["rewrite", "rewrite"]


def test_a_pointer_to_an_archived_note_goes_and_those_beside_it_stay(world, db):
    desk, memory = memory_desk(world, db, "Run `scripts/deploy.sh`.")
    desk.repo.remember({"money.md": "Cents. See also [[deploys]].\n\nRelated: [[tax]], [[deploys]]\n"})
    before, proposal = contents(memory), desk.about("scripts/deploy.sh")
    assert results(desk.approve(proposal)) == {"gone": "PASS", "neighbours": "PASS"}
    assert (memory / "money.md").read_text() == "Cents.\n\nRelated: [[tax]]\n"
    desk.undo(proposal)
    assert contents(memory) == before


def test_a_fix_of_several_lines_stays_in_its_item(world, db):
    desk = Desk(db, world.repo({"CLAUDE.md": "- a\r\n  - Use oldlib.\r\n- b\r\n"}))
    actions.approve_one(
        db, config.load(), [queue.with_fix(desk.doubt("oldlib"), "Use newlib.\nIt is fast.\n")]
    )
    assert desk.read() == "- a\r\n  - Use newlib.\r\n    It is fast.\r\n- b\r\n"


@pytest.mark.parametrize("marks", [True, False])
def test_an_untracked_note_gets_a_mark_unless_they_are_off(world, db, marks):
    world.configure(f"[review]\nmarks = {str(marks).lower()}\n")
    desk, memory = memory_desk(world, db, "Run `scripts/deploy.sh`.\n\nNever on Fridays.")
    proposal = desk.about("scripts/deploy.sh")
    desk.approve(proposal)
    mark = f"<!-- observerd: superseded {proposal.id} -->\n\n" * marks
    assert (memory / "deploys.md").read_text() == topic("deploys", "How we ship", f"{mark}Never on Fridays.")


@pytest.mark.parametrize("first_undone", [0, 1])
def test_a_wholly_stale_topic_goes_with_its_index_line_and_links(world, db, first_undone):
    desk, memory = memory_desk(world, db, "Run `scripts/deploy.sh`.\n\nSeed with `scripts/seed.py`.")
    before, both = contents(memory), [desk.about("scripts/deploy.sh"), desk.about("scripts/seed.py")]
    (memory / "deploys.md").chmod(0o600)
    for proposal in both:
        assert results(desk.approve(proposal)) == {"gone": "PASS", "neighbours": "PASS"}
    money = before["money.md"].replace(b"[[deploys]]", b"deploys")
    assert contents(memory) == {"MEMORY.md": MONEY.encode(), "money.md": money}
    assert desk.queue(everything=True) == []

    undone = both.pop(first_undone)
    desk.undo(undone)
    assert undone.alert.subject in (memory / "deploys.md").read_text()
    assert contents(memory) | {"deploys.md": b""} == before | {"deploys.md": b""}
    desk.undo(*both)
    assert contents(memory) == before
    assert (memory / "deploys.md").stat().st_mode & 0o777 == 0o600


def test_a_correction_reaches_the_description_and_the_hook(world, db):
    desk, memory = memory_desk(
        world, db, "Build `src/cart.py` first.", "About src/cart.py", "see src/cart.py"
    )
    before = contents(memory)
    proposal = next(p for p in desk.queue() if "Build" in p.claim.text)
    desk.approve(proposal)
    assert contents(memory) == {name: data.replace(b"cart.py", b"basket.py") for name, data in before.items()}
    desk.undo(proposal)
    assert contents(memory) == before


def test_summaries_that_repeat_a_superseded_claim_lose_it_and_the_note_stays_listed(world, db):
    body = "Run `scripts/deploy.sh`.\n\nNever on Fridays."
    desk, memory = memory_desk(world, db, body, '"Ship: scripts/deploy.sh"', "use scripts/deploy.sh")
    desk.approve(next(p for p in desk.queue() if p.claim.text.startswith("Run")))
    assert (memory / "MEMORY.md").read_text() == f"- [Deploys](deploys.md)\n{MONEY}"
    assert front_matter.parse((memory / "deploys.md").read_text()).get("description") == "Deploys"


def test_a_summary_that_only_shares_a_plain_word_is_left_alone(world, db):
    desk, memory = memory_desk(world, db, "We ship on Mondays.\n\nNever by hand.")
    desk.approve(desk.doubt("Mondays", "ship"))
    assert "description: How we ship\n" in (memory / "deploys.md").read_text()


def test_a_false_hook_goes_and_its_link_stays(world, db):
    desk, memory = memory_desk(world, db, "Never on Fridays.", hook="run `scripts/deploy.sh`")
    desk.approve(desk.about("scripts/deploy.sh"))
    assert (memory / "MEMORY.md").read_text() == f"- [Deploys](deploys.md)\n{MONEY}"


def test_a_corrected_description_stays_valid_yaml(world, db):
    desk, memory = memory_desk(world, db, "Never on Fridays.", "Run `scripts/deploy.sh`")
    actions.approve_one(db, config.load(), [queue.with_fix(desk.about("scripts/deploy.sh"), "Ship: by CI")])
    parsed = front_matter.parse((memory / "deploys.md").read_text())
    assert (parsed.error, parsed.get("description")) == (None, "Ship: by CI")


def test_an_emptied_import_goes_with_the_line_that_imports_it(world, db):
    files = {
        "CLAUDE.md": "Be kind.\n\n@docs/ship.md\n",
        "docs/ship.md": "# Ship\n\nRun `scripts/deploy.sh`.\n",
    }
    desk = Desk(db, rotten(world, files))
    proposal = desk.about("scripts/deploy.sh")
    desk.approve(proposal)
    assert desk.read() == "Be kind.\n"
    assert not (desk.repo.root / "docs/ship.md").exists()
    desk.undo(proposal)
    assert desk.repo.git("status", "--porcelain") == ""


def test_an_alert_on_a_whole_file_archives_it_but_the_index_is_never_removed(world, db):
    desk, memory = memory_desk(world, db, "Never on Fridays.")
    before, made = contents(memory), []
    for name in ("deploys.md", "MEMORY.md"):
        fields = dict.fromkeys(["id", "rule", "subject", "message"], name.lower())
        about = {"file": str(memory / name), "level": "hygiene", "action": "supersede", "score": 1}
        alerts.replace(
            db,
            desk.project.id,
            "advice",
            [Alert(project_id=desk.project.id, origin="advice", **fields, **about)],
        )
        made.append(desk.about(name.lower()))
        desk.approve(made[-1])
    assert sorted(contents(memory)) == ["MEMORY.md", "money.md"]
    assert (memory / "MEMORY.md").read_text() == ""
    for proposal in made:
        desk.undo(proposal)
    assert contents(memory) == before


def test_the_card_warns_when_emptying_claude_md_would_switch_agents_md_on(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": "Run `scripts/deploy.sh`.\n", "AGENTS.md": "Be kind.\n"}))
    [warning] = card_for(db, config.load(), [desk.about("scripts/deploy.sh")]).warnings
    assert warning.startswith("Claude Code will start loading")
    assert warning.endswith("AGENTS.md")
