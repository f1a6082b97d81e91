"""Puts bytes through the transcript readers, the rules and the redaction, and asserts what must hold."""

import io
import os

from observerd.observer.reading.excerpts import MAX_EXCERPT, excerpts_of, weight
from observerd.observer.rules.instructions import instructions_in
from observerd.observer.rules.notice import Watcher
from observerd.observer.transcripts.assemble import Assembler
from observerd.observer.transcripts.records import Context, Load, Span, Step
from observerd.observer.transcripts.source import Source

STATUS = os.stat(__file__)


def check_transcript(data):
    for agent in ("claude", "codex", "gemini"):
        watcher, stop = Watcher(()), 0
        for event in Assembler(agent, Context()).events(Source(io.BytesIO(data), STATUS, plain=True)):
            if isinstance(event, Step):
                watcher.see(event)
                assert all(
                    weight(excerpt.text) <= MAX_EXCERPT
                    for excerpt in excerpts_of(None, 0, event, "", "/shop")
                )
            elif isinstance(event, Load):
                watcher.load(event)
            elif isinstance(event, Span):
                assert stop == event.start <= event.stop <= len(data)
                stop = event.stop
                for step in watcher.finish().messages:
                    assert all(i.quote in step.text for i in instructions_in(step.text, headless=False))
