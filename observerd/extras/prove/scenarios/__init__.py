"""Scenario files: their shape, how they are read, and the probes that complete them."""
