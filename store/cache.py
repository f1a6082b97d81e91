"""Results that can be worked out again, by content key."""

import json
from collections.abc import Iterable, Mapping

from store.db import Store, transaction

MAX_ROWS = 200_000


class Cache:
    """Bytes by namespace and key. Put a version in the namespace, and change it with the meaning."""

    def __init__(self, db: Store) -> None:
        self._db = db

    def get_many(self, namespace: str, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT key, value FROM cache WHERE namespace = ? AND key IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, (namespace, json.dumps(list(keys)))))

    def get(self, namespace: str, key: str) -> bytes | None:
        query = "SELECT value FROM cache WHERE namespace = ? AND key = ?"
        row = self._db.execute(query, (namespace, key)).fetchone()
        return row[0] if row else None

    def put_many(self, namespace: str, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        with transaction(self._db):
            rows = [(namespace, key, value) for key, value in values.items()]
            self._db.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", rows)
            self._db.execute(
                "DELETE FROM cache WHERE rowid <= (SELECT max(rowid) FROM cache) - ?", (MAX_ROWS,)
            )

    def put(self, namespace: str, key: str, value: bytes) -> None:
        self.put_many(namespace, {key: value})


class ReadOnlyCache(Cache):
    def put_many(self, namespace: str, values: Mapping[str, bytes]) -> None:
        """Keep nothing."""
