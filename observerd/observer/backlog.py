"""How many turns no model has read, and what reading them would cost."""

import math

from msgspec import Struct
from msgspec.structs import replace

from adjudicator import estimate
from observerd.base.config import Config
from observerd.base.own_backends import suggested_backend
from signals.loading.records import CHARACTERS_PER_TOKEN
from store import projects, turns
from store.db import Store

# In characters, fitted to public conversations: the store knows a turn's count of steps, and not its text.
_PER_TURN, _PER_STEP = 560, 20
_TURNS_PER_CALL = 13_300
_READS_PER_COMPARISON = 8  # their new findings fill one call that looks for repeats
_REST_OF_CALL = 10_800  # the instructions, known findings and notes
_REPLY = 1_800


class Unread(Struct, frozen=True):
    turns: int
    calls: int
    input_tokens: int
    usd: float
    backend: str  # whose price that is: the configured one, or else the one to suggest


def unread(db: Store, config: Config) -> Unread:
    count = calls = size = 0
    for project in (*projects.known(db), *projects.known(db, missing=True)):
        if config.projects.covers(project.root):
            waiting, steps = turns.unread_size(db, project.id)
            shown = waiting * _PER_TURN + steps * _PER_STEP
            count += waiting
            reading = math.ceil(shown / _TURNS_PER_CALL)
            calls += reading + math.ceil(reading / _READS_PER_COMPARISON)
            size += shown
    sent = round((size + calls * _REST_OF_CALL) / CHARACTERS_PER_TOKEN)
    model = config.model
    if model.backend == "none":
        model = replace(model, backend=suggested_backend(model))
    if not count:  # a price loads the back end, which is slow
        return Unread(0, 0, 0, 0.0, model.backend)
    price = estimate.price_of(model)
    usd = (sent * price.input + calls * _REPLY / CHARACTERS_PER_TOKEN * price.output) / 1e6
    return Unread(count, calls, sent, round(usd, 4), model.backend)
