"""Which claims a model sees first, which can wait, and which it need not see."""

import os
import re
from collections.abc import Collection

from adjudicator.judge.batch import Case
from adjudicator.probes.prober import Prober
from signals.loading.trace import AGENTS, trace
from signals.notes.locations import ON_REQUEST, kind_of
from store.records import Assessment, Claim

_LEAD_IN = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\* ?:)|[^:]{1,20}:")
_SPECIFIC = re.compile(r"[`\d/(✅✓]|: *\w")


def always_loaded(prober: Prober) -> set[str]:
    """The notes that some agent is sent at the start of every session in this checkout."""
    traces = (trace(prober.repo.root, agent, nearby=False) for agent in AGENTS)
    real = {os.path.realpath(loaded.file) for each in traces for loaded in each.loaded}
    return {file for file in prober.claim_set.notes if os.path.realpath(file) in real}


def can_wait(case: Case, prober: Prober, wanted: Collection[str]) -> bool:
    """Whether an audit is whole without this claim. `wanted` are notes that never wait."""
    if case.state.unchecked:
        return True
    if case.dispute:
        return False
    file = case.claim.file or ""
    kind = kind_of(file.removeprefix(f"{prober.repo.root}/"))  # also of a skill that was once named
    return file not in wanted and (kind in ON_REQUEST or _is_on_request(file, prober))


def is_for_a_model(claim: Claim, assessment: Assessment, prober: Prober) -> bool:
    """Skills and the like can outweigh the other notes many times, so no sweep takes them unasked."""
    if claim.kind in ("pattern", "conflict"):
        return False
    if not _is_on_request(claim.file or "", prober):
        return True
    return any(signal.level for signal in assessment.signals)


def _is_on_request(file: str, prober: Prober) -> bool:
    note = prober.claim_set.notes.get(file)
    return note is not None and note.is_on_request


def is_bare_title(case: Case) -> bool:
    """A heading or a lead-in that names nothing and gives no status. It is shown, but gets no verdict."""
    claim, accused = case.claim, case.last is not None and case.last.accuses
    if accused or case.dispute or case.is_hinted:
        return False
    text = re.sub(r"^\W*\d+[.)]", "", claim.text)
    if not any(map(str.isalnum, text)) or text == os.path.basename(claim.file or ""):
        return True
    is_title = _LEAD_IN.fullmatch(text) or (claim.kind == "heading" and not case.assessment.anchors)
    return bool(is_title) and not _SPECIFIC.search(text)
