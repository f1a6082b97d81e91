"""Packages, tools and runtimes, and their versions."""

import re
from collections.abc import Iterator
from itertools import islice

from signals.anchors.mention import Mention
from signals.anchors.names import is_compound, parts_of
from signals.anchors.packages import is_about_packages, package_mentions
from signals.facts import builds
from signals.facts.builds import by_alias, requirements, squeezed
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import names
from signals.facts.places import places
from signals.facts.usage import candidates, cut_from, is_in_source, uses
from signals.manifests.dependencies import is_manifest
from signals.manifests.versions import allows, numbers, size_of_difference
from signals.rules.observe import held, observed, proof_of_loss, since
from signals.symbols.files import SOURCE_EXTENSIONS, extension
from signals.symbols.tokens import find_word
from store.records import Proof, Signal

_IMPORT = re.compile(r"\b(?:import|require|from|use|using|extern|include)\b|^\s*\"\S+\"$")
_SETTINGS = ("yml", "yaml", "toml", "json", "ini", "cfg")
_NEARBY = 20  # claims
_WORD = r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+"  # Chinese and Japanese have no spaces
_BEFORE_NOUN = re.compile(r"(?:\.x)?\+? [a-z]{5}")  # as in "React 17 patterns"
_GOES_ON = re.compile(r"(?:\.x)?\+?\)? (?:`|[a-z]{5})")
_FETCHED = ("npx ", "bunx ", "uvx ", "dlx ")
_SET_ELSEWHERE = ("catalog:", "$")  # how a version starts that only says where to look it up
_SHORT = 10  # words; a longer claim may give the version that some other tool needs


def check_dependencies(facts: ClaimFacts) -> Iterator[Signal]:
    code = facts.code
    for mention in package_mentions(facts.reading):
        alias = squeezed(mention.value)
        if not builds.may_be_package(code, alias):
            continue
        if alias in code.once(by_alias, None):
            facts.checked = True
        elif found := _removed(facts, mention, alias):
            builds.require_well_formed(code)
            yield found


def _removed(facts: ClaimFacts, mention: Mention, alias: str) -> Signal | None:
    code = facts.code
    alive = [name.mention.start for name in facts.once(names) if name.state == "alive"]
    if mention.start in alive and is_compound(mention.value):
        return None
    if facts.claim.text.endswith(_FETCHED, 0, mention.start):
        return None
    if code.once(builds.is_in_a_manifest, mention.value.lower()):
        return None
    for true_in in facts.earlier(mention):
        if packages := code.once(by_alias, true_in.sha).get(alias):
            break
    else:
        return None
    package = packages[0]
    if _is_still_used(code, package, alias):
        return None
    path = next(iter(code.once(requirements, true_in.sha)[package]))
    commit = cut_from(code, package, true_in.sha, path)
    what = f"{package} was removed from {path}" if is_manifest(path) else f"{path} was deleted"
    message = f"{what}{since(commit)}, and nothing uses {package} now."
    was_true = held(facts, mention, true_in, commit)
    # A program may be installed by other means.
    is_sure = (was_true or mention.form == "prose") and not _has_another_meaning(code, mention, package)
    if mention.form == "prose" and mention.value.isalnum() and not is_about_packages(facts.claim):
        is_sure = False  # advice about a package may outlive it
    proof = proof_of_loss(was_true, is_sure)
    return observed("dependency-removed", proof, mention, message, commit, [code.evidence(path)], was_in=path)


def _has_another_meaning(code: Codebase, mention: Mention, package: str) -> bool:
    """The word is only the end of the package's name, or the product still has it for something else."""
    word = mention.value
    if mention.form != "prose" or not word.isalpha():
        return False
    if word.islower():
        return word != package.lower()
    return is_in_source(code, word)


def _is_still_used(code: Codebase, package: str, alias: str) -> bool:
    """Under a longer package name, as a module of the project's own, by an import or by a script."""
    listed = (name for name in code.once(requirements, None) if not name.startswith("@types/"))
    if any(alias in squeezed(name) for name in listed):
        return True
    if code.now.alike(package) or code.is_in_uncommitted_code(package):
        return True
    for spelling in dict.fromkeys((package, package.replace("-", "_"), package.replace("-", "."))):
        paths = [path for path in candidates(code, spelling) if not path.endswith("ignore")]
        for use in uses(code, spelling, paths):
            if extension(use.path) not in SOURCE_EXTENSIONS - {"sh", "nix"} or _IMPORT.search(use.text):
                return True
    return False


def check_versions(facts: ClaimFacts) -> Iterator[Signal]:
    for mention in facts.reading.of_kind("version"):
        now = _asked(facts.code, mention, None)
        if not now:
            continue
        facts.checked = True
        if _agrees(mention, now) or facts.code.is_being_edited(*now) or _is_in_a_named_file(facts, mention):
            continue
        if found := _mismatch(facts, mention, now):
            builds.require_well_formed(facts.code)
            yield found


def _is_in_a_named_file(facts: ClaimFacts, mention: Mention) -> bool:
    """The claim may give the version that some tool's settings ask for."""
    if "." not in mention.value:
        return False
    paths = [place.path for place in facts.once(places) if place.state == "present"]
    settings = (path for path in paths if extension(path) in _SETTINGS and not builds.is_build_file(path))
    texts = map(facts.code.text, settings)
    return any(find_word(text, mention.value) >= 0 for text in texts)


def _asked(code: Codebase, mention: Mention, commit: str | None) -> dict[str, str]:
    """The version that each manifest asks for. None is known if one of them has it set elsewhere."""
    alias = squeezed(mention.owner)
    packages = code.once(by_alias, commit).get(alias, [])
    # `inngest` is meant, and not `@inngest/test`, if there are both.
    packages = [package for package in packages if squeezed(package) == alias] or packages
    specs = [pair for package in packages for pair in code.once(requirements, commit)[package].items()]
    if any(spec.startswith(_SET_ELSEWHERE) for _, spec in specs):
        return {}
    return {path: spec for path, spec in specs if re.match(r"[\^~>= v]*\d", spec)}


def _agrees(mention: Mention, specs: dict[str, str]) -> bool:
    return any(allows(squeezed(mention.owner), spec, mention.value) for spec in specs.values())


def _mismatch(facts: ClaimFacts, mention: Mention, now: dict[str, str]) -> Signal | None:
    code = facts.code
    path = next(iter(now))
    spec = now[path].partition(" || ")[0]
    if spec.count(".") == 2 and find_word(facts.claim.text, spec) >= 0:
        return None  # the claim gives the right version too
    agreeing = (c for c in facts.earlier(mention) if _agrees(mention, _asked(code, mention, c.sha)))
    true_in = next(agreeing, None)
    commit, was_true = None, False
    if true_in:
        if old := _asked(code, mention, true_in.sha).get(path):
            commit = cut_from(code, old.partition(" || ")[0], true_in.sha, path)
        was_true = held(facts, mention, true_in, commit)
    elif _is_named_for_contrast(facts, mention, now) or _fits_a_relative(code, mention):
        return None
    message = f"{path} asks for {mention.owner} {spec}, not {mention.value}."
    if commit:
        message += f" It changed{since(commit)}."
    proof, subject = _proof(facts, mention, spec, was_true), f"{mention.owner} {mention.value}"
    evidence = [code.evidence(path, text=f"{mention.owner} {spec}")]
    new = ".".join(map(str, numbers(spec)[: len(numbers(mention.value))]))
    return observed("version-mismatch", proof, mention, message, commit, evidence, path, new, subject)


def _is_named_for_contrast(facts: ClaimFacts, mention: Mention, now: dict[str, str]) -> bool:
    """The version was never right, and the note gives the one that is, or dates features by several."""
    owner = mention.owner
    naming = (claim for claim in facts.neighbours.of_note(facts.claim.file or "") if owner in claim.text)
    readings = map(facts.neighbours.reading, islice(naming, _NEARBY))
    versions = [other for reading in readings for other in reading.of_kind("version") if other.owner == owner]
    floors = {other.value for other in versions if other.value.endswith("+")}
    return len(floors) > 1 or any(_agrees(other, now) for other in versions)


def _fits_a_relative(code: Codebase, mention: Mention) -> bool:
    """The version may be that of a package with a longer name, as in "Lucide React 0.5"."""
    alias, said = squeezed(mention.owner), numbers(mention.value)
    for name, specs in code.once(requirements, None).items():
        if alias + mention.value in parts_of(name):
            return True  # the number is part of the name, as in `material3`
        fits = (
            spec.startswith(_SET_ELSEWHERE) or numbers(spec)[: len(said)] == said for spec in specs.values()
        )
        if alias in parts_of(name) and any(fits):
            return True
    return False


def _proof(facts: ClaimFacts, mention: Mention, spec: str, was_true: bool) -> Proof:
    said = numbers(mention.value)
    size = size_of_difference(squeezed(mention.owner), spec, mention.value)
    if size == "patch":
        return "changed"
    prose = facts.reading.claim_parts.prose
    is_before_noun = bool(_BEFORE_NOUN.match(prose, mention.end))
    # A floor with more words after it says which version brought the thing: "the Go 1.24+ `b.Loop()` idiom".
    is_since = mention.value.endswith("+") and bool(_GOES_ON.match(facts.claim.text, mention.end))
    if was_true:
        is_late = len(re.findall(_WORD, prose[: mention.start])) > _SHORT * 2
        return proof_of_loss(held=True, is_sure=size == "major" and not is_since and not is_late)
    if mention.value.endswith("+") and prose[mention.end :].startswith(("+)", ")")):
        return "changed"  # it says which version brought the thing
    if len(said) == 1 and abs(said[0] - numbers(spec)[0]) > 4:
        return "changed"  # some other number may follow the name
    is_aside = is_before_noun or is_since or len(re.findall(_WORD, prose)) > _SHORT
    return "probably-broke" if size == "minor" or is_aside else "contradicted"
