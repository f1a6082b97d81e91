"""The rule `version-mismatch`."""

import re
from collections.abc import Iterator
from itertools import islice

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.facts.builds import by_alias, requirements, squeezed
from signals.facts.claim import ClaimFacts
from signals.facts.usage import removal
from signals.rules.rule import Remark, level_of_loss, rule, since
from store.records import Level

Version = tuple[int, ...]

# For each runtime, how many numbers make a release that matters.
_RUNTIMES = {
    "python": 2,
    "go": 2,
    "rust": 2,
    "ruby": 2,
    "php": 2,
    "bun": 2,
    "node": 1,
    "java": 1,
    "dotnet": 1,
}
_NEARBY = 20  # claims
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_SHORT = 10  # words; a longer claim may give the version that some other tool needs


@rule("version-mismatch")
def version_mismatch(facts: ClaimFacts) -> Iterator[Remark]:
    """The note gives a runtime or a package a version that the manifests rule out."""
    code = facts.code
    for mention in facts.reading.of_kind("version"):
        facts.watch(watches.BUILD)
        now = _asked(facts, mention, None)
        facts.checked |= bool(now)
        if not now or _agrees(mention, now) or any(path in code.uncommitted for path in now):
            continue
        path, spec = next(iter(now.items()))
        true_in = next(
            (c for c in facts.earlier(mention) if _agrees(mention, _asked(facts, mention, c.sha))), None
        )
        if (
            true_in is None
            and _numbers(mention.value) > _numbers(spec)
            and _knows_better(facts, mention, now)
        ):
            continue
        level = _level(facts, mention, _numbers(spec), true_in == facts.written(mention))
        old = _asked(facts, mention, true_in.sha).get(path) if true_in else None
        cut = code.once(removal, old, true_in.sha, path, False) if true_in and old and level else None
        commit = cut.commit if cut else None
        new = ".".join(map(str, _numbers(spec)[: len(_numbers(mention.value))]))
        message = f"{path} asks for {mention.owner} {spec}, not {mention.value}."
        message += f" It changed{since(commit)}." if commit else ""
        if level:
            evidence = (code.evidence(path, text=f"{mention.owner} {spec}"),)
            fix = facts.replaced(mention, new)
            yield Remark(
                level, mention, message, 0.5, commit, fix, evidence, f"{mention.owner} {mention.value}"
            )


def _asked(facts: ClaimFacts, mention: Mention, commit: str | None) -> dict[str, str]:
    """The version that each manifest asks for."""
    code = facts.code
    packages = code.once(by_alias, commit).get(squeezed(mention.owner), ())
    specs = (pair for package in packages for pair in code.once(requirements, commit)[package].items())
    return {path: spec for path, spec in specs if re.match(r"[\^~>= v]*\d", spec)}


def _knows_better(facts: ClaimFacts, mention: Mention, now: dict[str, str]) -> bool:
    """A section that also gives the right version names a newer one for contrast."""
    claim, owner = facts.claim, mention.owner
    section = (c for c in facts.neighbours.of_note(claim.file or "") if c.context == claim.context)
    readings = map(facts.neighbours.reading, islice((c for c in section if owner in c.text), _NEARBY))
    versions = (other for reading in readings for other in reading.of_kind("version"))
    return any(other.owner == owner and _agrees(other, now) for other in versions)


def _numbers(text: str) -> Version:
    found = re.search(r"\d{1,9}(?:\.\d{1,9}){0,2}", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def _agrees(mention: Mention, specs: dict[str, str]) -> bool:
    said, runtime = _numbers(mention.value), squeezed(mention.owner) in _RUNTIMES
    for spec in (part.strip() for whole in specs.values() for part in whole.split("||")):
        asked = _numbers(spec)
        length = min(len(said), len(asked))
        is_newer = said[:length] > asked[:length]
        is_allowed = spec.startswith(">") or runtime or (spec.startswith(("^", "~")) and said[0] == asked[0])
        # "React 18+" stays true of 19. "Python 3.9+" does not once 3.12 is the least that works.
        is_floor = mention.value.endswith("+") and not is_newer and not (runtime and _is_floor(mention, spec))
        if said[:length] == asked[:length] or (is_newer and is_allowed) or is_floor:
            return True
    return False


def _is_floor(mention: Mention, spec: str) -> bool:
    return spec.startswith((">", "^")) or squeezed(mention.owner) in ("go", "rust")


def _level(facts: ClaimFacts, mention: Mention, asked: Version, was_true: bool) -> Level | None:
    said, runtime = _numbers(mention.value), squeezed(mention.owner)
    level = level_of_loss(facts.stance(mention) & ~Stance.GENERATED, was_true)
    major = _RUNTIMES.get(runtime, 2 if said[0] == 0 else 1)
    is_aside = not was_true and len(_WORD.findall(facts.reading.claim_parts.prose)) > _SHORT
    is_minor = said[:major] == asked[:major]
    if not was_true and len(said) == 1 and abs(said[0] - asked[0]) > 4:
        return None  # some other number that follows the name
    return "suspect" if level and (is_aside or is_minor) else level
