"""A name's definitions and uses."""

from collections.abc import Sequence

from adjudicator.probes import search
from adjudicator.probes.result import Line, Result, clip, limited, says_something, text_lines
from signals.git.snapshot import Snapshot
from signals.symbols.definitions import definitions
from signals.symbols.files import SOURCE_EXTENSIONS, extension

MAX_PARSED = 12  # files
MAX_DEFINITIONS = 3
OPENING, BODY = 8, 30  # lines of a definition: before its uses, and in all
MAX_USES = 8


def with_uses(repo: Snapshot, name: str, hits: Sequence[search.Hit], total: int) -> Result:
    """How each definition opens, then a few uses, then the rest of each definition."""
    sources = [
        path for path in dict.fromkeys(hit.path for hit in hits) if extension(path) in SOURCE_EXTENSIONS
    ]
    files = text_lines(repo, sources[:MAX_PARSED])
    spans = [
        (path, found.line, found.end_line)
        for path in sources[:MAX_PARSED]
        for found in definitions(path, "\n".join(files.get(path, [])))
        if found.name == name
    ][:MAX_DEFINITIONS]
    bodies = [
        [
            Line(path, n, clip(text))
            for n, text in enumerate(files[path][start - 1 : end], start)
            if says_something(text)
        ]
        for path, start, end in spans
    ]
    uses = [
        h for h in hits if not any(h.path == path and start <= h.number <= end for path, start, end in spans)
    ]
    lines = [line for body in bodies for line in body[:OPENING]]
    lines += search.shown(repo, uses[:MAX_USES], 0)
    lines += [line for body in bodies for line in body[OPENING:BODY]]
    more = total - len(hits) + len(uses[MAX_USES:]) + sum(len(body[BODY:]) for body in bodies)
    return limited(
        list(dict.fromkeys(lines)), aside="" if spans else "no definition was recognised", more=more
    )
