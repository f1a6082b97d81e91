"""Finds notes, reads them and splits them into claims."""
