"""The rule `dependency-removed`."""

import re
from collections.abc import Iterator

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.facts.builds import build_files, by_alias, past_aliases, requirements, squeezed
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import names
from signals.facts.usage import candidates, is_in_dirty_code, removal, uses
from signals.manifests.dependencies import is_manifest
from signals.rules.rule import Remark, level_of_loss, rule, since
from signals.symbols.files import SOURCE_EXTENSIONS, extension
from signals.symbols.tokens import find_word, words_in

_NAME = re.compile(r"(?<![\w@/.-])@?[A-Za-z][\w./-]{1,80}(?<![./-])")
_ABOUT_PACKAGES = re.compile(
    r"(?i)stack|dependenc|librar|framework|packages|crates|tooling|technolog|依赖|技術|技术"
)
_IMPORT = re.compile(r"\b(?:import|require|from|use|using|extern|include)\b|^\s*\"\S+\"$")


@rule("dependency-removed")
def dependency_removed(facts: ClaimFacts) -> Iterator[Remark]:
    """The note names a package or a tool that the manifests listed, and that nothing lists or imports now."""
    code = facts.code
    for mention in _named(facts) if code.once(build_files) else ():
        alias = squeezed(mention.value)
        if alias in code.once(by_alias, None):
            facts.watch(watches.BUILD)
            facts.checked = True
        elif alias in code.once(past_aliases):
            facts.watch(watches.BUILD)
            yield from _judge(facts, mention, alias)


def _named(facts: ClaimFacts) -> Iterator[Mention]:
    """Many packages are named by ordinary words, so a word counts only where it is set apart as a name."""
    claim_parts, claim = facts.reading.claim_parts, facts.claim
    programs = {command.words[0].start for command in facts.reading.commands}
    programs |= {code_span.start for code_span in claim_parts.code if code_span.form != "snippet"}
    is_about_packages = any(map(_ABOUT_PACKAGES.search, claim.context[-2:]))
    for found in _NAME.finditer(claim_parts.text) if claim.kind != "code" else ():
        word, is_code = found[0], claim_parts.prose[found.start()] == " "
        is_proper = word[0].isupper() and bool(
            re.search(r"[\w,:(+*] ?$", claim_parts.text[max(0, found.start() - 2) : found.start()])
        )
        if found.start() in programs if is_code else is_about_packages or is_proper or not word.isalpha():
            yield Mention("dependency", word, found.start(), found.end(), "span" if is_code else "prose")


def _judge(facts: ClaimFacts, mention: Mention, alias: str) -> Iterator[Remark]:
    code = facts.code
    is_symbol = any(
        name.mention.start == mention.start and name.state == "alive" for name in facts.once(names)
    )
    if (is_symbol and is_compound(mention.value)) or code.once(_is_in_build_files, mention.value.lower()):
        return
    for commit in facts.earlier(mention)[: 1 if facts.stance(mention) else None]:
        if packages := code.once(by_alias, commit.sha).get(alias):
            package = packages[0]
            level = level_of_loss(facts.stance(mention), commit == facts.written(mention))
            if level and facts.stance(mention) & (Stance.PAST | Stance.DISCURSIVE | Stance.PLANNED):
                level = "suspect"
            if level is None or _is_still_used(facts, package, alias):
                return
            path = next(iter(code.once(requirements, commit.sha)[package]))
            cut = code.once(removal, package, commit.sha, path, False) if is_manifest(path) else None
            deletions = [change.commit for change in code.history.changes(path)[-1:] if change.status == "D"]
            broke_in = cut.commit if cut else next(iter(deletions), None)
            what = f"{package} was removed from {path}" if is_manifest(path) else f"{path} was deleted"
            message = f"{what}{since(broke_in)}, and nothing uses {package} now."
            yield Remark(level, mention, message, 0.6, broke_in, evidence=(code.evidence(path),))
            return


def _is_in_build_files(code: Codebase, word: str) -> bool:
    texts = (code.live(path).lower() for path in code.once(build_files) if is_manifest(path))
    return any(find_word(text, word) >= 0 for text in texts)


def _is_still_used(facts: ClaimFacts, package: str, alias: str) -> bool:
    """Under a longer package name, as a module of the project's own, by an import or by a script."""
    code = facts.code
    if any(
        alias in squeezed(name) for name in code.once(requirements, None) if not name.startswith("@types/")
    ):
        return True
    facts.watch(watches.name_key(package), *map(watches.word_key, words_in(package)))
    if code.now.alike(package) or is_in_dirty_code(code, package):
        return True
    for spelling in dict.fromkeys((package, package.replace("-", "_"))):
        paths = [path for path in candidates(code, spelling) if not path.endswith("ignore")]
        for use in uses(code, spelling, paths):
            if extension(use.path) not in SOURCE_EXTENSIONS - {"sh", "nix"} or _IMPORT.search(use.text):
                return True
    return False
