"""Measures CPU time on awkward input at a quarter of a size and at that size. Linear work grows 4 times.

python -m tests.fuzz.growth notes|speech|transcripts BYTES [PATTERN] [--command]

PATTERN selects shapes by name. With --command, `audit` or `observe` is timed in place of the parsers.
"""

import argparse
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

from tests.fuzz.note_checks import check_note
from tests.fuzz.shapes import NOTES, SPEECH, TRANSCRIPTS
from tests.fuzz.transcript_checks import check_transcript
from tests.support.transcripts import Claude, Codex, Gemini
from tests.support.world import World

SHAPES = {"notes": NOTES, "speech": SPEECH, "transcripts": TRANSCRIPTS}
MAX_GROWTH = 7  # quadratic work grows 16 times
NOISE = 0.01  # seconds
CODE = {"src/cart.py": "LIMIT = 30\ndef total(): ...\n", "src/old.py": "", "Makefile": "test:\n"}


def cpu():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work):
    start = cpu()
    work()
    return cpu() - start


def audit(world, text):
    repo = world.repo(CODE | {"CLAUDE.md": text})
    repo.commit({"src/old.py": None})
    return timed(lambda: repo.run("audit", "--fail-on", "never", code=None))


def write_chats(world, kind, text, folder):
    """Speech serves as a prompt, a command, its output and the answer, in each agent's format."""
    if kind == "transcripts":
        return [Claude(world, folder).write(text.replace('"/shop"', f'"{folder}"').encode())]
    chats = (agent(world, folder) for agent in (Claude, Codex, Gemini))
    return [chat.turn(text, (text, text, 127), "make test", answer=text) for chat in chats]


def seconds(kind, text, command):
    if kind == "notes" and not command:
        return timed(lambda: check_note(text.encode()))
    with tempfile.TemporaryDirectory() as scratch:
        world = World(Path(scratch))
        if kind == "notes":
            return audit(world, text)
        chats = write_chats(world, kind, text, world.repo(CODE).root if command else "/shop")
        if command:
            return timed(lambda: world.run("observe"))
        return timed(lambda: [check_transcript(chat.path.read_bytes()) for chat in chats])


def growth(kind, shape, size, command):
    """The growth, and the time at full size. A bad figure is measured again, since noise only adds."""
    small = large = float("inf")
    for _ in range(3):
        small = min(small, seconds(kind, shape.text(size // 4), command))
        large = min(large, seconds(kind, shape.text(size), command))
        if (ratio := large / max(small, NOISE)) <= MAX_GROWTH:
            break
    return ratio, large


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=SHAPES)
    parser.add_argument("size", type=int)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--command", action="store_true")
    given = parser.parse_args()
    ratios = []
    for name, shape in SHAPES[given.kind].items():
        if re.search(given.pattern, name):
            ratio, large = growth(given.kind, shape, given.size, given.command)
            ratios.append(ratio)
            sys.stdout.write(f"{ratio:5.1f} times {large:7.2f} s  {name}\n")
            sys.stdout.flush()
    failed = sum(ratio > MAX_GROWTH for ratio in ratios)
    sys.stdout.write(f"{len(ratios)} shapes, {failed} super-linear, greatest growth {max(ratios):.1f}\n")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
