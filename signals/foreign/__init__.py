"""Reads the memory stores of other tools, and never writes them."""
