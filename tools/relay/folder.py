"""The relay's folder: one sub-folder per lane, and a few files per request."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools.installed import ToolError
from tools.relay.prompt import Json, readable, request_id

NAME = re.compile(r"\w[\w+.-]{0,199}")


def checked_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ToolError(f"{name!r} is not a valid name. Use letters, digits and `_+.-`.")
    return name


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        draft.write(text.encode(errors="backslashreplace"))
    Path(draft.name).replace(path)


@dataclass(frozen=True)
class Exchange:
    """One request, and its reply once there is one."""

    lane: Path
    id: str

    def file(self, suffix: str) -> Path:
        return self.lane / f"{self.id}.{suffix}"

    def request(self) -> Json:
        request: Json = json.loads(self.file("json").read_bytes())
        return request

    def reply(self) -> str | None:
        try:
            return self.file("reply").read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            return None

    def answer(self, text: str) -> None:
        write_atomically(self.file("reply"), text)
        self.file("pending").unlink(missing_ok=True)


@dataclass(frozen=True)
class Lane:
    """The requests of one client, such as the audit of one case."""

    path: Path

    @property
    def finished(self) -> bool:
        return (self.path / "finished").exists()

    def begin(self) -> None:
        """Start a run. Replies are kept; what an earlier run left unanswered is no longer wanted."""
        self.path.mkdir(parents=True, exist_ok=True)
        for marker in [self.path / "finished", *self.path.glob("*.pending")]:
            marker.unlink(missing_ok=True)

    def finish(self) -> None:
        write_atomically(self.path / "finished", "")

    def record(self, request: Json) -> Exchange:
        exchange = Exchange(self.path, request_id(self.path.name, request))
        write_atomically(exchange.file("json"), json.dumps(request))
        write_atomically(exchange.file("txt"), readable(request))
        return exchange

    def exchanges(self, suffix: str) -> list[Exchange]:
        return [Exchange(self.path, path.stem) for path in sorted(self.path.glob(f"*.{suffix}"))]


@dataclass(frozen=True)
class Folder:
    path: Path

    def lane(self, name: str) -> Lane:
        return Lane(self.path / checked_name(name))

    def lanes(self) -> list[Lane]:
        return [
            Lane(path) for path in sorted(self.path.iterdir()) if path.is_dir() and NAME.fullmatch(path.name)
        ]

    def exchange(self, exchange_id: str) -> Exchange:
        for path in self.path.glob(f"*/{checked_name(exchange_id)}.json"):
            return Exchange(path.parent, exchange_id)
        raise ToolError(f"{self.path} has no request {exchange_id}. Use the id that `next` printed.")
