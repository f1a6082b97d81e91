"""The largest request and the peak memory while a stand-in model reads longer and longer transcripts."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tools.installed import ToolError, command, model_environment, throwaway_home
from tools.observer_bench.generator import Session
from tools.observer_bench.usage import measured

MAX_TOKENS = 12_000
CHARACTERS_PER_TOKEN = 3.5
FLAT = 1.15  # the largest peak over the smallest


class _StandIn(HTTPServer):
    """Offers a new finding in every reply, so that the stored findings grow with the transcript."""

    calls = 0
    largest = 0


class _Handler(BaseHTTPRequestHandler):
    server: _StandIn

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.calls += 1
        self.server.largest = max(self.server.largest, len(body))
        request = json.loads(body)
        quotes = re.findall(r"\[assistant\] ([^\n]{40,120})", request["messages"][0]["content"][-1]["text"])
        found = [
            {"kind": "decision", "text": f"Point {self.server.calls}: {q}", "quote": q} for q in quotes[:1]
        ]
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [{"type": "text", "text": json.dumps({"findings": found})}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": round(len(body) / CHARACTERS_PER_TOKEN), "output_tokens": 50},
        }
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(message).encode())


def _write(session: Session, tokens: int, one_turn: bool) -> None:
    """Only what the agent's own model was shown counts towards `tokens`, not the records around it."""
    left = tokens * CHARACTERS_PER_TOKEN
    with session.path.open("wb") as file:
        while left > 0:
            for line in session.records(10**9 if one_turn else None):
                file.write(line)
                left -= len(json.dumps(json.loads(line).get("message", {}).get("content", "")))
                if one_turn and left <= 0:
                    file.writelines(list(session.records(0))[1:])
                    break


def _row(tokens: int, one_turn: bool) -> tuple[float, float]:
    with throwaway_home() as home, _StandIn(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        _write(Session(home, home / "project", tokens, progress=False), tokens, one_turn)
        arguments = ["observe", "--backend", "anthropic", "--backfill", "--yes", "--format", "json"]
        try:
            used = measured(
                [command(), *arguments], home, model_environment(f"http://127.0.0.1:{server.server_port}")
            )
        finally:
            server.shutdown()
    result, largest = json.loads(used.output), server.largest / CHARACTERS_PER_TOKEN
    if any(result["unread"].values()):
        raise ToolError(f"Turns were left unread: {result['unread']}.")
    counts = " | ".join(
        f"{n:,.0f}" for n in (tokens, result["turns"], server.calls, result["findings"], largest)
    )
    print(f"| {counts} | {used.megabytes:.0f} MB |", flush=True)
    return largest, used.megabytes


def run(sizes: list[int]) -> bool:
    print(
        "| Tokens | Turns | Calls | Findings | Largest request, tokens | Peak memory |\n" + "|---" * 6 + "|"
    )
    rows = [_row(tokens, one_turn) for one_turn in (False, True) for tokens in sizes]
    largest, peaks = max(row[0] for row in rows), [row[1] for row in rows]
    growth = max(peaks) / min(peaks)
    print(
        f"largest request {largest:,.0f} tokens (bound: {MAX_TOKENS:,}); memory x{growth:.2f} (flat: {FLAT})"
    )
    return largest <= MAX_TOKENS and growth <= FLAT
