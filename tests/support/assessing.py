"""Assesses a real repository's notes in this process, which is much quicker than running the command."""

from msgspec import structs

from signals.assess import assess
from signals.claim_set import ClaimSet
from signals.edits.step import with_edits
from signals.git.locate import project_of
from signals.git.snapshot import head
from signals.notes.discover import notes_beside, notes_in_checkout
from signals.notes.note import read_note
from signals.notes.split import split_claims
from store.cache import Cache


def claim_set_of(root, db):
    project = project_of(root)
    notes = {
        str(source.path): read_note(source) for source in notes_in_checkout(root) + notes_beside(project)
    }
    claims = [
        structs.replace(claim, id=f"{file}:{claim.key}")
        for file, note in notes.items()
        for claim in split_claims(note.text, file)
    ]
    repo = head(root) if project.common_dir else None
    return ClaimSet(project=project, repo=repo, claims=claims, notes=notes, cache=Cache(db))


def assessed(root, db):
    """The assessment of each claim, by its text."""
    claim_set = claim_set_of(root, db)
    results = with_edits(claim_set, claim_set.claims, assess(claim_set, claim_set.claims))
    assert not [why for result in results.values() for why in result.unknown if "failed on this" in why]
    return {claim.text: results[claim.id] for claim in claim_set.claims}


def alarms(root, db):
    """The signals that have a level, in reading order."""
    return [signal for result in assessed(root, db).values() for signal in result.signals if signal.level]


def hints(root, db):
    """The rule and subject of each signal that only raises the score."""
    signals = (signal for result in assessed(root, db).values() for signal in result.signals)
    return [(signal.rule, signal.subject) for signal in signals if signal.strength and not signal.level]


def verdicts(root, db):
    return [(signal.rule, signal.level, signal.subject) for signal in alarms(root, db)]


def note(*items):
    return "".join(f"- {item}\n" for item in items)
