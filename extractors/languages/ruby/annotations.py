"""Reads Ruby's optional types from YARD tags, inline RBS comments and Sorbet signatures."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Definition, Flag, Role
from extractors.languages.ruby.arguments import BLOCK
from extractors.languages.ruby.blocks import block_parameter
from extractors.languages.ruby.constants import constant_named
from extractors.languages.ruby.walker import RubyWalker

_MAX_ANNOTATION = 500
_TOKENS = re.compile(r"->|=>|[\w:#]*\w(?::(?!:))?|\S")
_CLOSERS = {"[": "]", "<": ">", "(": ")", "{": "}"}
_OPAQUE = frozenset({"Object", "Boolean", "BasicObject", "Class", "Module"})
# A file that reopens one of these classes must give it the same type parameters as its stub has.
_CONTAINERS = {"Array": "T", "Enumerable": "T", "Range": "T", "Set": "T", "Hash": "KV"}
_YARD_TAG = re.compile(r"^@(param|return|yieldparam) +(?:(\w+):? +)?\[([^\]\n]+)\](?: +(\w+))?", re.MULTILINE)
_SORBET_WORDS = {"T.nilable": "", "T.any": "", "T.class_of": "singleton", "T::": "", "T.": ""}
_SORBET_WORD = re.compile("|".join(rf"\b{re.escape(word)}" for word in _SORBET_WORDS))


def annotate_class(walker: RubyWalker, index: int, site: Node) -> None:
    definition = walker.definitions[index]
    written = TypeReader(walker, _inline_type(definition.doc), site).variables()
    implied = _CONTAINERS.get(definition.name, "") if definition.parent == FILE else ""
    _declare_type_parameters(walker, index, written or list(implied))


def _declare_type_parameters(walker: RubyWalker, index: int, names: list[str]) -> None:
    for name in names:
        variable = len(walker.definitions)
        walker.definitions.append(Definition("", "type_parameter", index, 1, 1, Flag.HIDDEN))
        walker.definitions[index].type_parameters.append(variable)
        walker.locals[name] = walker.add(ex.Defined(variable))


def annotate_method(walker: RubyWalker, index: int, site: Node, notes: str) -> None:
    definition = walker.definitions[index]
    if inline := _inline_type(notes):
        reader = TypeReader(walker, inline, site)
        _declare_type_parameters(walker, index, reader.variables())
        types, block, definition.type = reader.method()
        for parameter, declared in zip(definition.parameters, types, strict=False):
            parameter.type = declared
        if block:
            block_parameter(walker, index).type = block
    _read_sorbet_signature(walker, definition, site)
    yielded = []
    for tag, before, text, after in _YARD_TAG.findall(notes):
        declared = TypeReader(walker, f"({text})", site).type()
        if tag == "return":
            definition.type = declared
        elif tag == "yieldparam":
            yielded.append(declared)
        for parameter in definition.parameters if tag == "param" else ():
            if parameter.name == (before or after) != BLOCK:
                parameter.type = declared
    if yielded:
        block_parameter(walker, index).type = walker.add(ex.Signature(tuple(yielded), UNKNOWN))


def _read_sorbet_signature(walker: RubyWalker, definition: Definition, site: Node) -> None:
    """Read `sig { params(a: A).returns(B) }` from the statement before a method."""
    sig = site.prev_named_sibling
    block = sig.child_by_field_name("block") if sig and walker.source.startswith(b"sig ", sig.start_byte) else None
    link = walker.first_part(block and block.child_by_field_name("body"))
    while link is not None and link.type == "call":
        for argument in walker.parts(link.child_by_field_name("arguments")):
            key = walker.field_text(argument, "key")
            written = walker.text(argument.child_by_field_name("value") or argument)
            declared = TypeReader(walker, _SORBET_WORD.sub(lambda word: _SORBET_WORDS[word[0]], written), site).type()
            if walker.field_text(link, "method") == "returns":
                definition.type = declared
            for parameter in definition.parameters:
                parameter.type = declared if parameter.name == key else parameter.type
        link = link.child_by_field_name("receiver")


class TypeReader:
    """Parses one YARD or RBS type. It is lenient: whatever it does not understand is unknown."""

    def __init__(self, walker: RubyWalker, text: str, site: Node) -> None:
        self.walker = walker
        self.site = site
        self.tokens = _TOKENS.findall(text[:_MAX_ANNOTATION])[::-1]

    def take(self, token: str) -> bool:
        found = bool(self.tokens) and self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def variables(self) -> list[str]:
        """The names in a leading `[T, U]`."""
        names = []
        if self.take("["):
            while self.tokens and not self.take("]"):
                names.append(self.tokens.pop())
        return [name for name in names if name.isidentifier()]

    def method(self) -> tuple[list[int], int, int]:
        """The parameters, block and result of `(A) { (B) -> C } -> D`."""
        parameters = self.items(")") if self.take("(") else []
        block = UNKNOWN
        self.take("?")
        if self.take("{"):
            taken, _, result = self.method()
            block = self.walker.add(ex.Signature(tuple(taken), result))
            self.take("}")
        return parameters, block, self.type() if self.take("->") else UNKNOWN

    def items(self, closer: str) -> list[int]:
        items = []
        while self.tokens and not self.take(closer):
            while self.tokens and (self.tokens[-1] in ("?", "*") or self.tokens[-1].endswith(":")):
                self.tokens.pop()
            items.append(self.type())
            while self.tokens and self.tokens[-1] != closer and not (self.take(",") or self.take("=>")):
                self.tokens.pop()  # a parameter's name
        return items

    def type(self) -> int:
        alternatives = [self._single()]
        while self.take("|"):
            alternatives.append(self._single())
        return self.walker.union(alternatives)

    def _single(self) -> int:
        walker, token = self.walker, self.tokens.pop() if self.tokens else ""
        if token in _CLOSERS:
            items = self.items(_CLOSERS[token])
            value = walker.add(ex.Tuple(tuple(items))) if token == "[" else walker.union(items if token == "(" else ())
        else:
            opener = self.tokens[-1] if self.tokens else ""
            applied = opener in _CLOSERS and self.take(opener)
            value = self._named(token, self.items(_CLOSERS[opener]) if applied else [])
        self.take("?")
        return value

    def _named(self, name: str, arguments: list[int]) -> int:
        walker = self.walker
        if name in ("self", "instance"):
            return walker.this(on_class=name == "self" and walker.is_static)
        if name in ("singleton", "Class") and arguments:
            return walker.add(ex.ClassOf(arguments[0]))
        if name in _OPAQUE or not name.lstrip(":")[:1].isupper():
            return UNKNOWN
        if name in walker.locals:
            return walker.instance(walker.locals[name])
        named = walker.refer(Role.TYPE_HINT, constant_named(walker, name), self.site, name)
        if name in ("Array", "Set"):  # YARD lists the alternatives for an item
            arguments = [walker.union(arguments)]
        return walker.instance(named, arguments)


def _inline_type(notes: str) -> str:
    """The text of a `#:` comment."""
    return next((line[1:] for line in notes.splitlines() if line.startswith(": ")), "")
