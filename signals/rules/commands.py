"""Commands: the tasks that build files offer, and the arguments of the project's own programs."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from signals.anchors.commands import Command, Task, is_run, tasks_in
from signals.anchors.mention import Mention
from signals.anchors.paths import is_placeholder
from signals.facts import grounding
from signals.facts.bases import context_bases, own_bases
from signals.facts.builds import (
    by_alias,
    once_declared,
    require_well_formed,
    squeezed,
    task_lists,
    task_lists_in,
)
from signals.facts.claim import ClaimFacts
from signals.facts.names import homes_now
from signals.facts.places import Place, places
from signals.facts.programs import declaring, has_entry, interface, is_under, may_be_handled
from signals.facts.usage import candidates, cut_from, is_in_source, removal, uses
from signals.git.history import Commit
from signals.manifests.tasks import Tasks
from signals.notes.locations import ON_REQUEST
from signals.rules.observe import held, observed, since
from signals.symbols.files import extension
from signals.symbols.tokens import find_word
from store.records import Proof, Signal

_NOUNS = {"npm": "script", "make": "target", "just": "recipe", "program": "program", "workspace": "package"}
_NOUNS |= {"crate": "crate", "feature": "feature"}
_INDENT_OF_A_TASK = {"make": "", "just": "", "task": " {1,4}"}  # for the runners that can include files
_INCLUDES_BY_VARIABLE = re.compile(r"(?m)^include +\$[({]\w+[)}] *$")
_WORD = re.compile(r"-{0,2}[a-z][a-z\d]{1,30}(?:[-_:][a-z\d]{1,30}){0,5}")


def check_tasks(facts: ClaimFacts) -> Iterator[Signal]:
    for command in facts.reading.commands:
        for task in [*tasks_in(command), *_as_program(command)]:
            if found := _check_task(facts, task):
                require_well_formed(facts.code)
                yield found


def _as_program(command: Command) -> Iterator[Task]:
    first = command.words[0]
    is_name = len(command.words) > 1 or first.form == "argument" or "-" in command.program
    if is_name and "." not in command.program:
        yield Task(first, "program", False)


def _check_task(facts: ClaimFacts, task: Task) -> Signal | None:
    now = _lists_in_reach(facts, task.runner)
    offering = [path for path, listed in now.items() if _offers(listed, task)]
    if task.runner == "program" and not offering and task.name not in facts.code.once(once_declared):
        return None  # an outside program, such as git
    meant = _meant(facts, task, now)
    if offering:
        facts.checked = True
        if meant is None or meant in offering:
            return None
    if _is_found_otherwise(facts, task, offering) or _has_working_alternative(facts, task):
        return None
    if _may_be_included(facts, task, now):
        return None
    if offering:
        return _removed(facts, task, meant, f" Only {offering[0]} has one.")
    return _removed(facts, task, None, "") or _never_there(facts, task, now, meant)


def _lists_in_reach(facts: ClaimFacts, runner: str) -> dict[str, Tasks]:
    """The project's build files, and any in a folder that the claim names, though it lie among the tests."""
    code = facts.code
    found = dict(code.once(task_lists, None).get(runner, {}))
    for folder in facts.once(context_bases):
        found |= code.once(task_lists_in, folder).get(runner, {})
    return found


def _offers(listed: Tasks, task: Task) -> bool:
    return task.name in listed.names or any(name.endswith("/" + task.name) for name in listed.names)


def _meant(facts: ClaimFacts, task: Task, now: dict[str, Tasks]) -> str | None:
    """Of several build files, the one in which a reader would look for the task."""
    if task.runner not in ("npm", "make", "just") or task.is_elsewhere or len(now) < 2:
        return None
    if any(word.value == "cd" for command in facts.reading.commands for word in command.words):
        return None
    for base in (*facts.once(context_bases), *facts.once(own_bases)):
        if files := [file for file in now if posixpath.dirname(file) == base]:
            return files[0] if len(files) == 1 and now[files[0]].is_complete else None
    return None


def _is_found_otherwise(facts: ClaimFacts, task: Task, offering: list[str]) -> bool:
    """As an installed program, as a file, or in a build file that is being edited."""
    code = facts.code
    if code.is_in_uncommitted_code(task.name):
        return True
    if task.runner == "program" and is_in_source(code, task.name):
        return True  # an installer may provide it
    if any(extension(path) in ("mk", "just") for path in offering):
        return True  # such a file is a part of another
    if task.is_certain or offering:
        return task.runner == "make" and task.name in code.now
    if task.runner != "npm" and any(map(code.now.has_file, code.now.alike(task.name))):
        return True
    return squeezed(task.name) in code.once(by_alias, None)


def _may_be_included(facts: ClaimFacts, task: Task, now: dict[str, Tasks]) -> bool:
    """A build file takes in others, of any name, and one of those files may define the task."""
    if task.runner not in _INDENT_OF_A_TASK or all(listed.is_complete for listed in now.values()):
        return False
    name = task.name.rpartition(":")[2]
    unread = [path for path in candidates(facts.code, name) if path not in now]
    if task.runner == "task":
        unread = [path for path in unread if "task" in path.lower()]  # any YAML file has such keys
    definition = rf"{_INDENT_OF_A_TASK[task.runner]}@?{re.escape(name)}(?: [^:]*)?:"
    return any(re.match(definition, use.text) for use in uses(facts.code, name, unread))


def _has_working_alternative(facts: ClaimFacts, task: Task) -> bool:
    """The claim gives the same task for another runner too, and that one has it."""
    lists = facts.code.once(task_lists, None)
    others = (other for command in facts.reading.commands for other in tasks_in(command))
    runners = {other.runner for other in others if other.name == task.name} - {task.runner}
    return any(_offers(listed, task) for runner in runners for listed in lists.get(runner, {}).values())


def _removed(facts: ClaimFacts, task: Task, meant: str | None, remark: str) -> Signal | None:
    code, mention = facts.code, task.mention
    for true_in in facts.earlier(mention):
        then = code.once(task_lists, true_in.sha).get(task.runner, {})
        homes = [path for path, listed in then.items() if _offers(listed, task) and meant in (None, path)]
        if homes:
            break
    else:
        return None
    path = homes[0]
    commit = cut_from(code, task.name, true_in.sha, path)
    if held(facts, mention, true_in, commit):
        proof = "probably-broke" if _may_still_run(facts, task, path, has_moved=bool(remark)) else "broke"
    else:
        is_ours = task.is_certain or mention.value.startswith("./")  # and not installed from elsewhere
        proof = "contradicted" if is_ours and not remark else "predates"
    message = f"The {_noun(task)} {task.name} was removed from {path}{since(commit)}.{remark}"
    new, evidence = _new_name(facts, task, path, true_in), [code.evidence(path)]
    return observed("task-missing", proof, mention, message, commit, evidence, was_in=path, replacement=new)


def _may_still_run(facts: ClaimFacts, task: Task, path: str, has_moved: bool) -> bool:
    if task.runner == "program":
        return bool(facts.code.now.ending(task.name))  # such as its package
    if has_moved:
        return facts.file_kind in ON_REQUEST  # a guide to one package is followed in its folder
    # What a Makefile includes by a variable, such as a framework's rules, cannot be read here.
    return task.runner == "make" and bool(_INCLUDES_BY_VARIABLE.search(facts.code.text(path)))


def _new_name(facts: ClaimFacts, task: Task, path: str, true_in: Commit) -> str | None:
    cut = facts.code.once(removal, task.name, true_in.sha, path, False)
    listed = facts.code.once(task_lists, None).get(task.runner, {}).get(path)
    if cut is None or listed is None:
        return None
    edit = cut.edits[0]
    lines = [line for line in edit.removed if task.name in line]
    new = [name for name in listed.names for line in lines if line.replace(task.name, name, 1) in edit.added]
    return task.mention.value.replace(task.name, new[0]) if len(new) == 1 else None


def _never_there(facts: ClaimFacts, task: Task, now: dict[str, Tasks], meant: str | None) -> Signal | None:
    mention = task.mention
    if not task.is_certain or not now or is_placeholder(mention.value):
        return None
    if not all(listed.is_complete for listed in now.values()):
        return None
    if task.is_elsewhere and facts.code.repo.submodules:
        return None
    path = meant or next(iter(now))
    close = get_close_matches(mention.value, sorted(now[path].names), 1, 0.75)
    message = f"{path} has no {_noun(task)} {mention.value}." + "".join(f" It has {name}." for name in close)
    # A stock guide names the usual tasks of any project, and little else that this one has.
    proof: Proof = "probably-broke" if grounding.of_note(facts).is_low else "contradicted"
    return observed("task-missing", proof, mention, message, None, [facts.code.evidence(path)])


def _noun(task: Task) -> str:
    return _NOUNS.get(task.runner, "task")


def check_subcommands(facts: ClaimFacts) -> Iterator[Signal]:
    for command in facts.reading.commands:
        parent, is_leading = "", True
        for position, mention in enumerate(_own_arguments(facts, command)):
            word = mention.value.partition("=")[0]
            is_flag, is_word = word.startswith("-"), bool(_WORD.fullmatch(word))
            is_leading &= position < 2 and is_word and not is_flag
            if not is_word or not (is_flag or is_leading) or word in ("--help", "--version"):
                continue
            if found := _check_argument(facts, mention, word, parent):
                script = _script(facts, command)
                if script is None or _is_beside(found.was_in, script):
                    yield found
                break
            parent = word


def _own_arguments(facts: ClaimFacts, command: Command) -> tuple[Mention, ...]:
    words, values = command.words, [word.value for word in command.words]
    if len(words) < 2:
        return ()
    programs = facts.code.once(task_lists, None).get("program", {})
    if any(command.program in listed.names for listed in programs.values()):
        return words[1:]
    if values[:2] == ["cargo", "run"] and "--" in values:
        return words[values.index("--") + 1 :]
    script = _script(facts, command)
    return tuple(word for word in words if word.start > script.mention.start) if script else ()


def _script(facts: ClaimFacts, command: Command) -> Place | None:
    present = (place for place in facts.once(places) if place.state == "present")
    return next((place for place in present if is_run(command, place.mention)), None)


def _is_beside(declared_in: str | None, script: Place) -> bool:
    """Another program's options say nothing about this script's."""
    if declared_in is None:
        return True
    is_alike = extension(declared_in) == extension(script.path)
    return is_alike and f"/{declared_in}".startswith(posixpath.join("/", posixpath.dirname(script.path), ""))


def _check_argument(facts: ClaimFacts, mention: Mention, word: str, parent: str) -> Signal | None:
    code, name = facts.code, word.lstrip("-").replace("_", "-")
    now = code.once(interface, name, None)
    if declaring(now, word, parent):
        facts.checked = True
        return None
    if code.is_in_uncommitted_code(name) or may_be_handled(code, now, word):
        return None
    for true_in in facts.earlier(mention):
        if homes := declaring(code.once(interface, name, true_in.sha), word, parent):
            break
    else:
        return _not_in_group(facts, mention, word, parent)
    path = homes[0]
    if path not in now and may_be_handled(code, {path: frozenset()}, word):
        return None
    if find_word(code.live(path, true_in.sha), name) < 0:
        name = name.replace("-", "_")
    commit = cut_from(code, name, true_in.sha, path)
    proof = "broke" if held(facts, mention, true_in, commit) else "contradicted"
    # If another group declares the sub-command, that explains why the code still has the word.
    has_moved = not word.startswith("-") and has_entry(now, word.replace("_", "-"))
    if not has_moved and _is_still_in_source(facts, name):
        proof = "unseen"  # a shared builder or another library may declare it
    noun = "flag" if word.startswith("-") else "sub-command"
    message = f"The {noun} {word} was removed from {path}{since(commit)}."
    return observed("subcommand-missing", proof, mention, message, commit, [code.evidence(path)], was_in=path)


def _is_still_in_source(facts: ClaimFacts, name: str) -> bool:
    if homes_now(facts.code, name.replace("-", "_")):
        return True
    return is_in_source(facts.code, name, rf"""["'](?:--)?{name}["']""")


def _not_in_group(facts: ClaimFacts, mention: Mention, word: str, parent: str) -> Signal | None:
    if not parent or word.startswith("-"):
        return None
    around = facts.code.once(interface, parent, None)
    group = [(path, entry) for path in around for entry in around[path] if is_under(entry, parent)]
    if len(group) < 2:
        return None
    offered = ", ".join(sorted({entry.name for _, entry in group})[:8])
    message = f"{parent} has no sub-command {word}. It has {offered}."
    evidence = [facts.code.evidence(group[0][0])]
    return observed("subcommand-missing", "contradicted", mention, message, None, evidence)
