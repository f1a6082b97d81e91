"""Chooses the edit for a false claim, and checks any edit, whoever wrote it. Nothing here writes a note."""
