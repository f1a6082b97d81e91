"""Words that may be the names of packages. Many are ordinary words, so they must be set apart as names."""

import re
from collections.abc import Iterator

from signals.anchors.extract import Reading
from signals.anchors.mention import Mention
from store.records import Claim

_NAME = re.compile(r"(?<![\w@/.-])@?[A-Za-z][\w./-]{1,80}(?<![./-])")
_INSIDE_SENTENCE = re.compile(r"[\w,:(+*] ?$")
_ABOUT_PACKAGES = re.compile(
    r"(?i)stack|dependenc|librar|framework|packages|crates|tooling|technolog|依赖|技術|技术"
)


def is_about_packages(claim: Claim) -> bool:
    return any(map(_ABOUT_PACKAGES.search, claim.context[-2:]))


def package_mentions(reading: Reading) -> Iterator[Mention]:
    parts, claim = reading.claim_parts, reading.claim
    if claim.kind == "code":
        return
    programs = {command.words[0].start for command in reading.commands}
    programs |= {span.start for span in parts.code if span.form != "snippet"}
    is_listed = is_about_packages(claim)
    for found in _NAME.finditer(parts.text):
        word, start = found[0], found.start()
        if parts.prose[start] == " ":
            if start in programs:
                yield Mention("dependency", word, start, found.end(), "span")
            continue
        is_proper = word[0].isupper() and _INSIDE_SENTENCE.search(parts.text[max(0, start - 2) : start])
        if is_listed or is_proper or not word.isalpha():
            yield Mention("dependency", word, start, found.end(), "prose")
