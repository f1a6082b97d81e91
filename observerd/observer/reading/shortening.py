"""Cuts text down to the part most likely to hold a lesson. Redact it first: half a secret is missed."""

import re

GAP = " […] "

_CODE = re.compile(r"(?ms)^[ \t]*+```.*?(?:^[ \t]*+```|\Z)")
_ITEM = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_LAYOUT = ("#", "|", "---", "<")
# A last, short sentence that only says what the agent will do next.
_ANNOUNCEMENT = re.compile(
    r"(?:^|(?<=[.!] ))"
    r"(?:(?:(?:Now|First|Next),? )?(?:[Ll]et me|Let's|I'll) .{0,90}|Now (?:(?!\. ).){1,200}:)$"
)
_SHORTEST_STATEMENT = 40
_ERROR = re.compile(
    r"Error\b|(?i:\b(?:error|fail|failed|fatal|panic|not found|no such|denied|cannot|unknown|invalid)\b)"
)
_EXIT_CODE = re.compile(r"\AExit code \d++\s*+")


def ends(text: str, room: int) -> str:
    return text if len(text) <= room + 20 else f"{text[: room * 2 // 3]}{GAP}{text[-room // 3 :]}"


def start(text: str, room: int) -> str:
    if len(text) <= room + 20:
        return text
    return (text[:room].rpartition(" ")[0] or text[:room]) + GAP.rstrip()


def prose(message: str, room: int) -> str:
    """An agent reasons in sentences, and reports its work in lists, tables and code. Sentences come first."""
    lines = [_ANNOUNCEMENT.sub("", line).strip() for line in _CODE.sub("", message).splitlines()]
    lines = [line for line in lines if line and not line.startswith(_LAYOUT)]
    chosen: dict[int, str] = {}
    for number in sorted(range(len(lines)), key=lambda number: _rank(lines[number])):
        if room < _SHORTEST_STATEMENT:
            break
        chosen[number] = start(lines[number], room)
        room -= len(chosen[number])
    return "\n".join(chosen[number] for number in sorted(chosen))


def _rank(line: str) -> int:
    if len(line) < _SHORTEST_STATEMENT:
        return 2
    return 1 if _ITEM.match(line) else 0


def complains(text: str) -> bool:
    return bool(_ERROR.search(text))


def error(output: str, room: int) -> str:
    """From the first line that complains; with none, the end."""
    output = _EXIT_CODE.sub("", output)
    complaint = _ERROR.search(output)
    if len(output) <= room:
        begin = 0
    elif complaint:
        begin = max(output.rfind("\n", 0, complaint.start()) + 1, complaint.start() - room // 2)
    else:
        begin = len(output) - room
    return start(" ".join(output[begin : begin + 4 * room].split()), room)
