"""The rule `count-changed`.

Prose does not say how to count, so history does: a measure is taken to be the writer's if it gave the
stated number when the note was written.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import homes, names
from signals.facts.places import places
from signals.manifests.documents import load, table
from signals.rules.rule import Remark, level_of_loss, rule
from signals.symbols.files import is_test

Measure = Callable[[str | None], int]  # of a commit

_TOLERANCE = 0.2
_ROUGH = ("lines", "loc")
_NOT_COUNTABLE = {
    "seconds",
    "minutes",
    "hours",
    "days",
    "weeks",
    "times",
    "characters",
    "chars",
    "bytes",
    "tokens",
}
_TEST = re.compile(
    r"^\s*(?:(?:async )?def test|func Test|(?:it|test)\(|#\[(?:\w+::)?test|@Test|\[(?:Fact|Test))", re.M
)


@rule("count-changed")
def count_changed(facts: ClaimFacts) -> Iterator[Remark]:
    """A count was right when it was written, and is now off by more than a fifth."""
    for mention in facts.reading.of_kind("count"):
        if mention.owner in _NOT_COUNTABLE:
            continue
        said, written = int(mention.value), facts.written(mention).sha
        slack = said // 10 if mention.owner in _ROUGH else 0
        fitting = [
            (path, m(None)) for path, m in _measures(facts, mention) if abs(m(written) - said) <= slack
        ]
        facts.checked |= bool(fitting)
        if not fitting or any(abs(now - said) <= slack or not now for _, now in fitting):
            continue
        path, now = min(fitting, key=lambda pair: abs(pair[1] - said))
        level = level_of_loss(facts.stance(mention) & ~Stance.GENERATED, was_true=True)
        drift = abs(now - said) / said / (2.5 if mention.owner in _ROUGH else 1)
        is_spelt_out = not facts.claim.text[mention.start].isdigit()
        if level:
            yield Remark(
                level if drift > _TOLERANCE else None,
                mention,
                f"{path} had {said} {mention.owner} when this was written, and has {now} now.",
                0.4,
                fix=None if is_spelt_out else facts.replaced(mention, str(now)),
                evidence=(facts.code.evidence(path, text=f"{now} {mention.owner}"),),
                subject=f"{said} {mention.owner}",
            )


def _measures(facts: ClaimFacts, mention: Mention) -> Iterator[tuple[str, Measure]]:
    code, noun = facts.code, mention.owner
    named = [place.path for place in facts.once(places) if place.state == "present"][:4]
    facts.watch(watches.name_key(noun))
    called = [path for path in code.now.ending(noun) if path in code.now.folders and not is_test(path + "/")]
    for path in dict.fromkeys(
        [*named, *(called if len(called) <= 2 and not facts.reading.claim_parts.code else ())]
    ):
        if path in code.now.files:
            yield path, partial(_in_file, code, path, noun)
        elif noun not in _ROUGH and (noun != "tests"):
            yield from (
                (path, partial(_in_folder, code, path, way)) for way in ("folders", "files", "own", "all")
            )
    for name in facts.once(names):
        word = name.mention.value
        if name.state == "alive" and word[0].isupper() and name.mention.form == "span":
            for home in code.once(homes, word, tuple(facts.holders(word)))[:1]:
                yield from ((home.path, partial(_in_type, code, home.path, word, way)) for way in (noun, ""))


def _in_folder(code: Codebase, folder: str, way: str, commit: str | None) -> int:
    listing = code.files_at(commit) if commit else code.now
    paths = listing.below(folder) if way == "all" else listing.inside(folder)
    paths = [path for path in paths if (path in listing.files) != (way == "folders")]
    boilerplate = (".", "_", "index.", "mod.rs", "README", "base.")
    return sum(
        way != "own" or not (is_test(p) or posixpath.basename(p).startswith(boilerplate)) for p in paths
    )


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
