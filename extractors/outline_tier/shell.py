"""Shell scripts: functions, and the files that `source` reads. Variables are left out, as they often hold secrets."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors.outline_tier.syntax import Declared, Import, Syntax, field, file_at, file_ending, text_of

# What follows the last expansion, as `lib/log.sh` does in `"$(dirname "$0")/lib/log.sh"`.
_PATH = re.compile(r"(?:(?P<folder>.*[$`].*?)/)?(?P<rest>[\w./+-]+)")
_OWN_FOLDER = re.compile(r"\$\{?0|BASH_SOURCE")
_OUTSIDE = re.compile(r"\$\{?(?:HOME|XDG_\w+)\b|[<>]\(")
_MAX_PATH = 300
# A script may end in data, such as an archive that it unpacks.
_EXIT = re.compile(
    r"^exit(?: \d+)?[ \t\r]*\n(?=\s*(?:__\w+__|[A-Za-z0-9+/=]{40,}|-----BEGIN.*)[ \t\r]*$)", re.MULTILINE
)


def _function(node: Node) -> Iterator[Declared]:
    yield Declared(text_of(field(node, "name")), "function", field(node, "body"))


def _sourced(node: Node) -> Iterator[Import]:
    if text_of(field(node, "name")) not in ("source", ".", "\\."):
        return
    written = re.sub("[\"']", "", text_of(field(node, "argument")))
    if len(written) > _MAX_PATH or written.startswith("/") or _OUTSIDE.match(written):
        return
    if found := _PATH.fullmatch(written):
        folder, rest = found["folder"], found["rest"].lstrip("/")
        if folder is None:  # from the working folder, which is mostly the script's or the root
            yield Import(rest, (file_at(rest), file_at(f"/{rest}")))
        elif _OWN_FOLDER.search(folder):
            yield Import(rest, (file_at(rest),), is_own=True)
        else:
            yield Import(rest, (file_at(rest), file_ending(rest)))


def _command(node: Node) -> str:
    name = field(node, "name")
    return text_of(name) if name is not None and name.children and name.children[0].type == "word" else ""


def _without_data(text: str) -> str:
    return text[: found.end()] if (found := _EXIT.search(text)) else text


SYNTAX = Syntax(
    definitions={"function_definition": _function},
    imports={"command": _sourced},
    calls={"command": _command},
    names=frozenset({"command_name", "variable_name", "comment"}),
    test_file=r"[_.-]test\.\w+|^test[_-].*",
    has_bare_strings=True,
    respell=_without_data,
)
