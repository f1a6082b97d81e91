"""Keeps earlier verdicts true to the code, at no cost."""

from observerd.auditing.project import Audited
from observerd.base.config import Config
from store import verdicts
from store.db import Store


def recheck_verdicts(db: Store, config: Config, audited: Audited) -> None:
    """Re-running a verdict's probes calls no model, so it is done whether or not one is selected."""
    if audited.changed and verdicts.exist(db, audited.project.id):
        from adjudicator import sweep

        sweep.plan(db, audited.claim_sets, config.model)
