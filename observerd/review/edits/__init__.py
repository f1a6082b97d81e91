"""Turns a proposal into changed text, and a decision back into the text before it."""
