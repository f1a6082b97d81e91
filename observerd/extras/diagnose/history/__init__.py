"""Builds the chain of one fact from a project's transcripts and notes."""
