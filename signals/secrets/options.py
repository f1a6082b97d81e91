"""Passwords given to programs whose option for one does not say so by its name."""

import re
from collections.abc import Iterator

from signals.secrets import values
from signals.secrets.spans import Secret

_GAP = r"[ \t]{1,8}(?:\\\r?\n[ \t]{0,40})?"
# The start of each program's name, and what stands before the password.
_OPTIONS = {
    ("mysql", "mariadb", "mongo", "cqlsh", "cypher-shell", "sshpass", " login "): rf"-p(?:{_GAP})?",
    ("redis-cli", "valkey-cli", "keydb-cli"): rf"(?:-a|--pass){_GAP}",
    ("sqlcmd", "bcp ", "isql", "mosquitto_", "zip "): rf"-P(?:{_GAP})?",
    ("ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami"): rf"-w{_GAP}",
    ("curl",): rf"""(?:-[a-zA-Z]{{0,4}}u(?:{_GAP})?|--user(?:=|{_GAP}))["']?[\w.@${{}}-]{{0,100}}+:""",
    ("identified ",): r"(?i:by) (?=['\"])",
}
# The rest of one command, over its continuation lines.
_ARGUMENTS = r"(?:\\\r?\n|(?! (?:&&|\|\|?) |[;`] )[^\r\n])*+"
_NOT_A_PASSWORD = r"(?:\d{2,5}(?::\d{2,5})?|--?[a-z][a-z-]*|-[A-Z]|[<>|\\])(?:\s|$)"


def find(text: str, lowered: str) -> Iterator[Secret]:
    for programs, option in _OPTIONS.items():
        if any(program in lowered for program in programs):
            for command in re.finditer(f"(?:{'|'.join(programs)}){_ARGUMENTS}", lowered):
                yield from _passwords(text, command, option)


def _passwords(text: str, command: re.Match[str], option: str) -> Iterator[Secret]:
    taken = 0
    for given in re.compile(rf"(?<=\s){option}").finditer(text, *command.span()):
        is_apart = given[0][-1].isspace()
        if given.start() < taken or (is_apart and re.compile(_NOT_A_PASSWORD).match(text, given.end())):
            continue
        # After `mysql -p` and a space comes the name of a database at least as often.
        is_doubtful = is_apart and command[0].startswith(("mysql", "mariadb", " login "))
        if secret := values.secret_at(text, given.end(), "password", "open" if is_doubtful else "literal"):
            taken = secret.end
            yield secret
