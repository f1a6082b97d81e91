"""Replay a repository's last commits after a first audit, and count the model calls that each one costs."""
