"""Redacts what earlier formats stored."""

STATEMENTS: list[str] = []
