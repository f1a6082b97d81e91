"""Values marked by a name or a label: assignments, settings, long options, headers and sentences."""

import re
from collections.abc import Iterator

from signals.secrets import values, wording
from signals.secrets.spans import MARK, Secret
from signals.secrets.values import Place

_PASSWORDS = (
    "password,passwd,passphrase,passcode,pass,pwd,pw,passwort,kennwort,wachtwoord,mot de passe,mot_de_passe,"
    "contraseña,contrasena,contrasenya,clave,senha,palavra-passe,parola,hasło,haslo,heslo,jelszó,lösenord,"
    "passord,adgangskode,salasana,lozinka,geslo,şifre,sifre,kata sandi,mật khẩu,пароль,парола,лозинка,"
    "κωδικός,密码,密碼,口令,パスワード,暗証番号,비밀번호,암호,"
    "รหัสผ่าน,पासवर्ड,كلمة المرور,كلمة السر,رمز عبور,סיסמה"
)
_KEYS = (
    "secret,token,credentials,credential,key,auth,schlüssel,geheimnis,clé,jeton,secreto,segredo,chave,chiave,"
    "klucz,ключ,токен,секрет,密钥,密鑰,秘钥,金鑰,令牌,トークン,シークレット,キー,秘密鍵,토큰,시크릿,api 키"
)
KINDS = dict.fromkeys(_PASSWORDS.split(","), "password") | dict.fromkeys(_KEYS.split(","), "secret")
_ASCII_WORDS = [word for word in KINDS if word.isascii()]

# These mean a secret only as the end of a longer name, such as `DB_PASS` or `apiKey`.
_KEY_OWNERS = (
    r"(?:api|access|account|private|secret|signing|encryption|master|license|auth|app|client)[ _.-]?$"
)
_PASS_OWNERS = r"(?:[_.-]|db|user|admin|root|store|key|require|smtp|ssh)$"

_AFTER_NAME = r"""(?x)
    (?P<suffix> (?:[_.-][A-Za-z0-9]{1,20}+){0,3}+ \d{0,2} )
    (?: (?: \ ?\([^()\r\n]{1,30}\) | \ (?:for|of|für|de|do|для)(?:\ [\w.@-]{1,30}+){1,3}? )
        (?= \**\ ?[:：]|\ is\ ) )?
    (?:\\?["'`]\]?|\*\*){0,2}
    (?:
        (?:,|\r?\n)?[ \t]{0,40}"?[Vv]alue"?(?:=|:\ ?)
      | (?P<argument> (?<=["']),\ ?(?=["']) )
      | (?P<tag> >(?=[^\r\n]{1,200}</) )
      | (?: :\ ?&?[A-Za-z]{3,12}\ (?==\ ) )? [ \t]{0,40}
        (?P<sign> :=|=>(?=[\s"'])|=(?!=\ )|:(?!:\w+(?:::|\(|\s))|[：＝] )
        (?:\*\*(?=\ ))? [ \t\u3000]{0,40}
      | (?P<verb> \ (?:is|was|ist|lautet|est|es|é|è):?\ | \ ?[是为為は]\ ?[:：]?\ ? | [는은]\  )
      | (?P<space> [ \t]{1,8}(?:\\\r?\n[ \t]{0,40})? )
    )"""
_TAKES_NAME_AND_VALUE = r"""(?i)(?:[gs]etenv|\.get|\.set\w*|define|put)\(["'][\w.-]*$"""
# A password may hold `;Word=` too. Before a field that is not listed here, the value goes on.
_CONNECTION_FIELD = (
    r"(?i:(?:server|database|encrypt|trust|pooling|sslmode|timeout|connect|multiple|endpoint|username|charset)"
    r"[a-z]{0,30}+=|(?:host|port)=|(?:initial|integrated|persist|connection|user|data)$)"
)
_BLOCK = r"(?:[|>][+-]?)?[ \t]*+\r?\n"
_STAGES = r"(?i)(?:[_.-](?:prod|production|staging|dev|test|live|local|base|old|new|value|\d+))*\d*"
_LINE_START = r"\s*(?:\d+[\t→]\s*)?(?:export |set |ENV )?[\w.-]*"
_HEADERS = {
    "bearer ": r"(?i:bearer) ",
    "authorization": r"""(?i:authorization)\\?["']?\]? ?[:=] ?\\?["'`]?(?i:basic|bearer|token|apikey|bot) """,
}


def find(text: str, lowered: str) -> Iterator[Secret]:
    yield from _headers(text, lowered)
    taken = 0
    for start, word in sorted(_mentions(lowered)):
        if start >= taken and not text.endswith(MARK, 0, start):
            for secret in _marked_by(text, start, word):
                taken = secret.end
                yield secret


def kind_named(label: str) -> str | None:
    """The kind of secret that a whole label, such as a table's cell, names."""
    name = re.sub(r" ?\(.*\)$", "", label.strip(" \t`*:：")).lower()
    for word, kind in KINDS.items():
        if name.endswith(word) and name.count(" ") < 4 and _is_firm(name[: -len(word)], word):
            return kind
    return None


def is_named_in(lowered: str) -> bool:
    return any(_mentions(lowered))


def _mentions(lowered: str) -> Iterator[tuple[int, str]]:
    for word in _ASCII_WORDS if lowered.isascii() else KINDS:
        start = lowered.find(word)
        while start >= 0:
            yield start, word
            start = lowered.find(word, start + len(word))


def _is_firm(owner: str, word: str) -> bool:
    if word == "key":
        return bool(re.search(_KEY_OWNERS, owner))
    if word in ("pass", "pw"):
        return bool(re.search(_PASS_OWNERS, owner))
    return word != "auth" or owner.endswith("_")


def _marked_by(text: str, start: int, word: str) -> Iterator[Secret]:
    after = re.compile(_AFTER_NAME).match(text, start + len(word))
    if after is None:
        return
    before, kind = values.line_before(text, start), KINDS[word]
    place = _place(before, text[start : after.start()], after)
    if place is None:
        return
    is_setting = place != "hint" and bool(after["sign"] and re.fullmatch(_LINE_START, before))
    if is_setting and (block := re.compile(_BLOCK).match(text, after.end())):
        yield from _block(text, block, kind, len(before) - len(before.lstrip()))
        return
    secret = values.secret_at(text, after.end(), kind, place, _extent(before, after, is_setting))
    if is_setting and after[0].endswith(" "):
        secret = _with_rest_of_line(text, after.end(), kind, secret)
    if secret:
        yield secret


def _place(before: str, word: str, after: re.Match[str]) -> Place | None:
    owner, following = before[-20:].lower(), after.string[after.end() : after.end() + 3]
    in_query = bool(re.search(r"[?&;][\w-]{0,30}$", before[-31:])) and after[0] == "="
    if word.lower() == "pwd" and not in_query and not owner.endswith("_") and re.match(r"[/~$]", following):
        return None  # the working directory
    stands_alone = word in ("pass", "pw") and not owner[-1:].isalnum() and bool(after["sign"])
    if stands_alone and not after["suffix"]:
        return "open"
    if not _is_firm(owner, word.lower()) or not re.fullmatch(_STAGES, after["suffix"]):
        is_part_of_name = owner.endswith(("_", "-")) or after["suffix"] or in_query
        is_everyday_word = word.lower() in ("key", "auth", "pass") and not (is_part_of_name and after["sign"])
        return None if is_everyday_word and not _is_firm(owner, word.lower()) else "hint"
    if after["argument"]:
        return "open" if re.search(_TAKES_NAME_AND_VALUE, before[-60:]) else "hint"
    if after["space"]:
        is_option = re.search(r"(?:^|\s)--?[\w-]{0,30}$|^ENV \w*$|\b(?:machine|login) \S+ $", before[-60:])
        is_statement = word.isupper() and following.startswith("'")
        return "open" if (is_option or is_statement) and not re.match(r"--|-\w\b", following) else "hint"
    is_variable = word.isupper() and after[0].endswith("=")
    return "literal" if is_variable or in_query or after["tag"] else "open"


def _extent(before: str, after: re.Match[str], is_setting: bool) -> str:
    """A pattern for the part of an unquoted word that is the value. Where it fails, all of the word is."""
    if after["tag"]:
        return r".*?(?=</[\w:-]{2,40}>)"
    if re.search(r"[?&][\w-]{0,30}$", before[-31:]):
        return r"""[\w%+/=.~:\[\]<>${}-]++(?=(?:&[a-z_]{2,30}+=[\w%+/.~:,<>${}-]*+)++[`"').,]*$)"""
    if re.search(r"; ?\w{0,30}$", before[-32:]):
        return rf""".*?(?=;{_CONNECTION_FIELD}|;["'`]?$)"""
    if is_setting and after[0].endswith("="):
        return ""
    if is_setting or after[0].endswith("="):
        return r".*(?=[,;]$)"
    return r".*?(?=[,;.]$|(?<=\w)[\u3040-\u9fff\uac00-\ud7af])"


def _with_rest_of_line(text: str, start: int, kind: str, first: Secret | None) -> Secret | None:
    """In a settings file, `name: value` runs to the line's end, and a password may be plain words."""
    if first and first.start > start:  # in quotes
        return first
    line = re.compile(r"[^\r\n]{0,200}").match(text, start)
    assert line
    value = re.split(r"\s+(?:#|//|\()", line[0])[0].rstrip()
    if first:
        return first._replace(end=max(first.end, start + len(value.rstrip(",;"))))
    is_phrase = re.fullmatch(r"[a-z]{3,}(?:[ -][a-z]{3,})*", value) and not wording.has_familiar_word(value)
    is_secret = kind == "password" and is_phrase and not wording.is_placeholder(value)
    return Secret(kind, start, start + len(value)) if is_secret else None


def _block(text: str, opening: re.Match[str], kind: str, indent: int) -> Iterator[Secret]:
    """The deeper lines under a YAML key: all of them after `|` or `>`, or else one lone word."""
    position = opening.end()
    deeper = re.compile(rf" {{{indent + 1},}}+([^\r\n]++)(?:\r?\n)?")
    while line := deeper.match(text, position):
        if not opening[0].strip():
            is_lone = " " not in line[1] and not line[1].endswith(":")
            if is_lone and (secret := values.secret_at(text, line.start(1), kind, "open")):
                yield secret
            return
        if not line[1].startswith(MARK):
            yield Secret(kind, *line.span(1))
        position = line.end()


def _headers(text: str, lowered: str) -> Iterator[Secret]:
    for hint, pattern in _HEADERS.items():
        taken = 0
        for header in re.finditer(pattern, text) if hint in lowered else ():
            if header.end() >= taken and (secret := values.secret_at(text, header.end(), "token", "open")):
                taken = secret.end
                yield secret
    if "cookie" in lowered:
        yield from _cookies(text)


def _cookies(text: str) -> Iterator[Secret]:
    """All that the header holds after its first name: to the closing quote, or else to the line's end."""
    header = r"""(["'`]?)(?i:(?:set-)?cookie)(?:["']?: ?(["'])|: ?)[\w.-]{1,100}+="""
    for cookie in re.finditer(header + r"((?:(?!(?(2)\2|(?=[\"'`])\1)(?:[\s,.)}]|$))[^\r\n])++)", text):
        if values.is_secret(cookie[3][: values.WINDOW], "token", "open"):
            yield Secret("token", *cookie.span(3))
