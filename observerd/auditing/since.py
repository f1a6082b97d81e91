"""Narrows a report to the rot that the commits after some point caused."""

import os
from pathlib import Path

from observerd.auditing.report import Report
from signals.git.branches import merge_base
from signals.git.command import git, text
from signals.git.snapshot import Snapshot, head, resolve
from signals.notes.discover import is_note
from signals.secrets import redact
from signals.text.files import decode
from store.errors import UserError
from store.records import Alert


class Change:
    """The commits of a checkout since its history left `ref`."""

    def __init__(self, checkout: Path, ref: str) -> None:
        now, then = head(checkout), resolve(checkout, ref)
        base = merge_base(checkout, then, now.commit) if now and then else None
        if now is None or base is None:
            raise UserError(
                f"--since {ref}: {checkout} has no such commit that shares history with HEAD.",
                hint="Check the name. In CI, fetch the whole history (fetch-depth: 0).",
            )
        self._now: Snapshot = now
        self._base = now.at(base)
        self._commits = set(text(git(checkout, "rev-list", f"{base}..{now.commit}")).split())
        paths = now.changed_since(base)
        if paths is None:
            raise UserError(
                f"--since {ref}: git cannot read the files of that commit in {checkout}.",
                hint="In a partial clone, run `git fetch --refetch --no-filter`. Otherwise run `git fsck`.",
            )
        self._paths = paths
        self._before: str | None = None

    def narrow(self, report: Report) -> None:
        report.alerts = [alert for alert in report.alerts if self._caused(alert, report)]

    def _caused(self, alert: Alert, report: Report) -> bool:
        if alert.broke_in in self._commits:
            return True
        if alert.file and self._relative(alert.file) in self._paths:
            claim = report.claims.get(alert.claim_id or "")
            if claim is None or " ".join(claim.text.split()) not in self._said_before(report):
                return True  # the change wrote the claim
        places = {self._relative(item.path) for item in alert.evidence if item.path != alert.file}
        return alert.broke_in is None and not places.isdisjoint(self._paths)

    def _said_before(self, report: Report) -> str:
        """What the notes that changed used to say. A claim may have moved from one of them to another."""
        if self._before is None:
            named = set(map(self._relative, report.notes))
            texts = self._base.read_many(path for path in self._paths if path in named or is_note(path))
            self._before = " ".join(
                word for data in texts.values() for word in redact(decode(data).text).split()
            )
        return self._before

    def _relative(self, path: str) -> str:
        return os.path.relpath(self._now.root / path, self._now.root)
