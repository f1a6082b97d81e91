"""The rule `task-missing`."""

import posixpath
from collections.abc import Iterator
from difflib import get_close_matches

from signals import watches
from signals.anchors.commands import Command, Task, tasks_in
from signals.anchors.mention import Stance
from signals.anchors.paths import is_placeholder
from signals.facts.bases import context_bases, own_bases
from signals.facts.builds import by_alias, once_declared, squeezed, task_lists
from signals.facts.claim import ClaimFacts
from signals.facts.usage import is_in_dirty_code, removal
from signals.manifests.tasks import Tasks
from signals.rules.rule import Remark, level_of_loss, rule, since

_NOUNS = {"npm": "script", "make": "target", "just": "recipe", "program": "program", "workspace": "package"}
_NOUNS |= {"crate": "crate", "feature": "feature"}


@rule("task-missing")
def task_missing(facts: ClaimFacts) -> Iterator[Remark]:
    """The note runs a script, a target or a program that the project's build files do not offer."""
    for command in facts.reading.commands:
        for task in [*tasks_in(command), *_as_program(command)]:
            facts.watch(watches.BUILD)
            now = facts.code.once(task_lists, None).get(task.runner, {})
            offering = [path for path, listed in now.items() if _offers(listed, task)]
            facts.checked |= bool(offering)
            meant = _meant(facts, task, now)
            if (offering and (meant is None or meant in offering)) or _is_found_otherwise(
                facts, task, offering
            ):
                continue
            remark = _removed(facts, task, meant if offering else None, offering)
            if remark := remark or (None if offering else _never_there(facts, task, now)):
                yield remark


def _as_program(command: Command) -> list[Task]:
    first = command.words[0]
    is_name = len(command.words) > 1 or first.form == "argument" or "-" in command.program
    return [Task(first, "program", False)] if is_name and "." not in command.program else []


def _name(task: Task) -> str:
    name = posixpath.basename(task.mention.value) if task.runner == "program" else task.mention.value
    return (
        name.partition("::")[0]
        if task.runner == "just"
        else name.rpartition(":")[2]
        if task.runner == "rake"
        else name
    )


def _offers(listed: Tasks, task: Task) -> bool:
    return _name(task) in listed.names or any(name.endswith("/" + _name(task)) for name in listed.names)


def _meant(facts: ClaimFacts, task: Task, now: dict[str, Tasks]) -> str | None:
    """The one package.json in which a reader would look for a script."""
    if task.runner != "npm" or task.is_elsewhere or len(now) < 2:
        return None
    if any(word.value == "cd" for command in facts.reading.commands for word in command.words):
        return None
    files = (
        posixpath.join(base, "package.json") for base in (*facts.once(context_bases), *facts.once(own_bases))
    )
    return next((file for file in files if file in now), None)


def _is_found_otherwise(facts: ClaimFacts, task: Task, offering: list[str]) -> bool:
    """As an installed program, as a file, or in a build file that is being edited."""
    code, name = facts.code, _name(task)
    if is_in_dirty_code(code, name):
        facts.wait()
        return True
    if task.is_certain or offering:
        return task.runner == "make" and name in code.now
    facts.watch(watches.name_key(name))
    is_file = task.runner != "npm" and any(path in code.now.files for path in code.now.alike(name))
    return is_file or squeezed(name) in code.once(by_alias, None)


def _removed(facts: ClaimFacts, task: Task, meant: str | None, offering: list[str]) -> Remark | None:
    code, mention = facts.code, task.mention
    if task.runner == "program" and _name(task) not in code.once(once_declared):
        return None
    for commit in facts.earlier(mention):
        then = code.once(task_lists, commit.sha).get(task.runner, {})
        homes = [path for path, listed in then.items() if _offers(listed, task) and meant in (None, path)]
        if not homes:
            continue
        level = level_of_loss(facts.stance(mention) & ~Stance.GENERATED, commit == facts.written(mention))
        cut = code.once(removal, _name(task), commit.sha, homes[0], False)
        deletions = [change.commit for change in code.history.changes(homes[0])[-1:] if change.status == "D"]
        broke_in = cut.commit if cut else next(iter(deletions), None)
        rest = f" Only {offering[0]} has one." if offering else ""
        message = f"The {_noun(task)} {_name(task)} was removed from {homes[0]}{since(broke_in)}.{rest}"
        new = _new_name(facts, task, homes[0], cut.edits[0].removed, cut.edits[0].added) if cut else None
        fix = facts.replaced(mention, mention.value.replace(_name(task), new)) if new else None
        return Remark(level, mention, message, 0.8 if level else 0, broke_in, fix, (code.evidence(homes[0]),))
    return None


def _new_name(facts: ClaimFacts, task: Task, path: str, removed: list[str], added: list[str]) -> str | None:
    listed = facts.code.once(task_lists, None).get(task.runner, {}).get(path)
    old = _name(task)
    renamed = [
        n
        for n in (listed.names if listed else ())
        for line in removed
        if old in line and line.replace(old, n, 1) in added
    ]
    return renamed[0] if len(renamed) == 1 else None


def _never_there(facts: ClaimFacts, task: Task, now: dict[str, Tasks]) -> Remark | None:
    mention = task.mention
    if (
        not (task.is_certain and now)
        or is_placeholder(mention.value)
        or facts.stance(mention) & ~Stance.GENERATED
    ):
        return None
    if not all(listed.is_complete for listed in now.values()) or (
        facts.code.repo.submodules and task.is_elsewhere
    ):
        return None
    path = _meant(facts, task, now) or next(iter(now))
    close = get_close_matches(mention.value, sorted(now[path].names), 1, 0.75)
    message = f"{path} has no {_noun(task)} {mention.value}." + "".join(f" It has {name}." for name in close)
    return Remark("stale", mention, message, 0.5, evidence=(facts.code.evidence(path),))


def _noun(task: Task) -> str:
    return _NOUNS.get(task.runner, "task")
