import pytest

from observerd.auditing.open_alerts import open_alerts
from observerd.base import config
from observerd.review import actions
from signals.notes import front_matter
from signals.notes.imports import imports_of
from store import additions
from store.errors import UserError
from store.records import Addition
from tests.support.reviewing import Desk, contents, results
from tests.support.shop import SHOP

TEXT = "Staging: it sleeps at night."
LINE = f"- [Staging sleeps](staging-sleeps.md) — {TEXT}\n"


@pytest.fixture
def desk(world, db):
    return Desk(db, world.repo(SHOP))


def propose(desk, name="add1", text=TEXT, title="Staging sleeps"):
    addition = Addition(id=name, project_id=desk.project.id, title=title, text=text, reason="You said so.")
    additions.propose(desk.db, addition)
    return next(proposal for proposal in desk.queue() if proposal.id == name)


def test_an_addition_becomes_a_proper_note_with_an_index_line(desk):
    memory, proposal = desk.repo.claude_dir / "memory", propose(desk)
    assert results(desk.approve(proposal)) == {"loaded": "PASS", "neighbours": "PASS"}
    note = (memory / "staging-sleeps.md").read_text()
    header = front_matter.parse(note)
    assert header.fields == {"name": "staging-sleeps", "description": TEXT, "metadata": {"type": "project"}}
    assert note[header.end :] == f"\n{TEXT}\n"
    assert (memory / "MEMORY.md").read_text() == LINE
    assert desk.queue(everything=True) == []
    desk.undo(proposal)
    assert contents(memory) == {}
    assert desk.queue() == [proposal]


def test_additions_overwrite_nothing_and_undo_in_any_order(desk):
    memory = desk.repo.remember({"MEMORY.md": "- [Mine](staging-sleeps.md)", "staging-sleeps.md": "Mine.\n"})
    before, both = contents(memory), [propose(desk, name, f"Fact {name}.") for name in ("add1", "add2")]
    for proposal in both:
        desk.approve(proposal)
    assert len(contents(memory)) == 4
    assert len((memory / "MEMORY.md").read_text().splitlines()) == 3
    for proposal in both:
        desk.undo(proposal)
    assert contents(memory) == before


def test_a_new_index_leaves_out_no_note_that_the_agent_would_have_listed(desk):
    tax = "---\ndescription: VAT rules\n---\nAsk first.\n"
    memory = desk.repo.remember({"money.md": "Whole cents.\n", "old/tax.md": tax, ".hidden/a.md": "A.\n"})
    desk.approve(propose(desk))
    listed = "- [money](money.md)\n- [tax](old/tax.md) — VAT rules\n"
    assert (memory / "MEMORY.md").read_text() == listed + LINE


def test_an_addition_can_go_to_agents_md_and_imports_nothing(desk):
    desk.repo.write({"AGENTS.md": "Be kind.\r\n"})
    desk.approve(propose(desk, text="Read @src/prices.py\nfirst."), to="agents")
    assert desk.read("AGENTS.md") == "Be kind.\r\n\r\n- Read `@src/prices.py` first.\r\n"
    assert imports_of(desk.repo.root / "AGENTS.md", desk.read("AGENTS.md")) == []


def test_nothing_is_added_past_a_load_cap(desk):
    memory = desk.repo.remember({"MEMORY.md": "".join(f"- Fact {number}\n" for number in range(200))})
    desk.repo.write({"AGENTS.md": "word " * 6553 + "\n"})
    before, proposal = contents(memory), propose(desk)
    with pytest.raises(UserError, match=r"MEMORY\.md is full \(201 of 200 lines\)"):
        desk.approve(proposal)
    with pytest.raises(UserError, match=r"AGENTS\.md is full"):
        desk.approve(proposal, to="agents")
    assert contents(memory) == before


def test_an_added_note_that_was_edited_since_is_not_undone(desk):
    proposal, note = propose(desk), desk.repo.claude_dir / "memory" / "staging-sleeps.md"
    desk.approve(proposal)
    note.write_text(note.read_text().replace("night", "noon"))
    with pytest.raises(UserError, match="nothing was written"):
        desk.undo(proposal)
    assert "noon" in note.read_text()


def test_an_unlisted_note_gets_its_index_line_or_stays_quiet(desk):
    header = "---\nname: {0}\ndescription: About {0}\nmetadata:\n  type: project\n---\n\n"
    notes = {"a.md": header.format("a") + "Whole cents.\n", "b.md": header.format("b") + "Be kind.\n"}
    memory = desk.repo.remember({"MEMORY.md": "# Index\n", **notes})
    desk.audit()
    listed, refused = desk.queue()
    desk.approve(listed)
    actions.reject(desk.db, [refused])
    assert f"]({listed.file[-4:]})" in (memory / "MEMORY.md").read_text()
    assert open_alerts(desk.db, desk.project.id, config.load()) == []
