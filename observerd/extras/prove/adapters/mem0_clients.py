"""The three ways to reach Mem0: its package in this process, its own REST server, and its platform."""

import json
import os
import re
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote, urlencode

import yaml

from observerd.extras.prove.adapters.base import Setup, credential
from signals.text.files import decode, read_bytes
from store.errors import UserError

Record = dict[str, Any]

_OWN_CONFIG = "OBSERVERD_MEM0_CONFIG"
_ENOUGH = 100  # Mem0 returns 20 rows unless told; a run writes far fewer than this
_DIMENSIONS = 256


class Client(Protocol):
    name: str
    version: str = ""
    scratch: bool = False  # the whole store goes away with the run
    queues: bool = False

    def add(self, text: str, user: str, metadata: Record, infer: bool) -> None: ...
    def memories(self, user: str) -> list[Record]: ...
    def search(self, query: str, user: str) -> list[Record]: ...
    def get(self, memory: str) -> Record | None: ...
    def history(self, memory: str) -> list[Record]: ...
    def delete(self, memory: str) -> None: ...
    def delete_all(self, user: str) -> None: ...

    def remove_user(self, user: str) -> None:
        self.delete_all(user)

    def busy(self) -> bool:
        return False


def connect(setup: Setup, *, infer: bool) -> Client:
    # Read when mem0 is imported: no usage reports, and nothing under ~/.mem0.
    os.environ["MEM0_TELEMETRY"] = "False"
    if setup.mode == "oss" and not setup.base_url and (own := os.environ.get(_OWN_CONFIG)):
        return _Package(_read_config(Path(own)))
    os.environ["MEM0_DIR"] = str(setup.scratch / "mem0")
    if setup.mode != "oss":
        return _Platform(setup.base_url)
    if setup.base_url:
        return _Server(setup.base_url)
    if infer:
        raise UserError("`infer: true` needs a model", hint=f"name your Mem0 configuration in {_OWN_CONFIG}")
    return _Package(_scratch_config(setup.scratch), scratch=True)


def _rows(answer: Any) -> list[Record]:
    return list(answer["results"] if isinstance(answer, dict) else answer or [])


def _read_config(path: Path) -> Record:
    try:
        config = yaml.safe_load(decode(read_bytes(path, 1_000_000)).text)
    except yaml.YAMLError:  # its message would quote a line, and these files hold keys
        config = None
    if not isinstance(config, dict):
        raise UserError(f"{path} is not a JSON or YAML mapping", hint=f"check {_OWN_CONFIG}")
    return config


def _scratch_config(folder: Path) -> Record:
    vectors = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": _DIMENSIONS}
    never_called = {"provider": "openai", "config": {"api_key": "unused"}}
    return {
        "vector_store": {"provider": "qdrant", "config": vectors},
        "history_db_path": str(folder / "history.db"),
        "embedder": never_called,
        "llm": never_called,
    }


class _WordEmbedder:
    """Counts hashed words, so that the scratch store needs no model. Deleting does not depend on it."""

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        vector = [0.01] * _DIMENSIONS
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % _DIMENSIONS] += 1
        return vector

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return [self.embed(text) for text in texts]


class _Package(Client):
    name = "mem0ai"

    def __init__(self, config: Record, *, scratch: bool = False) -> None:
        from mem0 import Memory

        self.version, self.scratch = version("mem0ai"), scratch
        self._memory = Memory.from_config(config)
        if scratch:
            self._memory.embedding_model = _WordEmbedder()

    def add(self, text: str, user: str, metadata: Record, infer: bool) -> None:
        self._memory.add(text, user_id=user, metadata=metadata, infer=infer)

    def memories(self, user: str) -> list[Record]:
        return _rows(self._memory.get_all(filters={"user_id": user}, top_k=_ENOUGH))

    def search(self, query: str, user: str) -> list[Record]:
        return _rows(self._memory.search(query, filters={"user_id": user}, top_k=_ENOUGH, threshold=0))

    def get(self, memory: str) -> Record | None:
        return dict(self._memory.get(memory) or {})

    def history(self, memory: str) -> list[Record]:
        return _rows(self._memory.history(memory))

    def delete(self, memory: str) -> None:
        self._memory.delete(memory)

    def delete_all(self, user: str) -> None:
        self._memory.delete_all(user_id=user)


class _Server(Client):
    name = "Mem0 server"

    def __init__(self, base_url: str) -> None:
        self._base_url = base_url

    def add(self, text: str, user: str, metadata: Record, infer: bool) -> None:
        messages = [{"role": "user", "content": text}]
        self._ask("POST", "/memories", messages=messages, user_id=user, metadata=metadata, infer=infer)

    def memories(self, user: str) -> list[Record]:
        return _rows(self._ask("GET", f"/memories?{urlencode({'user_id': user})}"))

    def search(self, query: str, user: str) -> list[Record]:
        return _rows(self._ask("POST", "/search", query=query, user_id=user))

    def get(self, memory: str) -> Record | None:
        return dict(self._read(f"/memories/{quote(memory, safe='')}") or {})

    def history(self, memory: str) -> list[Record]:
        return _rows(self._read(f"/memories/{quote(memory, safe='')}/history"))

    def delete(self, memory: str) -> None:
        self._ask("DELETE", f"/memories/{quote(memory, safe='')}")

    def delete_all(self, user: str) -> None:
        try:
            self._ask("DELETE", f"/memories?{urlencode({'user_id': user})}")
        except urllib.error.HTTPError as error:
            if error.code != 403:
                raise
            raise UserError(
                "Mem0's server erases a whole subject only for an admin's key in MEM0_API_KEY"
            ) from error

    def remove_user(self, user: str) -> None:
        """By id: `delete_all` needs an admin's key. A listing is one page, and may ignore its filter."""
        deleted: set[str] = set()
        while (
            left := {str(each["id"]) for each in self.memories(user) if each.get("user_id") == user} - deleted
        ):
            for memory in sorted(left):
                self.delete(memory)
            deleted |= left

    def _read(self, path: str) -> Any:
        try:
            return self._ask("GET", path)
        except urllib.error.HTTPError as error:
            if error.code != 404:
                raise
        return None

    def _ask(self, method: str, path: str, **body: object) -> Any:
        data = json.dumps(body).encode() if body else None
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self._base_url + path, data, headers, method=method)
        if key := os.environ.get("MEM0_API_KEY", "").strip():
            request.add_unredirected_header("X-API-Key", key)
        with urllib.request.urlopen(request) as response:
            return json.loads(response.read() or b"null")


class _Platform(Client):
    name = "Mem0 platform, through mem0ai"
    queues = True

    def __init__(self, base_url: str) -> None:
        key = credential("MEM0_API_KEY")
        from mem0 import MemoryClient

        self.version = version("mem0ai")
        self._client = MemoryClient(api_key=key, host=base_url)
        self._events: list[str] = []

    def add(self, text: str, user: str, metadata: Record, infer: bool) -> None:
        self._follow(self._client.add(text, user_id=user, metadata=metadata, infer=infer))

    def memories(self, user: str) -> list[Record]:
        return _rows(self._client.get_all(filters={"user_id": user}, page=1, page_size=_ENOUGH))

    def search(self, query: str, user: str) -> list[Record]:
        return _rows(self._client.search(query, filters={"user_id": user}, top_k=_ENOUGH))

    def get(self, memory: str) -> Record | None:
        return dict(_unless_gone(self._client.get, memory) or {})

    def history(self, memory: str) -> list[Record]:
        return _rows(_unless_gone(self._client.history, memory))

    def delete(self, memory: str) -> None:
        self._follow(self._client.delete(memory))

    def delete_all(self, user: str) -> None:
        self._follow(self._client.delete_all(user_id=user))

    def remove_user(self, user: str) -> None:
        _unless_gone(self._client.delete_users, user)  # the entity, with its memories

    def busy(self) -> bool:
        for event in list(self._events):
            # The client has no method for events, so its own HTTP session asks.
            response = self._client.client.get(f"/v1/event/{quote(event, safe='')}/")
            status = response.raise_for_status().json()["status"]
            if status in ("SUCCEEDED", "FAILED"):
                self._events.remove(event)
            if status == "FAILED":
                raise UserError(f"Mem0 says that its event {event} failed")
        return bool(self._events)

    def _follow(self, answer: object) -> None:
        if isinstance(answer, dict) and answer.get("event_id"):
            self._events.append(answer["event_id"])


def _unless_gone(call: Callable[[str], Any], name: str) -> Any:
    from mem0.exceptions import MemoryNotFoundError

    try:
        return call(name)
    except MemoryNotFoundError:
        return None
