"""Verdicts and spending."""

STATEMENTS: list[str] = []
