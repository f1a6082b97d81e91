"""Fuzzes the transcript readers, the rules behind them and the redaction. It needs atheris:

python -m tests.fuzz.transcripts -max_total_time=60 -timeout=5
"""

import io
import os
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import atheris

with atheris.instrument_imports(include=["observerd", "signals"]):
    from observerd.observer.reading.pieces import MAX_PIECE, pieces_of, weight
    from observerd.observer.rules.instructions import instructions_in
    from observerd.observer.rules.notice import Watcher
    from observerd.transcripts.assemble import Assembler
    from observerd.transcripts.records import Context, Load, Span, Step
    from observerd.transcripts.source import Source

from tests.support.transcripts import Claude, Codex, Gemini

STATUS = os.stat(__file__)


def read(data):
    for agent in ("claude", "codex", "gemini"):
        watcher, stop = Watcher(()), 0
        for event in Assembler(agent, Context()).events(Source(io.BytesIO(data), STATUS, plain=True)):
            if isinstance(event, Step):
                watcher.see(event)
                assert all(
                    weight(piece.text) <= MAX_PIECE for piece in pieces_of(None, 0, event, "", "/shop")
                )
            elif isinstance(event, Load):
                watcher.load(event)
            elif isinstance(event, Span):
                assert stop == event.start <= event.stop <= len(data)
                stop = event.stop
                for step in watcher.finish().messages:
                    assert all(i.quote in step.text for i in instructions_in(step.text, headless=False))


def write_seeds(home, corpus):
    world, failing = SimpleNamespace(home=home), ("./test", "./test: No such file or directory", 127)
    chats = [kind(world, "/shop", old=old) for kind in (Claude, Codex) for old in (False, True)]
    for number, chat in enumerate([*chats, Gemini(world, "/shop")]):
        chat.turn("No, never use tabs. We use spaces.", failing, "cd web && TOKEN=x make test | tail")
        chat.path.rename(corpus / str(number))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        write_seeds(Path(scratch), corpus)
        atheris.Setup([*sys.argv, f"-artifact_prefix={tempfile.gettempdir()}/", str(corpus)], read)
        atheris.Fuzz()
