"""Parses a shell script into simple commands, each with its line and the folder that it runs in."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from extractors.infra.grammars import text_of
from extractors.source import Source

_COMPUTED = re.compile(r"[$`*?{~]|://")
_ASSIGNMENT = re.compile(r"\w+=")
_WRAPPERS = frozenset({"sudo", "env", "exec", "time", "npx", "bunx", "cross-env", "xvfb-run"})
_TWO_WORD_WRAPPERS = frozenset(
    {("bundle", "exec"), ("pnpm", "exec"), ("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("coverage", "run")}
)


class Command(NamedTuple):
    words: list[str]
    line: int
    folder: str | None  # in the form of `Key.place`; None if it is only known at run time

    def place(self, path: str) -> str | None:
        return inside(self.folder, path)

    def options(self, *names: str) -> list[str]:
        """The values given as `name value` or `name=value`."""
        apart = [value for word, value in zip(self.words, self.words[1:], strict=False) if word in names]
        return apart + [value for name, _, value in (w.partition("=") for w in self.words) if value and name in names]

    def operands(self, *valued: str) -> list[str]:
        """The arguments that are not options. `valued` lists the options that take a value."""
        pairs = zip(self.words, self.words[1:], strict=False)
        return [word for before, word in pairs if before not in valued and not word.startswith("-")]

    def moved(self, *names: str) -> "Command":
        """The same command, run in the folder that one of these options names."""
        return self._replace(folder=self.place(next(iter(self.options(*names)), ".")))


def inside(folder: str | None, path: str) -> str | None:
    """Join a path to a folder. The result is None if the path is computed or absolute, or the folder is unknown."""
    if folder is None or path.startswith("/") or _COMPUTED.search(path):
        return None
    return posixpath.normpath(posixpath.join(folder, path))


def commands(script: str, line: int, folder: str | None, deadline: float) -> Iterator[Command]:
    return _commands(Source("", f"{script}\n", deadline).tree("bash").root_node, line, folder)


def _commands(root: Node, line: int, folder: str | None) -> Iterator[Command]:
    pending = root.named_children[::-1]
    while pending:
        node = pending.pop()
        if node.type in ("subshell", "command_substitution", "function_definition"):
            yield from _commands(node, line, folder)
            continue
        if node.type == "command" and (words := _words(node)):
            if words[0] in ("cd", "pushd", "popd"):
                folder = inside(folder, words[1]) if words[1:] and words[1] != "-" else None
            else:
                yield Command(words, line + node.start_point[0], folder)
        pending += node.named_children[::-1]


def _words(node: Node) -> list[str]:
    parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
    words = [text_of(part).replace('"', "").replace("'", "") for part in parts]
    start = 0
    while start < len(words):
        if tuple(words[start : start + 2]) in _TWO_WORD_WRAPPERS:
            start += 2
        elif words[start] in _WRAPPERS or _ASSIGNMENT.match(words[start]):
            start += 1
        elif start and words[start].startswith("-"):
            start += 2 if words[start] in ("-u", "--user", "--with", "--group", "--extra", "--python", "-p") else 1
        else:
            break
    return words[start:]
