"""Review, driven in this process: the same calls that the command, the terminal and the page make."""

from observerd.auditing.project import audit_project
from observerd.base import config
from observerd.review import actions, queue
from signals.git.locate import project_of
from store import alerts, claims
from store.records import Signal, alert_on
from tests.support.shop import CODE

GONE = {"scripts/deploy.sh": "#!/bin/sh\necho deploy\n", "scripts/seed.py": "print('seed the database')\n"}


class Desk:
    def __init__(self, db, repo):
        self.db, self.repo, self.project = db, repo, project_of(repo.root)
        self.audit()

    def audit(self):
        audit_project(self.db, self.project, config.load())

    def queue(self, everything=False):
        return queue.proposals(self.db, config.load(), everything=everything)

    def about(self, subject, name=""):
        [proposal] = [
            p for p in self.queue(True) if p.alert and p.alert.subject == subject and p.file.endswith(name)
        ]
        return proposal

    def claims(self):
        return claims.live(self.db, self.project.id)

    def doubt(self, words, subject=None, fix=None):
        """Raise a model's alert on the first claim that holds these words."""
        claim = next(claim for claim in self.claims() if words in claim.text and claim.kind != "description")
        signal = Signal(
            rule="decayed",
            level="stale",
            strength=1,
            subject=subject or words,
            message="It is false.",
            fix=fix,
            action="correct" if fix else "supersede",
        )
        alert = alert_on(claim, signal, project_id=self.project.id, origin="diagnose", score=1)
        alerts.replace(self.db, self.project.id, "diagnose", [alert], about=[])
        return queue.from_alert(self.db, alert)

    def approve(self, *proposals, **options):
        """By id, as a user does who has an old listing in front of them."""
        found = queue.find(self.db, config.load(), [proposal.id for proposal in proposals])
        return actions.approve_one(self.db, config.load(), found, **options)

    def remove(self, proposal):
        [found] = queue.find(self.db, config.load(), [proposal.id])
        return actions.approve_one(self.db, config.load(), [queue.with_fix(found, "")])

    def undo(self, proposal):
        return actions.undo(self.db, config.load(), proposal.id)

    def read(self, name="CLAUDE.md"):
        return (self.repo.root / name).read_bytes().decode()


def rotten(world, files=None, memory=None):
    """A shop whose notes were true until the cart moved and both scripts went."""
    repo = world.repo({**CODE, **GONE, **(files or {})})
    if memory:
        repo.remember(memory)
    repo.rename("src/cart.py", "src/basket.py")
    repo.commit(dict.fromkeys(GONE), "Drop the scripts")
    return repo


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def results(receipt):
    return {check.question: check.result for check in receipt.checks}
