"""Tells what people write (placeholders, code, paths, prose) from what a generator makes.

Each test is of the whole value. No single character, such as a leading `$` or `*`, spares one.
"""

import re

from signals.secrets.spans import ANY_MARK

_PART = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# Words that stand where a secret would: in the code that fetches one, its type, or a remark on it.
_FAMILIAR = frozenset(
    re.findall(
        r"\w+",
        """password passwd pass passphrase secret secrets token tokens credential credentials creds key keys
        auth api bearer env environ getenv config conf cfg settings options opts args params request req self
        this user username admin input value data form body get read load new await process hash hashed
        str string text bytes bool boolean int number array uint optional option required varchar any
        true false null none nil undefined unknown empty unset missing invalid expired disabled yes not
        the test mock fake dummy example sample placeholder redacted hidden masked your here
        name file path http https""",
    )
)
_NO_VALUE = (
    r"(?i)pass(?:word|wd)?|pwd|secret|token|(?:api[-_]?)?key|true|false|null|none|nil|undefined|str(?:ing)?"
    r"|required|optional|change[-_]?me|redacted|\(secret removed\)|%[sqv]|\$\d|\{\d?\}|\\n|n/a"
    r"|(?:[a-z]{2,10}[-_]){0,3}(?:x{3,}|\*{3,}|\.{3}|…)|[\W_]{0,4}|([^\w\s])\1+"
)
_TO_FILL_IN = r"(?i)(?<![a-z])(?:your|example|placeholder)|[-_]here$"
_VARIABLE = r"\$[A-Z]{2,}(?:_[A-Z0-9]+)+|\$\{\w+\}|\$?\{\{ .* \}\}|\$\([a-z][\w-]* .*\)"
_TEMPLATE = r"\$[\w:]+|[$#]?\{.+\}|\$\(.+\)|<.+>|\[.+\]|%\w+%|%\(\w+\)s"
_CODE = r"[&*!@:$(\[{]{0,3}[A-Za-z_][\w$]*+(?:(?:\??\.|::|->)[\w$]++)*+(?:[(\[<{|)>:].*|[!?,;}\]]*)"
_PATH = r"(?:\w+://|[A-Z]:\\|[~.$]{0,2})[\w.@:{}*-]*+(?:[/\\][\w.@{}*-]*+)++"


def _is_word(part: str) -> bool:
    """It could be spoken."""
    word = part.lower()
    if word in _FAMILIAR:
        return True
    return bool(re.search("[aeiouy]", word)) and not re.search(r"[^aeiouy]{5}|q[^ul]|[jxz][^aeiouyptc]", word)


def is_written(value: str) -> bool:
    """Mostly words. A short random value can look so by chance, so there one word must be familiar."""
    parts = re.findall(_PART, value)
    words = [part for part in parts if len(part) > 2 and _is_word(part)]
    in_words, in_all = sum(map(len, words)), sum(map(len, parts))
    if not words or in_all < 2.7 * len(parts):
        return False
    familiar = sum(len(word) for word in words if word.lower() in _FAMILIAR)
    if familiar > 3 or familiar * 2 >= in_all:
        return in_words >= 0.6 * in_all
    if re.search(r"[a-z][A-Z]{4}|[A-Z]{5}[a-z]", value):
        return False
    if value.isalnum() and not value.isalpha():
        return False
    shortest = 20 if value.isalnum() else 13
    is_long = in_all >= max(shortest, 4 * len(parts))
    return is_long and in_words >= 0.85 * in_all and _has_vowels(value)


def _has_vowels(value: str) -> bool:
    return len(re.findall("(?i)[aeiou]", value)) >= 0.28 * len(re.findall("[A-Za-z]", value))


def is_noisy(value: str) -> bool:
    """It falls into many short runs of letters and digits, as names and words do not."""
    runs = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]+(?![a-z]{2})|[A-Za-z]|\d+", value)
    numbers = sum(run.isdigit() for run in runs)
    longest_mean = 2.2 if numbers == 0 else 2.9 if numbers < 3 else 5
    return len(runs) >= 5 and sum(map(len, runs)) < longest_mean * len(runs)


def is_placeholder(value: str) -> bool:
    if re.fullmatch(ANY_MARK, value) or re.fullmatch(_NO_VALUE, value) or re.fullmatch(_VARIABLE, value):
        return True
    if re.search(ANY_MARK, value):
        return False
    return bool(re.fullmatch(_TEMPLATE, value) or re.search(_TO_FILL_IN, value)) and is_written(value)


def is_code(value: str) -> bool:
    """An expression, a type or a name. A word with digits added is how people make passwords."""
    if re.fullmatch(r"[A-Za-z_]+\d+[!?]*", value) or not re.fullmatch(_CODE, value):
        return False
    return is_written(value)


def is_path(value: str) -> bool:
    return bool(re.fullmatch(_PATH, value)) and is_written(value)


def is_prose(value: str) -> bool:
    """Plain words in any script, or a small number."""
    bare = value.strip("*_()[]\"'`.,:;!?")
    if re.fullmatch(r"[~<>$+-]?\d[\d.,_-]{0,8}[%kKMs]?", bare):
        return True
    if not bare[:1].isascii():
        return not re.search(r"[A-Za-z]\d|\d[A-Za-z]", bare)
    if not re.fullmatch(r"(?:[A-Z]?[a-zà-ž]++|[A-Z]++)(?:[-/'’](?:[A-Z]?[a-z]++|[A-Z]++))*+", bare):
        return False
    return len(value) <= 7 or is_written(bare) or (_has_vowels(bare) and is_one_word(bare))


def is_one_word(value: str) -> bool:
    is_spelt_as_one = re.fullmatch(r"[A-Z]?[a-zà-ž]+(?:-[a-z]+)*|[A-Z]+", value)
    return bool(is_spelt_as_one) and _is_word(value.replace("-", "a"))


def has_familiar_word(value: str) -> bool:
    return not _FAMILIAR.isdisjoint(re.findall("[a-z]+", value))


def is_all_familiar(value: str) -> bool:
    return _FAMILIAR.issuperset(re.split("[-_ ]", value.lower()))
