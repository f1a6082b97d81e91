"""Review decisions."""

STATEMENTS: list[str] = []
