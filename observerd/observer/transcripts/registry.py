"""The agents whose transcripts are read. A new one takes a module with a `FORMAT`, and an entry here."""

from observerd.observer.transcripts import claude, codex, gemini
from observerd.observer.transcripts.reader import Format
from store.records import Agent

FORMATS: dict[Agent, Format] = {"claude": claude.FORMAT, "codex": codex.FORMAT, "gemini": gemini.FORMAT}
