"""What one answerer has been shown, so that it reads nothing twice and needs one command per request."""

import json
import os
import secrets
import shlex
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tools.installed import ToolError, printable
from tools.relay.folder import Exchange, Folder, Lane, checked_name, write_atomically
from tools.relay.prompt import Part, parts
from tools.relay.replies import expected_form

POLL_SECONDS = 0.3
WORTH_OMITTING = 300  # Characters; a shorter repeat is easier to read again than to look up.


@dataclass
class Desk:
    """Kept between commands in `.desks/<name>`. A new desk has seen nothing."""

    folder: Folder
    lanes: list[str]
    all_at_once: bool
    page: int
    name: str = field(default_factory=lambda: secrets.token_hex(3))
    shown: list[str] = field(default_factory=list)
    seen: dict[str, str] = field(default_factory=dict)  # Text, and the request in which it first stood.
    unread: str = ""

    @classmethod
    def load(cls, folder: Folder, name: str) -> "Desk":
        try:
            return cls(folder, **json.loads((folder.path / ".desks" / checked_name(name)).read_bytes()))
        except FileNotFoundError:
            raise ToolError(
                f"{folder.path} has no desk {name}. Leave out --desk to start a new one."
            ) from None

    @classmethod
    def showing(cls, folder: Folder, exchange: Exchange) -> "Desk | None":
        """The desk most recently used among those that were shown this request."""
        paths = sorted(folder.path.glob(".desks/[!.]*"), key=os.path.getmtime, reverse=True)
        desks = (cls.load(folder, path.name) for path in paths)
        return next((desk for desk in desks if exchange.id in desk.shown), None)

    def save(self) -> None:
        state = {key: value for key, value in asdict(self).items() if key != "folder"}
        write_atomically(self.folder.path / ".desks" / self.name, json.dumps(state))

    def next_page(self, timeout: float) -> str:
        """Wait for work and return its next page. Shells for models cut long output, hence pages."""
        text = self.unread or self._wait(time.monotonic() + timeout)
        cut = len(text) if len(text) <= self.page else text.rfind("\n", 0, self.page) + 1 or self.page
        page, self.unread = text[:cut], text[cut:]
        self.save()
        return page + (
            f"\n===== MORE follows. Read it before you reply: {self._resume}" if self.unread else ""
        )

    def _wait(self, deadline: float) -> str:
        while True:
            lanes = self._lanes()
            finished = lanes and all(lane.finished for lane in lanes)
            pending = [exchange for lane in lanes for exchange in lane.exchanges("pending")]
            owed = [exchange.id for exchange in pending if exchange.id in self.shown]
            new = [exchange for exchange in pending if exchange.id not in self.shown]
            if owed:
                return f"===== YOUR REPLY IS AWAITED for: {' '.join(owed)}"
            if new:
                return "\n".join(map(self._show, new if self.all_at_once else new[:1]))
            if finished:
                return "===== FINISHED: no more requests will come."
            if time.monotonic() >= deadline:
                return f"===== NOTHING YET, and not finished. Wait again with: {self._resume}"
            time.sleep(POLL_SECONDS)

    def _lanes(self) -> list[Lane]:
        """In the order given; a lane that does not exist yet is waited for."""
        return [self.folder.lane(name) for name in self.lanes] or self.folder.lanes()

    def _show(self, exchange: Exchange) -> str:
        request = exchange.request()
        self.shown.append(exchange.id)
        lines = [f"===== REQUEST {exchange.id} (lane {exchange.lane.name})"]
        for position, part in enumerate(parts(request), 1):
            lines.append(f"----- {position}. {part.title} -----\n{self._new_text(part)}")
            self.seen.setdefault(part.text, f"part {position} of request {exchange.id}")
        lines.append(f"===== END of {exchange.id}. Reply with {expected_form(request)}:")
        lines.append(f"{self._command('reply', exchange.id)} < FILE")
        return printable("\n".join(lines))

    def _new_text(self, part: Part) -> str:
        if len(part.text) < WORTH_OMITTING:
            return part.text
        if part.text in self.seen:
            return f"[the same as {self.seen[part.text]}]"
        # Some clients continue a conversation by sending one message that has grown.
        start = max((text for text in self.seen if part.text.startswith(text)), key=len, default="")
        if len(start) < WORTH_OMITTING:
            return part.text
        return f"[all of {self.seen[start]}, and then:]\n{part.text[len(start) :]}"

    @property
    def _resume(self) -> str:
        return self._command("next", "--desk", self.name)

    def _command(self, verb: str, *arguments: str) -> str:
        """A command that works from any folder, so that an answerer need not enter the project."""
        words = [
            sys.executable,
            "-P",
            "-m",
            "tools.relay",
            verb,
            str(self.folder.path.absolute()),
            *arguments,
        ]
        return f"PYTHONPATH={shlex.quote(str(Path(__file__).parents[2]))} {shlex.join(words)}"
