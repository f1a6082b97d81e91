"""Compares a `diagnose` run with a label file."""
