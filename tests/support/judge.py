"""A scripted judge for the model server, and a quick in-process way to sweep a repository with it."""

import re

from adjudicator import sweep
from observerd.auditing.project import audit_project
from observerd.base import config, models
from signals.git.locate import project_of
from store import alerts, verdicts


def probe(tool, pattern="", path="", **more):
    return {"tool": tool, "pattern": pattern, "path": path, **more}


def numbers(request):
    """The claims of a batch: their first line by number."""
    notes = request.text.partition('<data name="rule signals">')[0].partition('<data name="probe results">')[
        0
    ]
    return {int(number): text for number, text in re.findall(r"\[(\d+)\]([^\n]*)", notes)}


class Judge:
    """Asks for `probes`, then accuses each claim that holds a key of `stale`, and clears the rest.

    A value of `stale` is the accusation's fields. Use it as `model.respond`.
    """

    def __init__(self, *probes, stale=None):
        self.probes, self.stale = list(probes), stale or {}

    def __call__(self, request):
        if '<data name="probe results">' not in request.text:
            return {"probes": self.probes}
        claims = numbers(request)
        accused = {
            number: {"claim": number, "reason": "The code says otherwise.", **fields}
            for number, text in claims.items()
            for words, fields in self.stale.items()
            if words in text
        }
        cleared = {
            "claims": [number for number in claims if number not in accused],
            "probes": list(range(1, len(self.probes) + 1)),
            "reason": "The code agrees.",
        }
        return {"stale": list(accused.values()), "holds": [cleared]}


def citing(quote, number=1, **fields):
    return {"evidence": [{"probe": number, "quote": quote}], **fields}


class Sweeper:
    """One repository's sweeps, through the real SDK and the scripted server."""

    def __init__(self, db, repo):
        self.db, self.repo, self.project = db, repo, project_of(repo.root)

    def model(self, max_calls=None):
        return models.for_run(self.db, config.load(), "anthropic", None, max_calls, yes=True)

    def plan(self):
        claim_sets = audit_project(self.db, self.project, config.load()).claim_sets
        return sweep.plan(self.db, claim_sets, self.model().settings)

    def pending(self):
        """How many claims await a verdict."""
        return sum(len(batch.cases) for batch in self.plan().batches)

    def sweep(self, model=None):
        """Returns the problems met."""
        return sweep.run(self.db, self.plan(), model or self.model())

    @property
    def alerts(self):
        return [alert for alert in alerts.raised(self.db, self.project.id) if alert.origin == "model"]

    @property
    def verdicts(self):
        return list(verdicts.current(self.db, self.project.id).values())
