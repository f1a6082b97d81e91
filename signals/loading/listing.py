"""Skills, subagents and commands: an agent is sent a list of them, and a body only when it is used."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from signals.loading.records import AGENT_NAMES, Agent, Listed, ListedKind
from signals.loading.tracer import Tracer, children, real, strings
from signals.notes import front_matter

SKILL = "SKILL.md"
_CLAUDE_WIDTH = 1536  # characters of a description
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Entry(Struct, frozen=True):
    """What one agent makes of a file's front matter."""

    name: str
    description: str = ""
    fault: str | None = None  # what is wrong with the front matter
    is_dropped: bool = False  # because of the fault
    waits: str | None = None  # until when it is kept off the list


def entry_of(agent: Agent, kind: ListedKind, path: Path, text: str) -> Entry:
    front = front_matter.parse_as_agents_do(text)
    name = path.parent.name if kind == "skill" else path.stem
    fault = f"its front matter is not valid YAML ({front.error})" if front.error else None
    if not front.end and text.lstrip().startswith("---") and front_matter.body_start(text.lstrip()):
        fault = "its front matter does not start on the first line"
    if agent == "claude" and kind != "subagent":
        return _claude_skill(name, front, text, fault)
    if agent == "gemini" and kind == "skill" and front.end:
        fault = None  # it then reads the two fields line by line
    if agent == "codex" and _has_byte_order_mark(path):
        fault = "a byte order mark stands before its front matter"
    needed = ("description",) if agent == "codex" else ("name", "description")
    if missing := [key for key in needed if not front.get(key)]:
        fault = fault or f"its front matter gives no {' and no '.join(missing)}"
    description = "" if agent == "codex" else front.get("description") or ""  # Codex lists names alone
    return Entry(front.get("name") or name, description, fault, is_dropped=fault is not None)


def _claude_skill(name: str, front: front_matter.FrontMatter, text: str, fault: str | None) -> Entry:
    """It is listed whatever is wrong: without a description, by its first line."""
    fields = {} if fault else front.fields
    first_line = text[front.end :].strip().partition("\n")[0].lstrip("# ")
    description = strings(fields.get("description")) or [first_line[:100]]
    waits = None
    if fields.get("disable-model-invocation") in (True, "true"):
        waits = f"when you type /{name}"
    elif patterns := strings(fields.get("paths")):
        waits = f"once a file that matches {', '.join(patterns)} is read"
    listed = " - ".join([*description, *strings(fields.get("when_to_use"))])
    return Entry(name, listed[:_CLAUDE_WIDTH], fault, waits=waits)


def _has_byte_order_mark(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_BYTE_ORDER_MARK)) == _BYTE_ORDER_MARK
    except OSError:
        return False


def list_files(
    tracer: Tracer,
    kind: ListedKind,
    files: Iterable[Path],
    waits: Callable[[Path], str | None] = lambda _: None,
) -> None:
    """Of two files with one name the first counts, except in Codex, which lists both."""
    agent = tracer.trace.agent
    taken: dict[str, Path] = {}
    for path in {real(path): path for path in files}.values():
        if (text := tracer.read(path)) is None:
            continue
        entry = entry_of(agent, kind, path, text)
        may_repeat = agent == "codex" or kind == "command"  # a command's name includes its folder
        if kind == "skill" and path.name != SKILL:
            tracer.skip(path, f"the name must be {SKILL}, in that letter case")
        elif entry.is_dropped:
            tracer.skip(path, f"{AGENT_NAMES[agent]} drops it: {entry.fault}")
        elif not may_repeat and taken.setdefault(entry.name, path) != path:
            tracer.skip(path, f"{taken[entry.name]} has the same name, and replaces it")
        elif when := entry.waits or waits(path):
            tracer.defer(path, when)
        else:
            tracer.trace.listed.append(Listed(path, kind, entry.name, entry.description.strip()))


def skills_in(folders: Iterable[Path]) -> Iterator[Path]:
    """One folder deep, and in any letter case."""
    for folder in folders:
        for skill in children(folder):
            yield from (path for path in children(skill) if path.name.lower() == SKILL.lower())
