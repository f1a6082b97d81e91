"""Finds the other claims about a subject, without comparing all pairs."""

from collections import defaultdict
from functools import cached_property

from signals.anchors import cues
from signals.anchors.extract import Reading, read_claim
from signals.claim_set import ClaimSet
from signals.facts.reads import Reads
from signals.watches import note_key, subject_key, subjects
from store.records import Claim

_MAX_CLAIMS = 40  # about one subject
_INDEX_AFTER = 25  # subjects; the few that one commit raises are quicker to search for


class Neighbours:
    """Every claim that an agent reads together."""

    def __init__(self, claim_set: ClaimSet) -> None:
        self.claim_set = claim_set
        self.reads = Reads()
        self._removals: dict[str, bool] = {}
        self._claims = (*claim_set.claims, *claim_set.neighbours)
        self._searched: dict[str, list[Claim]] = {}
        self._readings: dict[tuple[str | None, str, str], Reading] = {}

    def reading(self, claim: Claim) -> Reading:
        key = claim.file, claim.key, claim.id
        if key not in self._readings:
            self._readings[key] = read_claim(claim)
        return self._readings[key]

    def tells_of_removal(self, claim: Claim) -> bool:
        """A quick test, which spares reading most claims."""
        if claim.text not in self._removals:
            self._removals[claim.text] = bool(cues.DENIES_LAST.search(claim.text[:1000]))
        return self._removals[claim.text]

    def of_note(self, file: str) -> list[Claim]:
        self.reads.add(note_key(file))
        return self._by_file.get(file, [])

    def description_of(self, file: str) -> list[Claim]:
        self.reads.add(subject_key(file))
        return [claim for claim in self._by_file.get(file, [])[:1] if claim.kind == "description"]

    def line_of(self, claim: Claim) -> int:
        self.reads.add(note_key(claim.file or ""))
        return claim.line_start

    def naming(self, subject: str) -> list[Claim]:
        self.reads.add(subject_key(subject))
        if len(self._searched) >= _INDEX_AFTER:
            return self._by_subject.get(subject, [])[:_MAX_CLAIMS]
        if subject not in self._searched:
            self._searched[subject] = [
                c for c in self._together if subject in c.text and subject in subjects(c.text)
            ]
        return self._searched[subject][:_MAX_CLAIMS]

    @cached_property
    def _together(self) -> list[Claim]:
        """A skill or a document is read for one task, and may differ from the rest for that reason."""
        apart = {file for file, note in self.claim_set.notes.items() if note.is_on_request}
        return [claim for claim in self._claims if claim.file not in apart]

    @cached_property
    def _by_file(self) -> dict[str | None, list[Claim]]:
        found = defaultdict(list)
        for claim in self._claims:
            found[claim.file].append(claim)
        return found

    @cached_property
    def _by_subject(self) -> dict[str, list[Claim]]:
        found = defaultdict(list)
        for claim in self._together:
            for subject in subjects(claim.text):
                found[subject].append(claim)
        return found
