"""Splits a docblock into its tags, and reads the types that PHPDoc, PHPStan and Psalm write in them."""

import re
from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.php.walker import LIST, MAP, PhpWalker

_TAG = re.compile(r"^[ \t]*+@([\w\\-]++)", re.MULTILINE)
_MARGIN = re.compile(r"^[ \t]*+/?\*++(?!/)|\*++/\Z", re.MULTILINE)
_TOKEN = re.compile(r"""\s*+(\$?[\w\\][\w\\-]*+(?:::[\w*]++)?|'[^']*+'|"[^"]*+"|\[\]|\.\.\.|\S|\Z)""")
_TOOLS = ("phpstan-", "psalm-", "phan-")
_MAX_DEPTH = 12

_LISTS = frozenset({"list", "non-empty-list"})
_ARRAYS = frozenset({"array", "non-empty-array", "iterable", "associative-array"})
_CALLABLES = frozenset({"callable", "closure", "\\closure", "pure-callable"})
_WITHOUT_MEMBERS = frozenset(
    {"mixed", "object", "void", "never", "resource", "scalar", "numeric", "number", "callback", "null", "true", "false"}
    | {"bool", "boolean", "int", "integer", "float", "double", "string"}
)
# With one type argument, these take it for their values and not for their keys.
_KEYED = re.compile(
    r"Traversable|Generator|Iterator(Aggregate)?|Array(Iterator|Object|Access)|(Illuminate|Doctrine)\..*Collection"
)


class Tag(NamedTuple):
    name: str
    text: str  # up to the next tag
    row: int


def docblock_above(walker: PhpWalker, node: Node) -> Node | None:
    """The docblock of a declaration. It may also stand among the declaration's attributes."""
    previous = node.prev_sibling
    while previous is not None and previous.type == "comment":
        if walker.source.startswith(b"/**", previous.start_byte):
            return previous
        previous = previous.prev_sibling
    if node.child_by_field_name("attributes") is None:
        return None
    return next((one for one in node.children if one.type == "comment" and walker.text(one).startswith("/**")), None)


def without_margins(walker: PhpWalker, docblock: Node | None) -> str:
    return _MARGIN.sub("", walker.text(docblock))


def tags_of(walker: PhpWalker, docblock: Node | None) -> list[Tag]:
    """The tags, without a tool's prefix. Those that had one come last, as they are the more exact."""
    if docblock is None or "@" not in (text := without_margins(walker, docblock)):
        return []
    found, row, at = list(_TAG.finditer(text)), docblock.start_point[0], 0
    plain, exact = list[Tag](), list[Tag]()
    for tag, end in zip(found, [*(one.start() for one in found[1:]), len(text)], strict=False):
        row, at = row + text.count("\n", at, tag.start()), tag.start()
        if tag[1].startswith(_TOOLS):
            exact.append(Tag(tag[1].partition("-")[2], text[tag.end() : end], row))
        else:
            plain.append(Tag("var" if tag[1] == "type" else tag[1], text[tag.end() : end], row))
    return plain + exact


class TypeReader:
    """Reads a tag's text from the left. Each class that a type names gets a reference with `role`, if there is one."""

    def __init__(self, walker: PhpWalker, tag: Tag, role: int | None = Role.TYPE_HINT) -> None:
        self.walker, self.text, self.row, self.role = walker, tag.text, tag.row, role
        self.at = self.depth = 0

    def _next(self) -> re.Match[str]:
        found = _TOKEN.match(self.text, self.at)
        assert found
        return found

    def peek(self) -> str:
        return self._next()[1]

    def take(self) -> str:
        found = self._next()
        self.at = found.end()
        return found[1]

    def skip(self, *tokens: str) -> bool:
        """Take the next token if it is one of these."""
        return self.peek() in tokens and bool(self.take())

    def _opens(self, bracket: str) -> bool:
        """Take a bracket that touches the name before it. After a space, it would start the description."""
        return self.text.startswith(bracket, self.at) and self.skip(bracket)

    def variable(self) -> str:
        """The name of the variable that comes next, if one does."""
        self.skip("&")
        self.skip("...")
        return self.take() if self.peek().startswith("$") else ""

    def typed_variable(self) -> tuple[str, int]:
        """Reads `Type $name`, or the older `$name Type`."""
        name = "" if self.peek() == "$this" else self.variable()
        declared = self.type()
        return name or self.variable(), declared

    def type(self) -> int:
        """An intersection is read as a union: a member is looked for in each part of either."""
        if self.depth > _MAX_DEPTH:
            self.at = len(self.text)
            return UNKNOWN
        self.depth += 1
        parts = [self._postfix()]
        while not self.text.startswith((" &$", " &."), self.at) and self.skip("|", "&"):
            parts.append(self._postfix())
        self.depth -= 1
        return self.walker.union(parts)

    def _postfix(self) -> int:
        self.skip("?", "-")
        value = self._parenthesized() if self.skip("(") else self._named(self.take())
        while self._opens("[]"):
            value = self.walker.built_in(LIST, value) if value else UNKNOWN
        return value

    def _parenthesized(self) -> int:
        value = self.type()
        if self.skip("is"):  # `($key is null ? A : B)`
            self.skip("not")
            self.type()
            value = self.walker.union([self.type() if self.skip(mark) else UNKNOWN for mark in "?:"])
        self.skip(")")
        return value

    def _items(self, closing: str) -> list[int]:
        """The types up to a closing bracket, without the keys of a shape or the names of parameters."""
        items = []
        while self.peek() and not self.skip(closing):
            start = self.at
            self.take()
            self.skip("?")
            if closing != "}" or not self.skip(":"):
                self.at = start
            self.skip("covariant", "contravariant")
            items.append(self.type())
            while self.peek() not in ("", closing) and self.take() != ",":
                pass
        return items

    def _named(self, name: str) -> int:
        walker, lowered = self.walker, name.lower()
        if self._opens("{"):
            items = self._items("}")
            return walker.add(ex.Tuple(tuple(items))) if any(items) and lowered != "object" else UNKNOWN
        if lowered in _CALLABLES:
            return self._signature()
        arguments = self._items(">") if self._opens("<") else []
        if lowered in _LISTS or lowered in _ARRAYS:
            return walker.built_in(MAP if arguments[1:] else LIST, *arguments) if any(arguments) else UNKNOWN
        if lowered == "class-string":
            return walker.class_of(arguments[0]) if arguments else UNKNOWN
        if name in walker.type_names:
            return walker.type_names[name]
        if (relative := walker.relative_class(name)) is not None:
            return relative
        if lowered in _WITHOUT_MEMBERS or not name.replace("\\", "").isidentifier():
            return UNKNOWN
        return self._class(name, arguments)

    def _signature(self) -> int:
        if not self._opens("("):
            return UNKNOWN
        parameters = tuple(self._items(")"))
        return self.walker.add(ex.Signature(parameters, self.type() if self.skip(":") else UNKNOWN))

    def _class(self, name: str, arguments: list[int]) -> int:
        walker = self.walker
        segments = walker.full_name(name)
        if len(arguments) == 1 and _KEYED.fullmatch(".".join(segments)):
            arguments = [UNKNOWN, *arguments]
        cls = walker.global_name(segments)
        if self.role is not None and not name.islower():  # a word in lower case is more likely the description
            walker.refer_at(self.role, cls, name, self.row, 0)
        return walker.instance(cls, arguments)


def declared_type(walker: PhpWalker, tags: list[Tag], *names: str) -> int:
    """The type in the last of the tags with one of these names."""
    tag = next((tag for tag in reversed(tags) if tag.name in names), None)
    return UNKNOWN if tag is None else TypeReader(walker, tag).type()


def declare_type_names(walker: PhpWalker, owner: int, node: Node, tags: list[Tag]) -> None:
    """Bring a definition's `@template` parameters and `@phpstan-type` aliases into scope."""
    walker.type_names = walker.type_names.copy()
    for tag in tags:
        reader = TypeReader(walker, tag)
        if tag.name in ("template", "template-covariant", "template-contravariant"):
            index = walker.define(name := reader.take(), "type_parameter", node, parent=owner)
            walker.definitions[owner].type_parameters.append(index)
            walker.type_names[name] = walker.instance(walker.add(ex.Defined(index)))
            walker.definitions[index].type = reader.type() if reader.skip("of", "as") else UNKNOWN
        elif tag.name == "type":
            name = reader.take()
            reader.skip("=")
            walker.type_names[name] = reader.type()
        elif tag.name == "import-type":  # `Row from Table as Line`; what it stands for is in another file
            words = tag.text.split()
            walker.type_names.update(dict.fromkeys(words[4:5] if words[3:4] == ["as"] else words[:1], UNKNOWN))
