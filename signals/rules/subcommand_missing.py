"""The rule `subcommand-missing`."""

import re
from collections.abc import Iterator

from signals import watches
from signals.anchors.commands import Command, is_run
from signals.anchors.mention import Mention, Stance
from signals.facts.builds import task_lists
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.places import places
from signals.facts.usage import is_in_dirty_code, removal
from signals.rules.rule import Remark, level_of_loss, rule, since
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from signals.symbols.interfaces import MARKERS, Declared, declared
from signals.symbols.tokens import find_word, words_in

_MAX_FILES = 150
_MAX_CHANGED = 1500
_WORD = re.compile(r"[a-z][a-z\d]{1,30}(?:[-_:][a-z\d]{1,30}){0,5}")


@rule("subcommand-missing")
def subcommand_missing(facts: ClaimFacts) -> Iterator[Remark]:
    """The note gives one of the project's own programs a sub-command or a flag that it does not have."""
    for command in facts.reading.commands:
        arguments = _own_arguments(facts, command)
        parent, is_leading = "", True
        for position, mention in enumerate(arguments):
            word = mention.value.partition("=")[0]
            is_flag = word.startswith("-")
            is_leading &= position < 2 and not is_flag
            if (
                (is_flag or is_leading)
                and _WORD.fullmatch(word.lstrip("-"))
                and word not in ("--help", "--version")
            ):
                if remark := _judge(facts, mention, word, parent):
                    yield remark
                    break
                parent = word
            else:
                is_leading = False


def _own_arguments(facts: ClaimFacts, command: Command) -> tuple[Mention, ...]:
    words, values = command.words, [word.value for word in command.words]
    if len(words) < 2:
        return ()
    facts.watch(watches.BUILD)
    programs = facts.code.once(task_lists, None).get("program", {})
    if any(command.program in listed.names for listed in programs.values()):
        return words[1:]
    if values[:2] == ["cargo", "run"] and "--" in values:
        return words[values.index("--") + 1 :]
    scripts = [p.mention for p in facts.once(places) if p.state == "present" and is_run(command, p.mention)]
    return tuple(word for word in words if word.start > scripts[0].start) if scripts else ()


def _judge(facts: ClaimFacts, mention: Mention, word: str, parent: str) -> Remark | None:
    code, name = facts.code, word.lstrip("-").replace("_", "-")
    facts.watch(*map(watches.word_key, MARKERS))
    now = code.once(_interface, name, None)
    if _homes(now, word, parent):
        facts.checked = True
        return None
    if is_in_dirty_code(code, name) or _may_be_handled(code, now, word):
        return None
    noun = "flag" if word.startswith("-") else "sub-command"
    stance = facts.stance(mention) & ~Stance.GENERATED
    for commit in facts.earlier(mention)[: 1 if stance else None]:
        if homes := _homes(code.once(_interface, name, commit.sha), word, parent):
            if homes[0] not in now and _may_be_handled(code, {homes[0]: frozenset()}, word):
                return None
            spelling = (
                name if find_word(code.live(homes[0], commit.sha), name) >= 0 else name.replace("-", "_")
            )
            cut = code.once(removal, spelling, commit.sha, homes[0], False)
            broke_in = cut.commit if cut else None
            level = level_of_loss(stance, commit == facts.written(mention))
            message = f"The {noun} {word} was removed from {homes[0]}{since(broke_in)}."
            return Remark(
                level, mention, message, 0.6 if level else 0, broke_in, evidence=(code.evidence(homes[0]),)
            )
    around = code.once(_interface, parent, None) if parent else {}
    group = [
        (path, entry) for path, entries in around.items() for entry in entries if _is_group(entry, parent)
    ]
    if len(group) >= 2 and noun != "flag" and not stance:
        offered = ", ".join(sorted({entry.name for _, entry in group})[:8])
        message = f"{parent} has no sub-command {word}. It has {offered}."
        return Remark("stale", mention, message, 0.4, evidence=(code.evidence(group[0][0]),))
    return None


def _interface(code: Codebase, word: str, commit: str | None) -> dict[str, frozenset[Declared]]:
    """What the files declare that parse a command line and may hold the word, in any spelling."""
    paths = code.once(_parsers, commit)
    needle = max(words_in(word.replace("_", "-")), key=len, default="")
    holding = (path for path in paths if needle in code.parsed(_lowered, path, commit))
    return {path: code.parsed(declared, path, commit) for path in holding}


def _parsers(code: Codebase, commit: str | None) -> list[str]:
    code.words.expect(MARKERS)
    holders = {path for marker in MARKERS for path in code.words.holders(marker)}
    changed = {change.path for change in code.words.since(commit) if change.old} if commit else set()
    paths = sorted(p for p in holders | changed if role(p) == "code" and extension(p) in SOURCE_EXTENSIONS)
    code.preload(paths[:_MAX_CHANGED], commit)
    paths = [path for path in paths[:_MAX_CHANGED] if code.blob(path, commit)]
    return [path for path in paths if path in holders or code.parsed(_has_marker, path, commit)][:_MAX_FILES]


def _lowered(_: str, source: str) -> str:
    return source.lower()


def _has_marker(_: str, source: str) -> bool:
    return any(marker in source for marker in MARKERS)


def _homes(interface: dict[str, frozenset[Declared]], word: str, parent: str) -> list[str]:
    name = ("--" if word.startswith("-") else "") + word.lstrip("-").replace("_", "-")
    return [
        path
        for path, entries in interface.items()
        if any(entry.name == name and (not entry.group or _is_group(entry, parent)) for entry in entries)
    ]


def _is_group(entry: Declared, parent: str) -> bool:
    return bool(entry.group) and entry.group.rstrip("s") == parent.replace("_", "-").rstrip("s")


def _may_be_handled(code: Codebase, interface: dict[str, frozenset[Declared]], word: str) -> bool:
    """In a way that `declared` does not know: then the word is still spelt out in some form."""
    name = word.lstrip("-")
    if any(entry.name == name for entries in interface.values() for entry in entries):
        return False  # it is declared, and in another group
    parts = words_in(name.removeprefix("no-").replace("_", "-"))
    pascal = "".join(map(str.capitalize, parts))
    spellings = [f'"{name}"', f"'{name}'"]
    if word.startswith("-"):
        spellings += [f"--{name}", f"{'_'.join(parts)}:", f"{pascal[0].lower()}{pascal[1:]}:", f"\t{pascal} "]
    texts = (code.live(path) for path, entries in interface.items())
    return any(spelling in text for text in texts for spelling in spellings)
