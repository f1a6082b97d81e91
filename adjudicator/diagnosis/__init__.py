"""Asks models at which stage memory failed."""
