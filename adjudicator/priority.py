"""Which claims a model sees first, which can wait, and which it need not see."""

import os
import re
from collections.abc import Collection

from adjudicator.judge.batch import Case
from adjudicator.probes.prober import Prober
from signals.loading.trace import AGENTS, trace

# What an agent reads only when it is called for.
_ON_REQUEST = re.compile(r"(?:^|/)\.[\w-]+/(?:[\w-]+/)?(?:skills?|agents?|commands?|prompts?|workflows)/")
_LABEL = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)")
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
    return file not in wanted and bool(_ON_REQUEST.search(file.removeprefix(f"{prober.repo.root}/")))


def is_bare_title(case: Case) -> bool:
    """A heading or a bold label that names nothing and gives no status. It is shown, but gets no verdict."""
    claim, assessment = case.claim, case.assessment
    if claim.kind != "heading" and not _LABEL.fullmatch(claim.text):
        return False
    accused = case.last is not None and case.last.accuses
    unnumbered = re.sub(r"^\d+[.)] ", "", claim.text)
    return not (
        accused or case.dispute or assessment.signals or assessment.anchors or _SPECIFIC.search(unnumbered)
    )
