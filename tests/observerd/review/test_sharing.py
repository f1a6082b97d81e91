import random
import re

import pytest
from markdown_it import MarkdownIt

from observerd.base import config
from observerd.review import actions, sharing
from tests.support.markdown import random_note
from tests.support.reviewing import Desk, rotten

pytestmark = pytest.mark.usefixtures("in_process")

DEPLOY, SEED = "scripts/deploy.sh", "scripts/seed.py"
NOTES = {
    "item": f"- Deploy with `{DEPLOY}`.  \r\n- Seed with `{SEED}`.",
    "sentence": f"Deploy with `{DEPLOY}`. Seed with\n`{SEED}`. Be kind.\n",
    "row": f"| File | Does |\n|---|---|\n| `{DEPLOY}` | deploys |\n| `{SEED}` | seeds |\n",
    "heading": f"## About `{DEPLOY}`\n\n- Seed with `{SEED}`.\n",
    "fence": f"Run:\n```sh\npython {SEED}\n./{DEPLOY}\n```\n",
    "nested": f"- Run:\n  ```sh\n  python {SEED}\n  ./{DEPLOY}\n  ```\n- Be kind.\n",
    "opens an item": f"1. Be kind.\n2. ```sh\n   python {SEED}\n   ./{DEPLOY}\n   ```\n",
    "quoted": f"> ```sh\n> python {SEED}\n> ./{DEPLOY}\n> ```\n",
    "tree": "```\nsrc/\n└── prices.py\nscripts/\n├── seed.py\n└── deploy.sh\n```\n",
}


def rendered(text):
    html = MarkdownIt("commonmark").enable("table").render(text)
    return "".join(re.sub(r"<!--.*?-->", "", html).split())


def about(desk, name):
    return [one for one in desk.queue(everything=True) if name in one.alert.subject]


def colleagues_subjects(world, desk):
    """What somebody with the same notes, and none of our decisions, is told."""
    alerts = desk.repo.json("audit", "--fail-on", "never", env={"OBSERVERD_HOME": str(world.root / "other")})
    return " ".join(alert["subject"] for alert in alerts["alerts"])


@pytest.mark.parametrize("note", NOTES.values(), ids=NOTES)
def test_the_comment_silences_one_alert_for_everybody_and_undo_is_exact(world, db, note):
    desk = Desk(db, rotten(world, {"CLAUDE.md": note, "scripts/keep.py": ""}))
    [proposal] = about(desk, "deploy.sh")
    assert "Rejected for everybody" in desk.repo.run("review", "reject", proposal.id, "--shared").stdout
    assert f"<!-- observerd: ignore {proposal.alert.rule} " in desk.read()
    assert rendered(desk.read()) == rendered(note)
    told = colleagues_subjects(world, desk)
    assert ("deploy.sh" in told, "seed.py" in told) == (False, True)

    desk.repo.run("review", "undo", proposal.id)
    assert desk.read() == note
    assert about(desk, "deploy.sh")


def test_a_comment_that_would_silence_another_claim_needs_both_ids(world, db):
    note = f"```sh\n./{DEPLOY} staging\n./{DEPLOY} live\n```\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    first, second = about(desk, "deploy.sh")
    refused = desk.repo.run("review", "reject", first.id, "--shared", code=2)
    assert f"would also silence {second.id}" in refused.stderr
    assert (desk.read(), len(about(desk, "deploy.sh"))) == (note, 2)
    desk.repo.run("review", "reject", first.id, second.id, "--shared")
    assert desk.read().count("<!--") == 1


@pytest.mark.parametrize(
    "note",
    [
        f"---\ndescription: Deploy with `{DEPLOY}`\n---\nBe kind.\n",
        f"```markdown\n- Deploy with `{DEPLOY}`.\n```\n",
    ],
)
def test_where_no_comment_fits_nothing_is_decided_and_the_remedy_is_named(world, db, note):
    desk = Desk(db, rotten(world, {"CLAUDE.md": note}))
    [proposal] = about(desk, "deploy.sh")
    refused = desk.repo.run("review", "reject", proposal.id, "--shared", code=2)
    assert f"`observerd review reject {proposal.id}` silences it for you" in refused.stderr
    assert (desk.read(), about(desk, "deploy.sh")) == (note, [proposal])


def test_a_rejection_is_undone_although_its_comment_has_gone(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTES["sentence"]}))
    [proposal] = about(desk, "deploy.sh")
    desk.repo.run("review", "reject", proposal.id, "--shared")
    desk.repo.git("checkout", "CLAUDE.md")
    assert "no longer where it was written" in desk.repo.run("review", "undo", proposal.id).stdout
    assert about(desk, "deploy.sh")


@pytest.mark.parametrize("seed", range(6))
def test_comments_leave_any_note_whole_and_are_undone_in_any_order(world, db, seed):
    rng = random.Random(seed)
    note = random_note(rng)
    desk = Desk(db, world.repo({"CLAUDE.md": note}))
    made = []
    for claim in rng.sample(desk.claims(), len(desk.claims()))[:4]:
        proposal = desk.doubt(claim.text)
        if sharing.can_share(proposal):
            made.append(actions.reject_shared(db, config.load(), [proposal]).decision)
            assert rendered(desk.read()) == rendered(note)
    assert made
    for decision in rng.sample(made, len(made)):
        actions.undo(db, config.load(), decision.id)
    assert desk.read() == note


def test_undo_takes_the_comment_out_of_a_note_that_was_edited_since(world, db):
    desk = Desk(db, rotten(world, {"CLAUDE.md": NOTES["sentence"] + NOTES["fence"]}))
    ids = [one.id for one in about(desk, "deploy.sh")]
    desk.repo.run("review", "reject", *ids, "--shared")
    desk.repo.write({"CLAUDE.md": "# Shop\n\n" + desk.read().replace("kind", "brief")})
    desk.repo.run("review", "undo", ids[0])
    assert desk.read() == "# Shop\n\n" + NOTES["sentence"].replace("kind", "brief") + NOTES["fence"]
