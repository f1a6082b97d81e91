"""The only place that assigns a level: by what a signal rests on, and by the text that it stands in."""

from enum import Enum

from msgspec.structs import replace

from signals.notes.locations import ON_REQUEST, Kind
from signals.text.english import word_set
from store.records import Level, Proof, Signal


class Setting(Enum):
    """The kind of text around an anchor. These are the columns of the table."""

    INVENTORY = 0  # an entry of a list, table or tree whose other entries were real when it was written
    ENTRY = 1  # any other entry, in a note that is well grounded
    PLAIN = 2
    HEDGED = 3  # worded as a condition or the past; or an example whose new name is known
    TENTATIVE = 4  # a step of a plan, an example from this code, a name in a story, or one known to be gone
    UNGROUNDED = 5  # few of the anchors around it resolved when it was written; or any other example
    RECORD = 6  # a log, a plan or the record of one piece of work
    DENIED = 7  # the words right beside it say that it is absent


# A hint raises no alert, and moves the claim up the adjudicator's queue. "-" does neither.
_TABLE = """
                 inventory  entry    plain    hedged   tentative  ungrounded  record  denied
broke            stale      stale    stale    stale    suspect    hint        hint    -
contradicted     stale      stale    stale    hint     hint       hint        hint    -
predates         stale      stale    suspect  hint     hint       hint        -       -
never            stale      suspect  suspect  -        -          -           -       -
never-by-name    stale      hint     hint     -        -          -           -       -
probably-broke   suspect    suspect  suspect  hint     hint       hint        -       -
probably-never   suspect    hint     hint     -        -          -           -       -
probably-done    suspect    suspect  suspect  suspect  suspect    hint        hint    suspect
conflict         suspect    suspect  suspect  suspect  suspect    hint        hint    suspect
outgrown         suspect    suspect  suspect  hint     hint       hint        -       -
misplaced        stale      stale    stale    suspect  hint       hint        hint    -
unloaded         stale
likely-unloaded  suspect
malformed        stale
unseen           hint
changed          hint
fulfilled        stale
returned         suspect
undone           suspect
not-on-disk      suspect
misled           suspect
misled-confirmed stale
written-back     stale
surviving-copy   suspect
verdict          stale
doubted-verdict  suspect
untidy           hygiene
"""
_ROWS = {proof: cells for proof, *cells in map(str.split, _TABLE.strip().split("\n")[1:])}
_LEVELS: dict[str, Level] = {"stale": "stale", "suspect": "suspect", "hygiene": "hygiene"}

_IN_ANY_FILE = ("unloaded", "likely-unloaded", "malformed")

# The proofs which say that the thing is not there, or not so, whatever level that earns.
REFUTING = word_set("broke contradicted predates never never-by-name probably-broke probably-never unseen")


def depends_on_setting(proof: Proof) -> bool:
    return len(_ROWS[proof]) > 1


def judged(signal: Signal, setting: Setting = Setting.PLAIN) -> Signal:
    """The signal with its level. A row of one cell holds in every setting."""
    cells = _ROWS[signal.proof]
    cell = cells[setting.value] if depends_on_setting(signal.proof) else cells[0]
    return replace(signal, level=_LEVELS.get(cell), strength=0 if cell == "-" else signal.strength)


def in_file(signal: Signal, setting: Setting, kind: Kind, is_followed: bool) -> Signal:
    """The judged signal, held to the highest level that it can have in this kind of file.

    `is_followed`: the agent will run or open the very thing.
    """
    if signal.level is None or signal.proof in _IN_ANY_FILE:
        return signal
    # Kiro's steering files also lay out what is yet to be built.
    if kind == "steering" and signal.broke_in is None:
        return replace(signal, level=disputed(signal.level))
    if kind not in ON_REQUEST:
        return signal
    # What is read on request is often borrowed, full of examples, or a record of finished work.
    is_broken = signal.proof == "broke" and signal.broke_in is not None
    is_stated = setting in (Setting.INVENTORY, Setting.ENTRY, Setting.PLAIN)
    if not is_stated or not (is_broken or signal.proof == "misplaced"):
        return replace(signal, level=None)
    return signal if is_broken and is_followed else replace(signal, level=disputed(signal.level))


def disputed(level: Level) -> Level:
    """Another checkout, a model's measurement or the user's settings speak for the claim."""
    return "suspect" if level == "stale" else level
