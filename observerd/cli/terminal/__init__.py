"""The interactive review in a terminal."""
