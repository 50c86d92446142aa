"""Finds the passwords that known programs take in short options, as in `redis-cli -a x`."""

import re
from collections.abc import Iterator

from extractors.masking.names import Secrecy
from extractors.masking.values import Span, is_secret

# Arguments are separated by spaces, a continued line, the commas of a list or the dashes of a YAML sequence.
NEXT_ARGUMENT = r"[\"']?(?:,\s{0,80}+(?=[\"']|\w++[,\]])|[ \t]*+\n[ \t]*+- +|[ \t]++(?:\\\n[ \t]*+)?)"
ARGUMENT = r"(?P<quote>[\"'])?(?!-)(?P<argument>(?(quote)(?>(?!(?P=quote))[^\n])++|[^\s\"'`]++))"

_OTHER_ARGUMENTS = r"(?>\\\n|\n[ \t]*+- |,\n|[^\n|;&]){0,300}?"


def _option(letters: str, gap: str = rf"(?:{NEXT_ARGUMENT}|=)?") -> str:
    return rf"{_OTHER_ARGUMENTS}(?<=[\s\"'])(?:{letters}){gap}"


# For each program, what stands between its name and the password.
_BEFORE_PASSWORD = {
    "login": _option("-p"),  # of docker, podman, helm, az, oc and others
    "sshpass": r"[\"',\s-]{1,80}?-p" + f"(?:{NEXT_ARGUMENT})?",
    "redis-cli": _option("-a", NEXT_ARGUMENT),
    "valkey-cli": _option("-a", NEXT_ARGUMENT),
    "mysql": _option("-p", ""),  # after a space comes the database
    "mariadb": _option("-p", ""),
    "mongo": r"(?:sh|dump|restore|import|export)?(?=[ \"'])" + _option("-p", NEXT_ARGUMENT),
    "sqlcmd": _option("-P"),
    "ldap": r"(?:search|add|modify|delete|whoami)" + _option("-w"),
    "curl": _option("-u|--user") + r"[\"']?[^\s:]{0,100}+:",
    "sqlplus": r" +(?:-\w+ +)?\w{1,100}+/",
    "identified ": r"(?i:with \w{1,40} )?(?i:by) +(?=[\"'])",
}
_PROGRAM = re.compile("|".join(_BEFORE_PASSWORD))
_PASSWORDS = {program: re.compile(before + ARGUMENT) for program, before in _BEFORE_PASSWORD.items()}
_PORTS = re.compile(r"[\d.]+:[\d:]+")  # `docker run --name mongo -p 27017:27017`


def spans(text: str, lowered: str) -> Iterator[Span]:
    at = 0
    while program := _PROGRAM.search(lowered, at):
        at, found = program.end(), _PASSWORDS[program[0]].match(text, program.end())
        password = found["argument"] if found else ""
        if found and not _PORTS.fullmatch(password) and is_secret(password, Secrecy.CERTAIN, is_quoted=True):
            at = found.end()
            yield found.span("argument")
