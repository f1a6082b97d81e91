"""A stand-in for the model: it probes what each claim names, and then says that the claim holds."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tools.relay.folder import Lane
from tools.relay.prompt import Json

EMPTY: Json = {"probes": [], "stale": [], "holds": [], "unverifiable": ""}


class Probe(NamedTuple):
    tool: str  # read or grep
    subject: str  # a file, or a word

    def request(self) -> Json:
        blank = {"pattern": "", "path": "", "lines": ""}
        return blank | {"tool": self.tool, "path" if self.tool == "read" else "pattern": self.subject}


class StandIn:
    def __init__(self, repo: Path) -> None:
        self.repo = repo
        self.cited: set[Probe] = set()

    def answer(self, request: Json) -> Json:
        parts = [part["text"] for part in request["messages"][0]["content"]]
        notes = re.split(r'<data name="(?:rule signals|probe results|probe)">', parts[0])[0]
        wanted = {int(number): self._probe(text) for number, text in re.findall(r"\[(\d+)\]([^\n[]*)", notes)}
        heads = re.findall(r"^#(\d+) (read|grep) `?([^\s`]+)", "\n".join(parts), re.MULTILINE)
        shown = {Probe(tool, subject): int(number) for number, tool, subject in heads}
        unasked = [probe for probe in dict.fromkeys(wanted.values()) if probe and probe not in shown]
        if unasked and len(parts) == 1:
            return EMPTY | {"probes": [probe.request() for probe in unasked]}
        measured = {number: probe for number, probe in wanted.items() if probe and probe in shown}
        self.cited |= set(measured.values())
        return EMPTY | {
            "holds": [
                {"claims": [n], "probes": [shown[probe]], "reason": ""} for n, probe in measured.items()
            ],
            "unverifiable": " ".join(str(n) for n in wanted if n not in measured),
        }

    def _probe(self, claim: str) -> Probe | None:
        for span in re.findall(r"`([^`]+)`", claim):
            if re.fullmatch(r"\w[\w./-]*", span) and (self.repo / span).is_file():
                return Probe("read", span)
            # An identifier: a plain word is in so many files that nearly every commit would touch it.
            if words := re.findall(r"\b[A-Za-z][a-z0-9]*[A-Z_]\w{3,}", span, re.ASCII):
                return Probe("grep", max(words, key=len))
        return None


@contextmanager
def answering(lane: Lane, stand_in: StandIn) -> Iterator[None]:
    """Answer the lane's requests in the background."""
    done = threading.Event()

    def work() -> None:
        while not done.wait(0.05):
            for exchange in lane.exchanges("pending"):
                exchange.answer(json.dumps(stand_in.answer(exchange.request())))

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
