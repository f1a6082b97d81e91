"""Tells whether a lesson concerns one person or machine, and so must stay out of tracked files."""

import ipaddress
import re

from store.findings import Finding

_SIGNS = re.compile(
    r"""(?x)
    (?<![\w.]) (?: ~/ | \$HOME\b | /(?:home|Users|root|Volumes|mnt|media)/ | [A-Za-z]:\\Users\\ )
    | \.ssh/ | \bid_(?:rsa|ed25519|ecdsa)\b | \w\.(?:pem|ppk|p12)\b                # keys
    | \w @ (?!github\.com|gitlab\.com) [A-Za-z][\w-]*+ \.[A-Za-z]                  # an account or an email
    | \b (?:ssh|scp|rsync) \ [^`\n@]{0,80} \w@\w
    | [\w-] \. (?:lan|internal|home\.arpa|ts\.net|local(?=[:/]\w)) \b (?!\.\w)      # a private host
    | \b [Mm]y \ (?:machine|laptop|computer|Mac|PC|account)\b
    """
)
_ADDRESS = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[0-9a-f]{1,4}::?){2,7}[0-9a-f]{1,4}\b")


def is_personal(finding: Finding) -> bool:
    """The model may say so. It cannot say otherwise of an address, a home folder or a key."""
    return finding.personal or holds_personal_detail(finding.text)


def holds_personal_detail(text: str) -> bool:
    return bool(_SIGNS.search(text)) or any(map(_is_a_host, _ADDRESS.findall(text)))


def _is_a_host(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified)
