"""Triggers that make a table append-only."""


def append_only(table: str, *unique: tuple[str, ...]) -> list[str]:
    """Refuse UPDATE, DELETE and REPLACE on `table`; `unique` lists its keys other than the rowid.

    REPLACE removes rows without firing delete triggers, so any insert onto an existing key is refused,
    even with OR IGNORE. Insert with `SELECT ... WHERE NOT EXISTS`.
    """
    refuse = f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
    clashes = " OR ".join(
        f"EXISTS (SELECT 1 FROM {table} WHERE {' AND '.join(f'{column} = NEW.{column}' for column in key)})"
        for key in (("rowid",), *unique)
    )
    return [
        f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} {refuse}",
        f"CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} {refuse}",
        f"CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} WHEN {clashes} {refuse}",
    ]
