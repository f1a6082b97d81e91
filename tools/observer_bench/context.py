"""The largest request and the peak memory while a stand-in model reads longer and longer transcripts."""

import json
import re

from tools.installed import ToolError, command, model_environment, throwaway_home
from tools.observer_bench.generator import Session
from tools.observer_bench.stand_in import CHARACTERS_PER_TOKEN, MAX_TOKENS, standing_in
from tools.observer_bench.usage import measured

FLAT = 1.15  # the largest peak over the smallest


def _new_finding(call: int, conversation: str) -> list[dict[str, str]]:
    """One in every reply, so that the stored findings grow with the transcript."""
    quotes = re.findall(r"\[assistant\] ([^\n\[]{40,120})", conversation)
    return [{"kind": "decision", "text": f"Point {call}: {quote}", "quote": quote} for quote in quotes[:1]]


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
    with throwaway_home() as home, standing_in(_new_finding) as server:
        _write(Session(home, home / "project", tokens, progress=False), tokens, one_turn)
        arguments = ["observe", "--backend", "anthropic", "--backfill", "--yes", "--format", "json"]
        used = measured([command(), *arguments], home, model_environment(server.url))
    result, largest = json.loads(used.output), max(server.tokens)
    if any(result["unread"].values()):
        raise ToolError(f"Turns were left unread: {result['unread']}.")
    counts = " | ".join(
        f"{n:,.0f}" for n in (tokens, result["turns"], len(server.tokens), result["findings"], largest)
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
