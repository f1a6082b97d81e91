"""Counts of files, folders, lines, tests and members.

Prose does not say how to count, so history does: a measure is taken to be the writer's if it gave the
stated number when the note was written.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from signals.anchors.mention import Mention
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import homes_now, names
from signals.facts.places import places
from signals.manifests.documents import load, table
from signals.rules.observe import observed, proof_of_loss
from signals.symbols.files import is_test
from signals.text.english import word_set
from store.records import Signal

Measure = Callable[[str | None], int]  # of a commit

_FEW = 5  # one of the many ways to count fits a smaller number too easily
_ROUGH = ("lines", "loc")
_NOT_COUNTABLE = word_set("seconds minutes hours days weeks times characters chars bytes tokens")
_BOILERPLATE = (".", "_", "index.", "mod.rs", "README", "base.")
_TEST = re.compile(
    r"^\s*(?:(?:async )?def test|func Test|(?:it|test)\(|#\[(?:\w+::)?test|@Test|\[(?:Fact|Test))", re.M
)


def check_counts(facts: ClaimFacts) -> Iterator[Signal]:
    for mention in facts.reading.of_kind("count"):
        if mention.owner not in _NOT_COUNTABLE:
            yield from _check_count(facts, mention, int(mention.value), mention.owner)


def _check_count(facts: ClaimFacts, mention: Mention, said: int, noun: str) -> Iterator[Signal]:
    slack, tolerance = (said // 10, 0.5) if noun in _ROUGH else (0, 0.2)
    written = facts.written(mention).sha
    fitting = [(path, m(None)) for path, m in _measures(facts, noun) if abs(m(written) - said) <= slack]
    if not fitting:
        return
    facts.checked = True
    path, now = min(fitting, key=lambda pair: abs(pair[1] - said))
    if abs(now - said) <= slack or not all(count for _, count in fitting):
        return
    proof = "changed"
    if abs(now - said) / said > tolerance:
        may_be_chance = said < _FEW and posixpath.basename(path) != noun
        proof = proof_of_loss(held=True, is_sure=not may_be_chance)
    message = f"{path} had {said} {noun} when this was written, and has {now} now."
    evidence = [facts.code.evidence(path, text=f"{now} {noun}")]
    yield observed("count-changed", proof, mention, message, None, evidence, path, str(now), f"{said} {noun}")


def _measures(facts: ClaimFacts, noun: str) -> Iterator[tuple[str, Measure]]:
    code = facts.code
    paths = [place.path for place in facts.once(places) if place.state == "present"][:4]
    called = [path for path in code.now.ending(noun) if code.now.has_folder(path) and not is_test(path + "/")]
    if len(called) <= 2 and not facts.reading.claim_parts.code:
        paths += called
    paths += [folder for folder in called if posixpath.dirname(folder) in paths]
    for path in dict.fromkeys(paths):
        if code.now.has_file(path):
            yield path, partial(_in_file, code, path, noun)
        elif noun not in (*_ROUGH, "tests"):
            for way in ("folders", "files", "own", "all"):
                yield path, partial(_in_folder, code, path, way)
    for name in facts.once(names):
        word = name.mention.value
        if name.state == "alive" and word[0].isupper() and name.mention.form == "span":
            for home in homes_now(code, word)[:1]:
                yield from ((home.path, partial(_in_type, code, home.path, word, way)) for way in (noun, ""))


def _in_folder(code: Codebase, folder: str, way: str, commit: str | None) -> int:
    files = code.now.below(folder)
    if commit:
        files = [file for file in files + code.gone.below(folder) if code.existed(file, commit)]
    inner = [file.removeprefix(folder + "/") for file in files]
    if way == "all":
        return len(inner)
    if way == "folders":
        return len({path.partition("/")[0] for path in inner if "/" in path})
    direct = [name for name in inner if "/" not in name]
    if way == "files":
        return len(direct)
    return sum(not is_test(f"{folder}/{name}") and not name.startswith(_BOILERPLATE) for name in direct)


def _in_file(code: Codebase, path: str, noun: str, commit: str | None) -> int:
    text = code.text(path, commit)
    if noun in _ROUGH:
        return text.count("\n")
    if noun in ("tests", "cases"):
        return len(_TEST.findall(text))
    if path.endswith((".yml", ".yaml", ".json", ".toml")):
        return len(table(load(path, text), noun))
    keyword = re.escape(noun.removesuffix("s"))
    return len(re.findall(rf"(?im)^\s{{0,8}}(?:export |pub |create |@(?:\w+\.)?)?{keyword}\b", text))


def _in_type(code: Codebase, path: str, name: str, noun: str, commit: str | None) -> int:
    """With a noun, the names in the definition that end in it. With none, the members."""
    found = code.definitions(path, commit)
    if not noun:
        return sum(member.owner == name and member.kind == "value" for member in found)
    lines = code.live(path, commit).split("\n")
    body = "\n".join(line for d in found if d.name == name for line in lines[d.line - 1 : d.end_line])
    return len({word for word in re.findall(r"\w+", body) if word.lower().endswith(noun.removesuffix("s"))})
