"""Scores the observer's findings against the labelled lessons of public conversations."""
