"""A syntax tree in, facts out: the bookkeeping that every language's walker shares.

A walker has one `on_<node type>` method for each kind of node that matters; each returns the
expression for the node's value. Local variables never reach the facts: `locals` maps each to the
expression it holds at that point, so a use of the variable *is* that expression.
"""

import hashlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Expression, Space
from extractors.facts import FILE, HIDDEN_KINDS, Binding, Definition, Facts, Flag, Reference, Role
from extractors.signatures import spell_signature
from extractors.symbols import name_symbols

MAX_NAME = 100
MAX_LITERAL = 400
MAX_SIGNATURE = 400
MAX_DOC = 2000
MAX_ALTERNATIVES = 8

Locals = dict[str, int]
Handler = Callable[[Any, Node], int]


@cache
def _handlers(writer: Any, grammar: Grammar) -> list[Handler]:
    """The method for each node kind id; error nodes have ids at the top of the 16-bit range."""
    table: list[Handler] = [writer.descend] * 0x10000
    for kind_id in range(grammar.node_kind_count):
        table[kind_id] = getattr(writer, f"on_{grammar.node_kind_for_id(kind_id)}", writer.descend)
    return table


class FactWriter:
    arguments_pick_target = True  # if not, one question serves every call of a callee

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        self.source = source
        self._ascii = (
            source.decode() if source.isascii() else ""
        )  # its offsets are the tree's, so slices need no decoding
        self.facts = facts
        self.definitions = self.facts.definitions
        self.expressions: list[Expression] = []
        facts.expressions = self.expressions
        self.locals: Locals = {}
        self.scope = FILE  # the parent of new definitions, and where names are looked up from
        self.enclosing = FILE  # the node that references are credited to
        self.handlers = _handlers(cast(Any, type(self)), grammar)
        self._expression_ids: dict[Expression, int] = {}
        self._reference_ids: dict[Reference, int] = {}
        self._first_calls: dict[int, int] = {}
        self._sites: list[int] = []
        self._deferred: list[tuple[int, int, Locals, Callable[[], object]]] = []

    def write(self, root: Node) -> None:
        self.expressions.append(ex.Unknown())
        lines = self.source.count(b"\n") + (not self.source.endswith(b"\n"))
        body_hash = hashlib.sha256(self.source).hexdigest()
        self.definitions.append(Definition("", "file", FILE, 1, lines, body_hash=body_hash))
        with self.body():
            self.visit(root)
        name_symbols(self.definitions)
        self.facts.references = list(self._reference_ids)
        self.facts.sites = array("i", self._sites).tobytes()

    # Walking

    def visit(self, node: Node | None) -> int:
        return UNKNOWN if node is None else self.handlers[node.kind_id](self, node)

    def descend(self, node: Node) -> int:
        handlers = self.handlers
        for child in node.named_children:
            handlers[child.kind_id](self, child)
        return UNKNOWN

    def skip(self, node: Node) -> int:
        return UNKNOWN

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._ascii:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    @staticmethod
    def parts(node: Node | None) -> list[Node]:
        """Named children without comments."""
        return [] if node is None else [child for child in node.named_children if not child.is_extra]

    # Expressions

    def add(self, expression: Expression) -> int:
        """The id of an expression; equal expressions share one, so each is resolved once."""
        found = self._expression_ids.get(expression)
        if found is None:
            found = self._expression_ids[expression] = len(self.expressions)
            self.expressions.append(expression)
        return found

    def name(self, name: str, space: int = Space.VALUE) -> int:
        return self.add(ex.Name(self.scope, name, space))

    def member(self, owner: int, name: str, space: int = Space.VALUE) -> int:
        return self.add(ex.Member(owner, name, space))

    def instance(self, of: int, arguments: Iterable[int] = ()) -> int:
        return self.add(ex.Instance(of, tuple(arguments)))

    def holding(self, declared: int, value: int) -> int:
        """A local variable's declared type, through which the tracer still finds the call that fills it."""
        typed = self.expressions[declared]
        if type(typed) is not ex.Instance or type(self.expressions[value]) is not ex.Call:
            return declared
        is_text = ex.name_of(self.expressions[typed.cls]) in ("String", "string", "str")  # often assigned again
        return declared if is_text else self.add(ex.Instance(typed.cls, typed.type_arguments, value))

    def literal(self, type_name: str, text: str | None = None) -> int:
        return self.add(ex.Literal(type_name, text if text is None or len(text) <= MAX_LITERAL else None))

    def union(self, alternatives: Iterable[int]) -> int:
        known = tuple(dict.fromkeys(filter(None, alternatives)))
        if len(known) == 1:
            return known[0]
        return self.add(ex.Union(known)) if 0 < len(known) <= MAX_ALTERNATIVES else UNKNOWN

    def method_result(self, owner: int, name: str, *arguments: int) -> int:
        """A call that syntax implies, such as a loop's `next`. It gives a type and no edge."""
        callee = self.member(owner, name, Space.CALLED)
        return self.add(ex.Call(callee, arguments, (), (), 0, 0)) if owner else UNKNOWN

    def call(
        self,
        callee: int,
        name: Node,
        arguments: Sequence[int] = (),
        keywords: Sequence[str] = (),
        type_arguments: Sequence[int] = (),
        role: int | None = Role.CALL,
    ) -> int:
        """A written call, sited at `name`. Lambdas and object literals learn that they are its arguments."""
        row, column = name.start_point
        call = len(self.expressions)
        self.expressions.append(
            ex.Call(callee, tuple(arguments), tuple(keywords), tuple(type_arguments), row + 1, column + 1)
        )
        for position, argument in enumerate(arguments):
            if type(given := self.expressions[argument]) is ex.Defined and self._awaits_context(given.definition):
                self.expect(argument, self.add(ex.Expected(call, position)))
        if role is not None:
            self.refer(role, call if self.arguments_pick_target else self._first_calls.setdefault(callee, call), name)
        return call

    def expect(self, value: int, declared: int) -> None:
        """Tell a lambda or object literal the type it must have, which types its parameters."""
        if type(given := self.expressions[value]) is ex.Defined and self._awaits_context(given.definition):
            self.definitions[given.definition].expected = declared

    def _awaits_context(self, index: int) -> bool:
        definition = self.definitions[index]
        return not definition.expected and definition.kind in ("lambda", "object")

    # References and bindings

    def refer(self, role: int, expression: int, at: Node, name: str | None = None) -> int:
        """Record that the enclosing mentions `expression` at a node, whose text is the name unless given."""
        if name is None:
            start, end = at.byte_range
            name = self.source[start : end if end < start + MAX_NAME else start + MAX_NAME].decode("utf-8", "replace")
        reference = self._reference_ids.setdefault(Reference(role, expression, name), len(self._reference_ids))
        row, column = at.start_point
        self._sites += (reference, self.enclosing, row + 1, column + 1)
        return expression

    def refer_at(self, role: int, expression: int, name: str, row: int, column: int) -> None:
        """The same for a name that is no syntax node of its own. Row and column count from 0."""
        reference = self._reference_ids.setdefault(Reference(role, expression, name), len(self._reference_ids))
        self._sites += (reference, self.enclosing, row + 1, column + 1)

    def bind(self, name: str, value: int, *, local: bool = True, exported: bool = False) -> None:
        self.facts.bindings.append(Binding(self.scope, name, value, local, exported))

    # Definitions

    def define(self, name: str, kind: str, node: Node, flags: int = 0, parent: int | None = None) -> int:
        """Add a definition that spans `node`, and return its index."""
        end_row, end_column = node.end_point
        start_line = node.start_point[0] + 1
        definition = Definition(
            name,
            kind,
            self.scope if parent is None else parent,
            start_line,
            max(start_line, end_row + (end_column > 0)),
            flags | Flag.HIDDEN if kind in HIDDEN_KINDS or not name else flags,
        )
        if not definition.flags & Flag.HIDDEN:
            definition.body_hash = hashlib.sha256(self.source[node.start_byte : node.end_byte]).hexdigest()
        self.definitions.append(definition)
        return len(self.definitions) - 1

    def describe(self, index: int, head: Node, body: Node | None, doc: str = "") -> None:
        """Set the doc, and the signature: from `head` up to `body`, so that it never holds a value."""
        written = self.heading(head, head.start_byte, head.end_byte if body is None else body.start_byte)
        self.definitions[index].signature = written.rstrip(" :;={")[:MAX_SIGNATURE]
        self.definitions[index].doc = doc[:MAX_DOC]

    def heading(self, node: Node, start: int, end: int) -> str:
        """A part of a declaration's text for its signature: on one line, and without string values."""
        return spell_signature(self.source, node, start, min(end, start + 8 * MAX_SIGNATURE))

    def comment_above(self, node: Node) -> str:
        """The comments that end on the lines directly above a node, without their markers."""
        lines: list[str] = []
        row, previous = node.start_point[0], node.prev_sibling
        while previous is not None and "comment" in previous.type and previous.end_point[0] >= row - 1:
            before = previous.prev_sibling
            row = previous.start_point[0]
            if before is not None and before.end_point[0] == row and before.end_point[1] > 0:
                break  # it trails the code before it
            lines[:0] = self.text(previous).removesuffix("*/").splitlines()
            if len(lines) > MAX_DOC:
                break
            previous = before
        return "\n".join(line.strip().lstrip("/*#!").strip() for line in lines).strip()

    # Scopes and flow

    @contextmanager
    def inside(self, index: int) -> Iterator[Definition]:
        """Walk within a definition. It sees the local variables around it, and changes none."""
        saved = self.scope, self.enclosing, self.locals
        definition = self.definitions[index]
        self.scope, self.locals = index, dict(self.locals)
        if not definition.flags & Flag.HIDDEN:
            self.enclosing = index
        yield definition
        self.scope, self.enclosing, self.locals = saved

    @contextmanager
    def block(self) -> Iterator[None]:
        """Walk a block whose local variables end with it."""
        outer, self.locals = self.locals, dict(self.locals)
        yield
        self.locals = outer

    @contextmanager
    def body(self) -> Iterator[None]:
        """Walk a function's body, then what it deferred, which sees the body's final variables."""
        outer, self._deferred = self._deferred, []
        yield
        saved = self.scope, self.enclosing, self.locals
        for scope, enclosing, own, walk in self._deferred:
            self.scope, self.enclosing, self.locals = scope, enclosing, saved[2] | own
            with self.body():
                walk()
        self.scope, self.enclosing, self.locals = saved
        self._deferred = outer

    def defer(self, own: Locals, walk: Callable[[], object]) -> None:
        """Walk a nested function after the enclosing body: it may use names that are bound below it."""
        self._deferred.append((self.scope, self.enclosing, own, walk))

    def join(self, ends: Sequence[Locals]) -> None:
        """Continue after branches: a variable holds whatever any branch left in it."""
        if not ends:
            return
        self.locals = merged = ends[0]
        for end in ends[1:]:
            for name, value in end.items() - merged.items():
                merged[name] = self.union((merged.get(name, UNKNOWN), value))
