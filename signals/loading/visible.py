"""The part of a Markdown file that Claude Code sends: no front matter, and no comments that stand alone."""

from signals.loading.records import Line
from signals.notes.front_matter import body_start
from signals.notes.markup import lines_of


def numbered(text: str) -> list[Line]:
    return [Line(number, line) for number, line in enumerate(lines_of(text), 1)]


def joined(lines: list[Line]) -> str:
    return "".join(line.text for line in lines)


def visible_lines(text: str) -> list[Line]:
    """The lines that are sent, under their numbers in the file, with no blank ones at either end."""
    lines = numbered(text)[len(lines_of(text[: body_start(text)])) :]
    if "<!--" in text:
        lines = _without_comments(lines)
    filled = [index for index, line in enumerate(lines) if line.text.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _without_comments(lines: list[Line]) -> list[Line]:
    from signals.notes.blocks import html_blocks

    kept: list[Line] = []
    position = 0
    for token in html_blocks(joined(lines)):
        is_comment = token.content.lstrip().startswith("<!--") and "-->" in token.content
        if not is_comment or not token.map:
            continue
        first, end = token.map
        kept += lines[position:first]
        position = end
        if (rest := _outside_comments(token.content)).strip():
            kept.append(Line(lines[end - 1].number, rest))
            continue
        while position < len(lines) and not lines[position].text.strip():
            position += 1  # the blank lines after a comment go with it
    return kept + lines[position:]


def _outside_comments(block: str) -> str:
    *closed, tail = block.split("-->")
    return "".join(part.partition("<!--")[0] if "<!--" in part else part + "-->" for part in closed) + tail
