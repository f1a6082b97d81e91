"""Measures redaction both ways. docs/privacy.md has the commands.

`--against FILE` measures another module with `redact` and `find_secrets`, such as an earlier release's.
"""

import argparse
import json
import runpy
import time
import zlib
from pathlib import Path

from signals import secrets
from tests.support.secrets import POSITIONS, leaks

NOTE_NAMES = {"CLAUDE.md", "AGENTS.md", "GEMINI.md"}
NOTE_FOLDERS = {".claude", ".cursor", ".serena"}


def notes_in(repository):
    for path in sorted(repository.rglob("*.md*")):
        is_note = path.name in NOTE_NAMES or not NOTE_FOLDERS.isdisjoint(path.relative_to(repository).parts)
        if is_note and path.is_file() and not path.is_symlink():
            yield path.read_text(errors="replace")


def messages_in(transcript):
    for line in transcript.read_text(errors="replace").split("\n"):
        try:
            yield from strings_in(json.loads(line)["message"]["content"])
        except (ValueError, KeyError, TypeError):
            continue


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)
    elif isinstance(value, dict) and value.get("type") not in ("thinking", "image"):
        yield from strings_in(
            [item for key, item in value.items() if key not in ("type", "id", "tool_use_id")]
        )


def count_leaks(redact, args):
    total = 0
    for position in POSITIONS:
        leaked = list(leaks(redact, position, args.count, args.seed))
        total += len(leaked)
        if leaked:
            print(len(leaked), *map(repr, leaked[:3]))
    print(f"{total} leaks in {len(POSITIONS)} positions x {args.count} secrets")


def list_hidden(find_secrets, args):
    """Each distinct hidden value once, in its surroundings, to be labelled."""
    sources = [
        path for path in sorted(args.folder.iterdir()) if zlib.crc32(path.name.encode()) % 2 == args.half
    ]
    texts = {text for path in sources for text in (notes_in if path.is_dir() else messages_in)(path)}
    hidden, spans, began = {}, 0, time.process_time()
    for text in sorted(texts):
        for _, start, end in find_secrets(text):
            spans += 1
            hidden.setdefault(text[start:end], f"{text[max(0, start - 35) : start]}⟦{text[start:end][:60]}⟧")
    seconds, size = time.process_time() - began, sum(map(len, texts)) / 1e6
    print(*map(repr, hidden.values()), sep="\n")
    print(f"{len(sources)} sources, {size:.2f} M chars, {seconds:.2f} s: {spans} spans, {len(hidden)} values")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="of clones or transcripts; without it, count leaks"
    )
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="0 is for tuning")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--against")
    args = parser.parse_args()
    module = runpy.run_path(args.against) if args.against else vars(secrets)
    if args.folder:
        list_hidden(module["find_secrets"], args)
    else:
        count_leaks(module["redact"], args)


if __name__ == "__main__":
    main()
