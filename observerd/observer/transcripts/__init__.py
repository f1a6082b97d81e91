"""Reads the transcripts of coding agents as turns."""
