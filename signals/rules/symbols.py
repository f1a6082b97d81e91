"""The names of functions, types, fields and variables."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound, parts_of, respellings
from signals.anchors.paths import is_placeholder
from signals.facts import grounding
from signals.facts.builds import package_words, project_words
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.definitions import changed_definition, new_name
from signals.facts.names import Home, Name, homes, homes_now, may_define, names
from signals.facts.places import places
from signals.facts.usage import Use, cut_from, live_with, removal, uses
from signals.facts.words import UNREADABLE
from signals.git.history import Commit
from signals.rules.observe import held, observed, proof_of_loss, since
from signals.symbols.files import SOURCE_EXTENSIONS, extension, may_be_build_file, role
from signals.symbols.tokens import find_word
from store.records import Proof, Signal

_MOCK = re.compile(r"(?i)mock|fake|stub")
_IMPORT = re.compile(r"\s*(?:import|from|use|using) ")


def check_symbols(facts: ClaimFacts) -> Iterator[Signal]:
    for name in facts.once(names):
        if name.seen_in and name.use:
            yield from _removed(facts, name, name.seen_in, name.use)
        elif name.state == "unseen":
            yield from _missing(facts, name.mention)
        elif name.state == "alive" and name.mention.form != "argument":
            yield from _moved(facts, name.mention)
            yield from _changed(facts, name.mention)


def _removed(facts: ClaimFacts, name: Name, seen_in: Commit, use: Use) -> Iterator[Signal]:
    code, mention, word = facts.code, name.mention, name.mention.value
    if f"<{word}>" in facts.claim.text or use.path in code.ignores:
        return
    if mention.form == "prose" and code.now.matching(f"*{word}.*"):
        return  # a kind of thing, such as a ViewController, of which others are left
    is_own = _was_own(facts, name, seen_in.sha, use)
    if not is_own and mention.form != "span":
        return
    cut = code.once(removal, word, seen_in.sha, use.path)
    commit = cut.commit if cut else None
    new = new_name(code, word, cut) if cut else None
    what = f"was renamed to {new}" if new else f"was removed from {use.path}"
    message = f"{word} {what}{since(commit)}, and no live code has that name now."
    # Outside code marks, and inside a longer piece of code, a name is as often an instance or a story.
    is_named = mention.form == "span" or new is not None or facts.claim.kind == "code"
    is_sure = is_own and is_named and (new is not None or not _may_live_on(facts, word, use))
    proof = proof_of_loss(held(facts, mention, seen_in, commit), is_sure)
    evidence = [code.evidence(use.path, text=use.text)]
    yield observed("symbol-removed", proof, mention, message, commit, evidence, use.path, new)


def _may_live_on(facts: ClaimFacts, word: str, use: Use) -> bool:
    """As a helper of the tests, as the default of a tool, or in the story of another package."""
    if any(not _MOCK.search(home.path) for home in homes_now(facts.code, word)):
        return True
    is_setting = extension(use.path) not in SOURCE_EXTENSIONS and not word.isupper()
    return is_setting or not facts.covers(use.path)


def _was_own(facts: ClaimFacts, name: Name, commit: str, use: Use) -> bool:
    """Whether the words mean a name of the project's, and not a library's or an ordinary word."""
    mention, word, definition = name.mention, name.mention.value, name.definition
    if definition is None and _was_imported(facts.code, word, commit):
        return False
    if word.isupper() and "_" in word:
        return _was_read_by_the_project(facts.code, name, commit, use.path)
    is_ordinary_word = (word.islower() or word.isupper()) and not is_compound(word)
    if is_ordinary_word and not mention.is_call:
        return False
    if Stance.EXAMPLE in facts.stance(mention) and role(use.path) != "code":
        return False
    if definition and definition.kind == "type" and facts.claim.kind == "code":
        return not may_define(facts.claim.text, word)  # a sample may make up a type of its own
    if definition and definition.kind != "value":
        return True
    if mention.form != "span":
        return definition is not None and facts.claim.kind == "code"
    if Stance.EXAMPLE in facts.stance(mention) or not facts.is_authority(use.path):
        return False
    is_key = re.search(rf"[\"']{word}[\"']", use.text) and "import" not in use.text
    return bool(definition or is_key or may_define(use.text, word))


def _was_imported(code: Codebase, word: str, commit: str) -> bool:
    return any(_IMPORT.match(use.text) for use in uses(code, word, code.holders(word, commit), commit))


def _was_read_by_the_project(code: Codebase, name: Name, commit: str, path: str) -> bool:
    """Other programs read variables too: those that the project only sets, or that bear a package's name."""
    word = name.mention.value
    holders = code.holders(word, commit)
    if name.definition and extension(path) != "sh":
        return True
    if all(_sets(use.text, word) for use in uses(code, word, holders, commit)):
        return False
    if any(map(may_be_build_file, holders)):
        return True
    if is_placeholder(word) or SOURCE_EXTENSIONS.isdisjoint(map(extension, holders)):
        return False
    return code.once(package_words).isdisjoint(part for part in parts_of(word)[:-1] if len(part) > 4)


def _sets(line: str, variable: str) -> bool:
    return bool(re.search(rf"""(?<![${{]){variable}["']?\]?\s*=(?!=)""", line))


def _missing(facts: ClaimFacts, mention: Mention) -> Iterator[Signal]:
    code, word = facts.code, mention.value
    if mention.form != "span" or is_placeholder(word) or not (is_compound(word) or mention.owner):
        return
    if code.gone.alike(word) or facts.stance(mention) & ~Stance.GENERATED:
        return  # `module-removed` can say when it went
    if not code.history.complete:
        facts.unknown.append(f"{word} is not in the code, and this clone lacks the history to say if it was")
        return
    if code.dating.is_past_the_cap(facts.claim) or any(map(code.holders, respellings(word))):
        return
    message = f"{word} is nowhere in the code, nor was it when this was written."
    yield observed("symbol-missing", _proof_of_absence(facts, mention), mention, message, strength=0.4)


def _proof_of_absence(facts: ClaimFacts, mention: Mention) -> Proof:
    code = facts.code
    if code.repo.submodules or code.words.holders(UNREADABLE):
        return "unseen"  # it may be in code that cannot be read here
    if code.holders(mention.value):
        return "unseen"  # the note may mean the comment that has it
    if mention.value.isupper():
        return "never" if _is_own_variable(facts, mention.value) else "unseen"
    if _has_plain_owner(facts, mention):
        proof = "contradicted"
    elif facts.opens_entry(mention.start) and _is_listed_with_own_names(facts):
        proof = "never-by-name"
    else:
        return "unseen"
    return "unseen" if _may_be_assembled(facts, mention.value) else proof


def _is_listed_with_own_names(facts: ClaimFacts) -> bool:
    """A list of a library's names resolves too, but the project defines none of them."""
    others = sorted(grounding.of_list(facts, "symbol").resolved)[:6]
    return sum(bool(homes_now(facts.code, word)) for word in others) * 2 > len(others)


def _may_be_assembled(facts: ClaimFacts, word: str) -> bool:
    """The code has its start or its end, as in `getattr(self, f"report_{period}")`."""
    cuts = [at for at, character in enumerate(word) if character == "_" and at]
    fragments = [fragment for at in cuts for fragment in (word[: at + 1], word[at:])]
    facts.code.words.expect(fragments)
    return any(map(facts.code.holders, fragments))


def _is_own_variable(facts: ClaimFacts, word: str) -> bool:
    """It starts with the project's name, and the code does not put such names together from a prefix."""
    code, prefix = facts.code, parts_of(word)[0]
    if prefix not in code.once(project_words) or code.holders(f"{prefix.upper()}_"):
        return False
    spellings = (prefix, prefix.upper(), f"{prefix}_")
    found = (use for spelling in spellings for use in uses(code, spelling, code.holders(spelling)))
    return not any(re.search(r"(?i)prefix|env", use.text) for use in found)


def _has_plain_owner(facts: ClaimFacts, mention: Mention) -> bool:
    """It is said to be a member of a type of the project's, which inherits and derives nothing."""
    found = homes_now(facts.code, mention.owner) if is_compound(mention.owner) else []
    if len(found) != 1 or found[0].definition.kind != "type":
        return False
    if extension(found[0].path) in ("rs", "rb", "java", "kt", "swift"):
        return False  # members can be added elsewhere
    *above, first = ["", *facts.code.live(found[0].path).split("\n")[: found[0].definition.line]]
    if above[-1].lstrip().startswith(("@", "[")):
        return False
    return bool(re.search(rf"\b{mention.owner}(?::| (?:struct )?\{{)\s*$", first))


def _moved(facts: ClaimFacts, mention: Mention) -> Iterator[Signal]:
    code, word = facts.code, mention.value
    files = [place.path for place in facts.once(places) if place.state == "present" and len(place.paths) == 1]
    files = [path for path in files if extension(path) in SOURCE_EXTENSIONS]
    old = _left_file(facts, mention, files) or _left_type(facts, mention)
    if old is None or code.is_being_edited(old.path):
        return
    now = homes_now(code, word)
    commit = cut_from(code, word, facts.written(mention).sha, old.path)
    message = f"{word} left {old.path if old.path in files else old.definition.owner}{since(commit)}."
    new = now[0].path if len(now) == 1 else None
    if new:
        message += f" It is defined in {new}."
    # A method may have gone to a base class. Among several names, one may be there for another reason.
    is_placed = old.path in files and len(facts.reading.of_kind("symbol")) == 1 and mention.form != "snippet"
    proof = proof_of_loss(held=True, is_sure=is_placed or not now)
    evidence = [code.evidence(old.path), *(code.evidence(h.path, h.definition.line) for h in now[:1])]
    yield observed("symbol-moved", proof, mention, message, commit, evidence, old.path, new)


def _left_file(facts: ClaimFacts, mention: Mention, files: list[str]) -> Home | None:
    code, word, written = facts.code, mention.value, facts.written(mention).sha
    changed = tuple(path for path in files if code.changes(path, written))
    if not changed or any(find_word(live_with(code, word, path), word) >= 0 for path in files):
        return None
    return next(iter(code.once(homes, word, changed, written)), None)


def _left_type(facts: ClaimFacts, mention: Mention) -> Home | None:
    code, word, owner = facts.code, mention.value, mention.owner
    if not owner[:1].isupper():
        return None
    written, holders = facts.written(mention).sha, code.holders(word)
    both = tuple(path for path in code.holders(owner) if path in holders)
    changed = tuple(path for path in code.holders(owner) if path not in both and code.changes(path, written))
    was = [home for home in code.once(homes, word, changed, written) if home.definition.owner == owner]
    if not was or any(home.definition.owner == owner for home in code.once(homes, word, both)):
        return None
    return was[0]


def _changed(facts: ClaimFacts, mention: Mention) -> Iterator[Signal]:
    is_name = is_compound(mention.value) or mention.is_call or mention.value[0].isupper()
    if not is_name or facts.claim.kind in ("code", "heading"):
        return
    if use := facts.code.once(changed_definition, mention.value, facts.written(mention).sha):
        message = f"The definition of {mention.value} in {use.path} has changed since this was written."
        evidence = [facts.code.evidence(use.path, use.line)]
        yield observed("definition-changed", "changed", mention, message, None, evidence, strength=0.4)
