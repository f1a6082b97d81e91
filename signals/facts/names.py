"""What became of each name in a claim."""

import re
from typing import Literal

from msgspec import Struct

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.usage import Use, candidates, is_in_product, uses
from signals.facts.words import UNREADABLE
from signals.git.history import Commit
from signals.symbols.comments import live_code
from signals.symbols.definitions import Definition
from signals.symbols.files import SOURCE_EXTENSIONS, extension, is_product_source, is_test, role
from signals.symbols.tokens import find_word

# lost: live code held it at an earlier commit. unseen: no commit that was looked at did.
State = Literal["alive", "lost", "unseen", "unknown"]

_SURELY_ALIVE = 8  # files of the product; so many do not all hold a name in comments alone
_MAX_HOMES = 30
_LONG_HISTORY = 2000  # commits; in a larger project each look at another commit costs too much
_LONG = 12  # letters; a shorter name in prose is more often a product, such as TypeScript
_BEFORE_DEFINITION = re.compile(
    r"\b(?:def|class|function|func|fn|fun|struct|enum|trait|interface|type|typealias|module|object|record|protocol"
    r"|const|let|var|val|static|define|public|private|protected|internal|async|void|mod)\b(?:[^=\"'{]{0,120}|\s+\{[\w\s,]{0,120})$"
)
_AFTER_DEFINITION = re.compile(r"[?!]?\s{0,40}(?:[:=](?![:=])|\([^;]*[{:(,]\s*$|\($)|\s{1,40}[\w*\[]")


class Home(Struct, frozen=True):
    path: str
    definition: Definition


class Name(Struct, frozen=True):
    mention: Mention
    state: State
    seen_in: Commit | None = None  # for a lost name, a commit that had it
    use: Use | None = None  # and a place there: its definition, if it had one
    definition: Definition | None = None


def names(facts: ClaimFacts) -> list[Name]:
    found = [_name(facts, mention) for mention in facts.reading.of_kind("symbol")]
    facts.checked |= any(name.state in ("alive", "lost") for name in found)
    return found


def homes(code: Codebase, name: str, paths: tuple[str, ...], commit: str | None = None) -> list[Home]:
    """The definitions of a name in these files. Only a file with a line that looks like one is parsed."""
    sources = [path for path in paths if extension(path) in SOURCE_EXTENSIONS][:_MAX_HOMES]
    likely = dict.fromkeys(
        use.path for use in uses(code, name, sources, commit) if may_define(use.text, name)
    )
    return [Home(path, found) for path in likely for found in code.definitions(path, commit, name)]


def homes_now(code: Codebase, name: str) -> list[Home]:
    return code.once(homes, name, tuple(code.holders(name)))


def may_define(line: str, name: str) -> bool:
    before, _, after = line.partition(name)
    if before.lstrip().startswith(("import ", "from ", "use ", "using ", "return ")):
        return False
    is_first = len(before.split()) <= 2 and not re.search(r"[(=,<{]|(?<!self)\.$", before)
    is_inside = before.count("(") > before.count(")") and not before.rstrip().endswith(("val", "var"))
    return not is_inside and bool(
        _BEFORE_DEFINITION.search(before) or (is_first and _AFTER_DEFINITION.match(after))
    )


def _name(facts: ClaimFacts, mention: Mention) -> Name:
    code, word = facts.code, mention.value
    holders = code.holders(word)
    if len(holders) < _SURELY_ALIVE:
        code.is_being_edited(*holders)  # then the claim waits for the commit
    if code.once(_is_in_source, word) or code.is_in_uncommitted_code(word):
        return Name(mention, "alive")
    if any(role(path) != "prose" for path in code.now.alike(word)):
        return Name(mention, "alive")  # a module, or a component that is known by its file's name
    defined = homes_now(code, word)
    if defined and not _are_stand_ins(code, defined, facts.written(mention).sha):
        return Name(mention, "alive")
    lingers = any(uses(code, word, holders))
    for commit in _commits_to_search(facts, mention):
        if lost := _lost(code, mention, commit, lingers):
            return _unless_hidden(facts, lost)
    if lingers or _is_in_a_sentence(code, word):
        return Name(mention, "alive")
    return Name(mention, "unseen")


def _are_stand_ins(code: Codebase, defined: list[Home], written: str) -> bool:
    """Whether these are mocks: tests defined the name while the product did, so it did not move there."""
    paths = tuple(home.path for home in defined)
    return all(map(is_test, paths)) and bool(code.once(homes, defined[0].definition.name, paths, written))


def _unless_hidden(facts: ClaimFacts, lost: Name) -> Name:
    """The name may have gone where it cannot be seen: into a submodule, or a file that cannot be read."""
    assert lost.use is not None
    assert lost.seen_in is not None
    code = facts.code
    hiding = [top for top in code.repo.submodules if lost.use.path.startswith(top + "/")]
    hiding += [path for path in code.words.holders(UNREADABLE) if code.changes(path, lost.seen_in.sha)]
    if not hiding:
        return lost
    why = "a submodule" if hiding[0] in code.repo.submodules else "over 2 MB or missing from this clone"
    facts.unknown.append(f"{lost.mention.value} may be in {hiding[0]}, which is {why}")
    return Name(lost.mention, "unknown")


def _commits_to_search(facts: ClaimFacts, mention: Mention) -> list[Commit]:
    """A note may be committed a little ahead of its code, or well behind it."""
    code, written = facts.code, facts.written(mention)
    stance = facts.stance(mention) & ~Stance.GENERATED
    if Stance.DENIED in stance:
        return []
    is_slight = len(mention.value) < _LONG if mention.form == "prose" else not is_compound(mention.value)
    if stance & ~Stance.EXAMPLE or (is_slight and mention.form != "span"):
        return [written]
    history = code.history
    after = code.reads.once(history.sequels, written.sha) if len(history.commits) < _LONG_HISTORY else []
    return [written, *after] if stance else [written, *after, *facts.earlier(mention)[1:]]


def _is_in_source(code: Codebase, word: str) -> bool:
    paths = [path for path in code.holders(word) if is_product_source(path)]
    return len(paths) >= _SURELY_ALIVE or any(uses(code, word, paths))


def _is_in_a_sentence(code: Codebase, word: str) -> bool:
    """In a longer string of the product, as column names are in SQL and event names in log formats."""
    paths = filter(is_product_source, code.holders(word))
    with code.reads.covered_by(watches.word_key(word)):
        texts = (live_code(path, code.text(path), keep_strings=True) for path in paths)
        return any(find_word(text, word) >= 0 for text in texts)


def _lost(code: Codebase, mention: Mention, commit: Commit, lingers: bool) -> Name | None:
    """A name that lingers in tests or workflows is lost only if the product itself had it.

    One that lingers in the product's strings or configuration is lost only if it was a function or a type.
    """
    word = mention.value
    paths = [path for path in candidates(code, word, commit.sha) if role(path) == "code" or not lingers]
    if not paths:
        return None
    is_near = is_in_product(code, word) or _is_in_a_sentence(code, word)
    for home in code.once(homes, word, tuple(paths), commit.sha):
        if not is_near or home.definition.kind != "value":
            found = uses(code, word, [home.path], commit.sha)
            use = next(use for use in found if may_define(use.text, word))
            return Name(mention, "lost", commit, use, home.definition)
    paths = [path for path in paths if extension(path) not in ("txt", "jsonl")]
    used = list(uses(code, word, paths[:6], commit.sha)) if is_compound(word) and not is_near else []
    declared = [use for use in used if may_define(use.text, word)]
    return Name(mention, "lost", commit, (declared or used)[0]) if used else None
