"""Files and commands whose whole content is secret, and the redaction of what an agent saw of them."""

import re

from signals.secrets import MARK, redact, wording

_FILE = r"""(?ix) (^|/) (
      \.env(rc)?([._-][^/]*)? | [^/]*\.env | \.dev\.vars
    | \.(npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|s3cfg|my\.cnf|vault[-_](token|pass)[^/]*)
    | id_(rsa|dsa|ecdsa|ed25519)[^/.]* | kubeconfig
    | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfvars\.json|tfstate)
    | (client_secret|service[-_]?account[-_]?key)[^/]*\.json | passwords?\.txt | \.docker/config\.json
    | ([^/]*[._-])? (secrets?|credentials?|service[-_]?account) (\.[\w-]+)??
      \.(json|ya?ml|toml|ini|txt|conf|properties)
    | \.?(secrets?|credentials?)
    | (\.ssh|\.aws|\.gnupg|\.kube|\.secrets)/.*
    ) (\.(bak|backup|old|orig))? $"""
_READER = (
    r"(?:^|[\s(/\"'])(?:cat|bat|tac|nl|head|tail|less|more|[ef]?grep|rg|ag|sed|awk|cut|sort|uniq|tr|jq|yq|diff"
    r"|show|strings|xxd|base64|tee|type|Get-Content)\s"
)
_PRINTS_SECRETS = r"""(?x)
    (?:^|[\s(/"']) (?: printenv\b | (?:env|export\ -p|declare\ -[px]+)\ *+(?:$|[|)"']|-0|2>) )
  | ^\s*+(?:set|export)\ *+(?:$|\|) | /environ\b | \bauth\ (?:token|print-[a-z-]+) | \bcompose\ config\b
  | \bget\ secrets?\ | \bget-secret-value\b | \bkv\ get\b | \bop\ read\b
  | \becho\ .{0,100}\$\{?\w{0,40}(?:KEY|TOKEN|SECRET|PASS)"""
# A line's number or file as tools print it, then a name and its sign.
_NAME = r"\s*+(?:\d{1,8}[\t→:-]\s*+)?[#+-]?\s*+(?:export |declare -x )?"
_NAME += r'"?([A-Za-z_][\w.-]{0,80}+)"?\s*+[=:]\s*+'
_SURE_NAME = r"[A-Z0-9]*_[A-Z0-9_]*|[A-Z]{2,12}|[a-z_]{2,20}"
_NO_VALUE = (
    r"\s*+(?:\d{1,8}[\t→]\s*+)?(?:[{}\[\],]*+|\[[a-z ]{1,40}\]|Exit code \d+"
    r"|[a-z]{1,10}: \S{1,200}: (?:No such file or directory|Permission denied))\s*+"
)
# A search of one file does not say which file it was.
_ENV_LINE = r"(?:\d{1,8}[:-])?(?:export )?[A-Z][A-Z0-9_]{1,80}+="
_FOUND_IN = r"([^\s:]{1,200}?)(?::(?:\d{1,8}:)?|-\d{1,8}-)"


def is_template(path: str) -> bool:
    return bool(re.search(r"(?i)[._-](example|sample|template|dist)$", path))


def holds_credentials(path: str) -> bool:
    return bool(re.search(_FILE, path)) and not is_template(path)


def redact_output(target: str, output: str, *, is_command: bool) -> str:
    """Redact what a tool gave back for `target`, which is a shell command, or else a path or a query."""
    shows_all = _prints_credentials(target) if is_command else _names_credentials(target)
    lines, in_diff = output.split("\n"), False
    for index, line in enumerate(lines):
        if line.startswith("diff --git "):
            in_diff = _names_credentials(line)
            continue
        found_in = re.match(_FOUND_IN, line)
        if found_in and "=" not in found_in[1] and _is_file_name(found_in[1]):
            lines[index] = found_in[0] + _without_value(line[found_in.end() :])
        elif shows_all or in_diff or (not is_command and re.match(_ENV_LINE, line)):
            lines[index] = _without_value(line)
    return redact("\n".join(lines))


def _is_file_name(word: str) -> bool:
    return ("." in word or "/" in word) and holds_credentials(word)


def _names_credentials(text: str) -> bool:
    words = re.findall(r"""[^\s"'`<>|()=:,]++""", text)
    return any(_is_file_name(word[-200:].rstrip("*")) for word in words)


def _prints_credentials(command: str) -> bool:
    return any(
        re.search(_PRINTS_SECRETS, part) or (re.search(_READER, part) and _names_credentials(part))
        for part in re.split(r"&&|\|\||[;\n]", command)
    )


def _without_value(line: str) -> str:
    """The name stays if it is surely one: a line of a key or a bare password can hold a `=` too."""
    if re.fullmatch(_NO_VALUE, line):
        return line
    named = re.match(_NAME, line)
    if named and (re.fullmatch(_SURE_NAME, named[1]) or wording.is_written(named[1])):
        return named[0] + (f"{MARK}secret]" if line[named.end() :] else "")
    return f"{MARK}secret]"
