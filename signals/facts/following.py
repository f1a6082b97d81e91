"""Whether an agent acts on what a signal is about: opens it, or runs it."""

from collections import Counter

from signals.anchors.commands import Task, tasks_in
from signals.anchors.mention import Mention, Stance
from signals.anchors.paths import has_extension, tail_of
from signals.facts.builds import task_lists
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.notes.locations import MARKDOWN
from signals.symbols.files import is_product_source
from store.records import Signal

_KIT = 100  # documents in one commit


def is_followed(facts: ClaimFacts, signal: Signal) -> bool:
    """In a note that is read on request: whether the agent will open or run the very thing, and fail."""
    if _is_part_of_a_kit(facts):
        return False
    path = path_of(facts, signal)
    if path and path.form == "link":
        return True
    if facts.file_kind == "document":
        return False  # it also records what was run, and shows what users run in their own projects
    if task := _task_of(facts, signal):
        lists = facts.code.once(task_lists, None).get(task.runner, {}).values()
        return task.is_certain and bool(lists) and all(listed.is_complete for listed in lists)
    if path is None or "/" not in path.value or not facts.code.gone.has_file(signal.was_in or ""):
        return False
    if path.form == "argument":
        return facts.reading.runs(path)
    # A deleted file may be one that the skill says how to write. One moved into a package is still found.
    new = signal.replacement or ""
    return has_extension(new) and not new.endswith(f"/{tail_of(path.value)}") and is_whole_path(facts, path)


def _is_part_of_a_kit(facts: ClaimFacts) -> bool:
    """It came with a great many documents, and nobody here has touched it since: its makers keep it up."""
    changes = facts.code.changes(facts.note_path or "")
    if facts.file_kind == "document" or len(changes) != 1:
        return False
    return facts.code.once(_documents_added)[changes[0].commit.sha] >= _KIT


def _documents_added(code: Codebase) -> Counter[str]:
    """By commit."""
    paths = (path for path in code.history.paths if path.endswith(MARKDOWN))
    return Counter(code.history.changes(path)[0].commit.sha for path in paths)


def is_whole_path(facts: ClaimFacts, path: Mention) -> bool:
    """A file with its folder, set as code and plainly stated."""
    stance = facts.stance(path)
    if is_product_source(path.value):
        stance &= ~Stance.GENERATED  # it is what writes, and not what is written
    is_code = path.form in ("span", "argument")
    return is_code and not stance and "/" in path.value and has_extension(path.value)


def is_run_or_linked(facts: ClaimFacts, signal: Signal) -> bool:
    """A link, a script that a command starts, or a task that it gives to a runner such as npm or make."""
    if mention := path_of(facts, signal):
        return mention.form == "link" or facts.reading.runs(mention)
    return _task_of(facts, signal) is not None


def _task_of(facts: ClaimFacts, signal: Signal) -> Task | None:
    tasks = (task for command in facts.reading.commands for task in tasks_in(command))
    return next((task for task in tasks if (task.mention.start, task.mention.end) == signal.span), None)


def path_of(facts: ClaimFacts, signal: Signal) -> Mention | None:
    return next((m for m in facts.reading.of_kind("path") if (m.start, m.end) == signal.span), None)
