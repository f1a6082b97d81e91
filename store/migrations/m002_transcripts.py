"""Transcripts, turns and findings."""

STATEMENTS: list[str] = []
