"""Groups waiting claims into batches, in an order that starves none of them."""

import itertools
import math
import time
from collections.abc import Collection, Iterator, Sequence

from adjudicator import estimate
from adjudicator.judge import batch as sizes
from adjudicator.judge import brief
from adjudicator.judge.batch import Batch, Case
from adjudicator.probes.prober import Prober
from adjudicator.settings import ModelSettings
from signals.loading.records import CHARACTERS_PER_TOKEN
from store.ids import digest

MAX_CLAIMS = 240
MAX_TRIES = 2
MAX_UNCHECKED = 2  # times that the model may have no room for a claim; then it is unverifiable
MAX_LOST_CALLS = 3  # so many make one failed try, or a question that always times out would be paid for daily
PARKED_SECONDS = 86_400


def setup_of(settings: ModelSettings) -> str:
    """Names what a user can change to mend a failure."""
    limits = settings.max_input_tokens, settings.max_output_tokens, float(settings.timeout_seconds)
    return digest(estimate.label_of(settings), settings.base_url, settings.effort, str(limits))


def is_parked(case: Case, prober: Prober, setup: str) -> bool:
    """A claim that keeps failing waits for another model or other limits, or for a day and a new commit."""
    state = case.state
    rested = state.failed_at != prober.repo.commit and abs(time.time() - state.tried) > PARKED_SECONDS
    return state.failures >= MAX_TRIES and state.failed_with == setup and not rested


def room(settings: ModelSettings) -> int:
    """Characters that the claims of one batch may take up."""
    fixed = sizes.INSTRUCTIONS + sizes.FRAMING + sizes.BASE_EVIDENCE + sizes.BASE_OUTLINE + sizes.BASE_LOOKUP
    return int(settings.max_input_tokens * CHARACTERS_PER_TOKEN) - fixed


def weight(case: Case) -> int:
    """The most characters that one claim adds to a batch."""
    shown = len(case.claim.text) + len(case.dispute) + brief.MARGIN + len(case.leads) * brief.MAX_SIGNAL
    return shown + case.evidence + sizes.OUTLINE_PER_CLAIM + sizes.LOOKUP_PER_CLAIM


def batches(
    cases: Sequence[Case], prober: Prober, settings: ModelSettings, *, optional: bool
) -> Iterator[Batch]:
    """As few batches as hold the claims, of even size. After a failure they are half as large."""
    for failed, unchecked in itertools.product((False, True), repeat=2):
        group = [c for c in cases if (bool(c.state.failures), bool(c.state.unchecked)) == (failed, unchecked)]
        if not group:
            continue
        most = min(MAX_CLAIMS, settings.max_output_tokens // sizes.OUTPUT_PER_CLAIM)
        if failed:
            most = max(1, most // 2)
        even = math.ceil(len(group) / math.ceil(len(group) / most))
        chosen: list[Case] = []
        spare = room(settings)
        for case in group:
            if chosen and (len(chosen) == even or weight(case) > spare):
                yield Batch(prober, tuple(chosen), spare, optional)
                chosen, spare = [], room(settings)
            chosen.append(case)
            spare -= weight(case)
        yield Batch(prober, tuple(chosen), spare, optional)


def in_turn(waiting: Sequence[Batch], always_loaded: Collection[str]) -> list[Batch]:
    """The longest waiting and the most suspect, by turns, within each rank."""
    oldest = sorted(waiting, key=lambda batch: min(case.state.waiting_since for case in batch.cases))
    most_suspect = sorted(waiting, key=lambda batch: -max(case.assessment.score for case in batch.cases))
    by_turns = {id(batch): batch for batch in itertools.chain(*zip(oldest, most_suspect, strict=True))}
    return sorted(by_turns.values(), key=lambda batch: _rank(batch, always_loaded))


def _rank(batch: Batch, always_loaded: Collection[str]) -> int:
    if batch.optional:
        return 3
    untried = [case for case in batch.cases if not (case.state.failures or case.state.lost_calls)]
    if any(case.dispute for case in untried):
        return 0
    if any(case.claim.file in always_loaded and not case.last for case in untried):
        return 1
    return 2
