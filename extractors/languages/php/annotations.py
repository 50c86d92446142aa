"""Reads Doctrine's annotations, such as `@Route("/a", methods={"GET"})`, as the attributes that replaced them."""

import re

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.php.docblocks import Tag
from extractors.languages.php.walker import LIST, MAP, PhpWalker

_TOKEN = re.compile(r'"(?>[^"]|"")*+"|[\w\\]++(?:::\w++)?|\S')
_MAX_DEPTH = 8


def read_annotations(walker: PhpWalker, tags: list[Tag]) -> list[int]:
    """A tag is an annotation if it names an imported class."""
    return [
        _Reader(walker, tag).annotation(tag.name, 0)
        for tag in tags
        if tag.name[0].isupper() and (Space.TYPE, tag.name.partition("\\")[0].lower()) in walker.imports
    ]


class _Reader:
    def __init__(self, walker: PhpWalker, tag: Tag) -> None:
        self.walker, self.row = walker, tag.row
        self.tokens = _TOKEN.findall(tag.text)[::-1]  # the next one is last

    def _skip(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def annotation(self, name: str, depth: int) -> int:
        walker = self.walker
        entries = self._entries(")", depth) if self._skip("(") else []
        named = {key: value for key, value in entries if key}
        arguments = (*(value for key, value in entries if not key), *named.values())
        callee = walker.class_of(walker.class_instance(name))
        call = walker.add(ex.Call(callee, arguments, tuple(named), (), self.row + 1, 1))
        walker.refer_at(Role.DECORATOR, call, name, self.row, 0)
        return call

    def _entries(self, closing: str, depth: int) -> list[tuple[str, int]]:
        entries = []
        while self.tokens and not self._skip(closing):
            key = ""
            if self.tokens[-2:-1] in (["="], [":"]):
                key = self.tokens.pop().strip('"')
                self.tokens.pop()
            entries.append((key, self._value(depth + 1)))
            self._skip(",")
        return entries

    def _value(self, depth: int) -> int:
        walker, token = self.walker, self.tokens.pop() if self.tokens else ""
        if depth > _MAX_DEPTH:
            return UNKNOWN
        if token == "@" and self.tokens:
            return self.annotation(self.tokens.pop(), depth)
        if token == "{":
            entries = self._entries("}", depth)
            values = tuple(value for _, value in entries)
            if not any(key for key, _ in entries):
                return walker.add(ex.Sequence(LIST, values))
            return walker.add(ex.Mapping(MAP, tuple(walker.literal("string", key) for key, _ in entries), values))
        if token.startswith('"'):
            return walker.literal("string", token[1:-1].replace('""', '"'))
        owner, _, constant = token.partition("::")
        if not constant:
            return UNKNOWN
        cls = walker.class_of(walker.class_instance(owner))
        named = walker.global_name(walker.full_name(owner)) if constant == "class" else walker.member(cls, constant)
        walker.refer_at(Role.READ, named, token, self.row, 0)
        return cls if constant == "class" else named
