"""Measure how often the alerts on whole public repositories are right."""
