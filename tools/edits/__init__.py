"""Measures the edits that review offers for alerts that are known to be right."""
