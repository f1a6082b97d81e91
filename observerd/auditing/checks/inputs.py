"""What a check can depend on. Each function gives a text that changes when its input does.

The text is empty if the project has no such input.
"""

import os
import re
import time

from observerd.auditing.checks.check import Audit
from store import assessments, decisions, moves, turns, verdicts
from store.ids import digest


def note_texts(audit: Audit) -> str:
    return digest(*(file + note.digest for file, note in sorted(audit.survey.notes.items())))


def user_level_paths(audit: Audit) -> str:
    """Which of the paths that user-level notes seem to name are there."""
    texts = (note.data for note in audit.survey.notes.values() if note.scope == "global")
    named = [path.rstrip(b".") for text in texts for path in re.findall(rb"~?/[^\s\0`'\"()<>,;:]*", text)]
    return "".join(str(int(os.path.exists(os.path.expanduser(path)))) for path in named)


def assessed_claims(audit: Audit) -> str:
    """Changes when the rules have met a new claim, finding or commit."""
    return str(assessments.revision(audit.db, audit.project.id))


def transcript_turns(audit: Audit) -> str:
    return str(turns.count(audit.db) or "")


def review_decisions(audit: Audit) -> str:
    counts = decisions.reversal_stats(audit.db)
    return repr(counts) if any(counts) else ""


def model_verdicts(audit: Audit) -> str:
    return "some" if verdicts.exist(audit.db, audit.project.id) else ""


def earlier_places(audit: Audit) -> str:
    return str(len(moves.trail(audit.db, audit.project.id).moves) or "")


def rule_settings(audit: Audit) -> str:
    return repr(audit.config.rules)


def today(audit: Audit) -> str:
    return time.strftime("%F")
