"""Tokens that their own shape gives away. docs/privacy.md says why the table is our own."""

import re
from collections.abc import Iterator

from signals.secrets import wording
from signals.secrets.spans import Secret

# The kind, the issuers' prefixes, and what follows one.
_PREFIXED = (
    ("api-key", "sk-", r"[A-Za-z0-9_-]{20,}+"),
    ("api-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ gsk_ xai- pplx-", "[A-Za-z0-9]{20,}+"),
    ("api-key", "AIza GOCSPX- ya29. nvapi- tvly- lsv2_ sb_secret_ xkeysib- PMAK-", "[A-Za-z0-9_-]{20,}+"),
    ("api-key", "SG.", r"[A-Za-z0-9_-]{16,64}+\.[A-Za-z0-9_-]{16,}+"),
    ("api-key", "dapi key-", "[a-f0-9]{32}(?![a-f0-9])"),
    ("aws-key", "AKIA ASIA", "[A-Z0-9]{16}(?![A-Z0-9])"),
    ("token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "[A-Za-z0-9_]{20,}+"),
    ("token", "npm_ hf_ dop_v1_ doo_v1_ shpat_ shpss_ shpca_ lin_api_ sbp_ ntn_", "[A-Za-z0-9]{30,}+"),
    ("token", "rubygems_ pul- dp.pt. nfp_ phx_ pcsk_", "[A-Za-z0-9_]{36,}+"),
    ("token", "glpat- glrt- gldt- glptt- pypi-Ag hvs. hvb. sq0atp- sq0csp- figd_", "[A-Za-z0-9_-]{16,}+"),
    ("token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9_-]{16,}+"),
    ("token", "dckr_pat_ tskey- sntrys_ sntryu_ glsa_ glc_ ATATT3 pscale_", "[A-Za-z0-9_=-]{24,}+"),
    ("token", "r8_ secret_", "[A-Za-z0-9]{36,}+"),
    ("private-key", "AGE-SECRET-KEY-", "[A-Z0-9]{20,}+"),
    ("token", "eyJ", r"[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]*+"),
)
_SHAPES = [(kind, prefix, rest) for kind, prefixes, rest in _PREFIXED for prefix in prefixes.split()]
_TELEGRAM = r"(?<=\d{8}:)AA[\w-]{30,}+"
_KEY_BLOCK = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"((?:[\s\\\"',+>]|[\w/=]++(?= *+(?:[\r\n\\\"'+\t]|--|$))|[\w/=]{16,}+|(?:Proc-Type|DEK-Info):.*+|→)*+)"
)


def find(text: str, lowered: str) -> Iterator[Secret]:
    for kind, prefix, rest in _SHAPES:
        if prefix in text:
            yield from _prefixed(text, kind, prefix, rest)
    if ":AA" in text:
        yield from (Secret("token", *match.span()) for match in re.finditer(_TELEGRAM, text))
    for block in re.finditer(_KEY_BLOCK, text) if "private key" in lowered else ():
        for line in re.finditer(r"\\[nr]|([A-Za-z0-9+/=]{16,})", block[1]):
            if line[1]:
                yield Secret("private-key", block.start(1) + line.start(), block.start(1) + line.end())


def _prefixed(text: str, kind: str, prefix: str, rest: str) -> Iterator[Secret]:
    # These two also occur inside names and tokens, where a search from each would cost quadratic time.
    joined = "A-Za-z0-9_-" if prefix in ("sk-", "eyJ") else "A-Za-z0-9"
    start = re.escape(prefix)
    for match in re.finditer(rf"{start}(?:(?<![{joined}]{start})|(?<=\\[nrt]{start})){rest}", text):
        body = match[0][len(prefix) :][:200]
        is_varied = len(set(body[-16:])) > 4
        if is_varied and not (wording.is_written(body) and not re.search(r"[A-Za-z0-9]{16}", body)):
            yield Secret(kind, *match.span())
