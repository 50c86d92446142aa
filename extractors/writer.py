"""Collects the facts of one file while a language's handlers walk its syntax tree.

A handler is a function for one type of syntax node. It records what the node defines or refers to, and returns the id
of the expression for the node's value. Take this Python:

    def checkout():
        cart = Cart()
        cart.add(1)

1. The handler of `def` calls `define` for `checkout` and makes it the *enclosing definition*, where edges will start.
2. The handler of `Cart()` adds the expressions `Name("Cart")` and `Call(Name("Cart"))`, and returns the call's id.
3. The handler of `=` puts that id in `locals["cart"]`. Local variables never reach the facts: a use of `cart` is
   simply the expression that it holds at that point.
4. So the handler of `cart.add(1)` passes `Member(Call(Name("Cart")), "add")` to `call`. That records a *reference*,
   "this expression is called", and a *site*, "in `checkout`, at line 3".

A walker does not know what `Cart` is, since it sees one file. `pipeline/resolve` later evaluates the expression
across files. Its *resolution* here is the method `Cart.add`, so the site becomes a `calls` edge from `checkout` to it.

docs/languages/adding.md shows how a language's handlers are laid out.
"""

import hashlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.complexity import MEASURED_KINDS, Decisions, Rule, Span, note_complexity
from extractors.expressions import UNKNOWN, Expression, Space
from extractors.facts import FILE, HIDDEN_KINDS, Binding, Definition, Facts, Flag, Reference, Role
from extractors.signatures import signature_text
from extractors.symbols import name_symbols

MAX_NAME = 100
MAX_LITERAL = 400
MAX_SIGNATURE = 400
MAX_DOC = 2000
MAX_ALTERNATIVES = 8
MAX_ITEMS = 200  # of a list, tuple or dictionary literal

Walker = TypeVar("Walker", bound="FactWriter")
Handlers = Mapping[str, Callable[[Walker, Node], int]]  # by node type
Dispatch = Sequence[Callable[[Any, Node], int]]  # the same handlers by `Node.kind_id`, which is faster to read
Locals = dict[str, int]  # the expression that each local variable holds


def dispatch_table(handlers: Handlers[Any], decisions: Decisions, grammar: Grammar) -> Dispatch:
    """Index the handlers by kind id. A node without a handler has its children visited."""
    table: list[Callable[[Any, Node], int]] = [FactWriter.descend] * 0x10000  # error nodes have the highest 16-bit ids
    for kind_id in range(grammar.node_kind_count):
        kind = grammar.node_kind_for_id(kind_id) or ""
        table[kind_id] = handlers.get(kind, FactWriter.descend)
        if kind in decisions and grammar.node_kind_is_named(kind_id):
            table[kind_id] = _noting_decisions(decisions[kind], table[kind_id])
    return table


def _noting_decisions(rule: Rule, handler: Callable[[Any, Node], int]) -> Callable[[Any, Node], int]:
    def noting(walker: FactWriter, node: Node) -> int:
        walker.note_decisions(rule(node))
        return handler(walker, node)

    return noting


class FactWriter:
    """The state and operations that all walkers share. Each language adds its own state in one subclass."""

    # Whether a call's arguments can change which definition it reaches. If not, all calls of one callee share a
    # reference, which is resolved once.
    arguments_pick_target = True
    file_name = ""  # facts may depend on it only as far as `name_hints` says

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        self.source = source
        self.facts = facts
        self.handlers = handlers
        self.definitions = facts.definitions
        self.expressions: list[Expression] = []
        facts.expressions = self.expressions
        self.locals: Locals = {}
        self.scope = FILE  # the parent of new definitions, and where the lookup of a name starts
        self.enclosing = FILE  # the enclosing definition: the source of the edges that new references become
        self.decisions: set[int] = set()  # the byte offsets at which the code branches
        self._function_spans: list[Span] = []
        self._ascii = source.decode() if source.isascii() else ""  # can be sliced by byte offsets, without decoding
        self._expression_ids: dict[Expression, int] = {}
        self._reference_ids: dict[Reference, int] = {}
        self._first_calls: dict[int, int] = {}  # by callee
        self._sites: list[int] = []
        self._deferred: list[tuple[int, int, Locals, Callable[[], object]]] = []

    def write(self, root: Node) -> None:
        """Walk the whole file and fill in `facts`."""
        self.expressions.append(ex.Unknown())
        lines = self.source.count(b"\n") + (not self.source.endswith(b"\n"))
        body_hash = hashlib.sha256(self.source).hexdigest()
        self.definitions.append(Definition("", "file", FILE, 1, lines, body_hash=body_hash))
        with self.body():
            self.visit(root)
        name_symbols(self.definitions)
        note_complexity(self.definitions, self._function_spans, self.decisions)
        self.facts.references = list(self._reference_ids)
        self.facts.sites = array("i", self._sites).tobytes()

    # Visiting nodes

    def visit(self, node: Node | None) -> int:
        """Run the node's handler, and return the expression for its value."""
        return UNKNOWN if node is None else self.handlers[node.kind_id](self, node)

    def visit_field(self, node: Node, field: str) -> int:
        child = node.child_by_field_name(field)
        return UNKNOWN if child is None else self.handlers[child.kind_id](self, child)

    def visit_first(self, node: Node) -> int:
        """Visit the node's first part only. This is the handler for wrappers such as parentheses."""
        part = self.first_part(node)
        return UNKNOWN if part is None else self.handlers[part.kind_id](self, part)

    def visit_parts(self, node: Node | None) -> tuple[int, ...]:
        if node is None:
            return ()
        handlers = self.handlers
        return tuple([handlers[child.kind_id](self, child) for child in node.named_children if not child.is_extra])

    def descend(self, node: Node) -> int:
        """Visit the children of a node that has no value itself. This is the default handler."""
        handlers = self.handlers
        for child in node.named_children:
            handlers[child.kind_id](self, child)
        return UNKNOWN

    def skip(self, node: Node) -> int:
        """The handler for nodes that hold nothing of interest."""
        return UNKNOWN

    def note_decisions(self, offsets: Iterable[int]) -> None:
        """Record what a rule of `extractors.complexity` gives. The dispatch does so for each node that it reaches."""
        for offset in offsets:
            if offset in self.decisions:  # this node, or the rest of its chain, was seen before
                break
            self.decisions.add(offset)

    # Reading nodes

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._ascii:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def field_text(self, node: Node, field: str) -> str:
        return self.text(node.child_by_field_name(field))

    def parts(self, node: Node | None) -> list[Node]:
        """A node's parts are its named children, without comments."""
        return [] if node is None else [child for child in node.named_children if not child.is_extra]

    def first_part(self, node: Node | None) -> Node | None:
        if node is None or not node.named_child_count:
            return None
        first = node.named_child(0)  # much cheaper than listing all the children
        return next(iter(self.parts(node)), None) if first is None or first.is_extra else first

    # Expressions

    def add(self, expression: Expression) -> int:
        """Return the expression's id. Equal expressions share one, so each is evaluated once."""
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

    def literal(self, type_name: str, text: str | None = None) -> int:
        return self.add(ex.Literal(type_name, text if text is None or len(text) <= MAX_LITERAL else None))

    def union(self, alternatives: Iterable[int]) -> int:
        """Any one of the known alternatives. Too many of them make an unknown value."""
        known = tuple(dict.fromkeys(filter(None, alternatives)))
        if len(known) == 1:
            return known[0]
        return self.add(ex.Union(known)) if 0 < len(known) <= MAX_ALTERNATIVES else UNKNOWN

    def first_of(self, *alternatives: int) -> int:
        """The first of the alternatives that resolves."""
        known = tuple(dict.fromkeys(filter(None, alternatives)))
        return self.add(ex.First(known)) if len(known) > 1 else known[0] if known else UNKNOWN

    def with_initializer(self, declared: int, value: int) -> int:
        """A local variable's declared type, which also notes the call that fills it: `Router r = makeRouter()`.

        The resolver uses the type, and dataflow follows the call. Strings are left out, as they are often reassigned.
        """
        typed = self.expressions[declared]
        if type(typed) is not ex.Instance or type(self.expressions[value]) is not ex.Call:
            return declared
        is_string = ex.name_of(self.expressions[typed.cls]) in ("String", "string", "str")
        return declared if is_string else self.add(ex.Instance(typed.cls, typed.type_arguments, value))

    # Calls

    def call(
        self,
        callee: int,
        name: Node,
        arguments: Sequence[int] = (),
        keywords: Sequence[str] = (),
        type_arguments: Sequence[int] = (),
        role: int | None = Role.CALL,
    ) -> int:
        """Add a call that is written in the source, and record a reference to it at `name` unless `role` is None.

        A lambda or object literal among the arguments is told to expect the type of the parameter that takes it.
        """
        row, column = name.start_point
        call = len(self.expressions)
        self.expressions.append(
            ex.Call(callee, tuple(arguments), tuple(keywords), tuple(type_arguments), row + 1, column + 1)
        )
        for position, argument in enumerate(arguments):
            if type(given := self.expressions[argument]) is ex.Defined and self.needs_expected_type(given.definition):
                self.expect(argument, self.add(ex.Expected(call, position)))
        if role is not None:
            self.refer(role, call if self.arguments_pick_target else self._first_calls.setdefault(callee, call), name)
        return call

    def method_result(self, owner: int, name: str, *arguments: int) -> int:
        """The result of a call that syntax only implies, such as a loop's `next`. It gives a type, but no edge."""
        callee = self.member(owner, name, Space.CALLED)
        return self.add(ex.Call(callee, arguments)) if owner else UNKNOWN

    def expect(self, value: int, declared: int) -> None:
        """If the value is a lambda or object literal, note the type that it must have. That types its parameters."""
        if type(given := self.expressions[value]) is ex.Defined and self.needs_expected_type(given.definition):
            self.definitions[given.definition].expected = declared

    def needs_expected_type(self, index: int) -> bool:
        definition = self.definitions[index]
        return not definition.expected and definition.kind in ("lambda", "object")

    # References and bindings

    def refer(self, role: int, expression: int, at: Node, name: str | None = None) -> int:
        """Record that the enclosing definition refers to `expression` at a node, and return `expression`.

        `name` is what `unresolved` shows if resolution fails. It defaults to the node's text.
        """
        if name is None:
            start, end = at.byte_range
            name = self.source[start : end if end < start + MAX_NAME else start + MAX_NAME].decode("utf-8", "replace")
        reference = self._reference_ids.setdefault(Reference(role, expression, name), len(self._reference_ids))
        row, column = at.start_point
        self._sites += (reference, self.enclosing, row + 1, column + 1)
        return expression

    def refer_at(self, role: int, expression: int, name: str, row: int, column: int) -> None:
        """Like `refer`, for a name that has no syntax node of its own. Row and column count from 0."""
        reference = self._reference_ids.setdefault(Reference(role, expression, name), len(self._reference_ids))
        self._sites += (reference, self.enclosing, row + 1, column + 1)

    def bind(self, name: str, value: int, *, local: bool = True, exported: bool = False) -> None:
        """Record an import, alias or export in the current scope."""
        self.facts.bindings.append(Binding(self.scope, name, value, local, exported))

    # Definitions

    def define(self, name: str, kind: str, node: Node, flags: int = 0, parent: int | None = None) -> int:
        """Add a definition that spans `node`, and return its index. One without a name is hidden."""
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
            start, end = node.byte_range
            definition.body_hash = hashlib.sha256(self.source[start:end]).hexdigest()
            if kind in MEASURED_KINDS:
                self._function_spans.append((start, end, len(self.definitions)))
        self.definitions.append(definition)
        return len(self.definitions) - 1

    def describe(self, index: int, head: Node, body: Node | None, doc: str = "") -> None:
        """Set a definition's doc and signature. The signature stops before `body`, so it never holds a value."""
        written = self.signature_text(head, head.start_byte, head.end_byte if body is None else body.start_byte)
        self.definitions[index].signature = written.rstrip(" :;={")[:MAX_SIGNATURE]
        self.definitions[index].doc = doc[:MAX_DOC]

    def signature_text(self, node: Node, start: int, end: int) -> str:
        """A declaration's text between two byte offsets, on one line and without literals that may be secrets."""
        return signature_text(self.source, node, start, min(end, start + 8 * MAX_SIGNATURE))

    def comment_above(self, node: Node) -> str:
        """The comments on the lines directly above a node, without their markers."""
        lines: list[str] = []
        row, previous = node.start_point[0], node.prev_sibling
        while previous is not None and "comment" in previous.type and previous.end_point[0] >= row - 1:
            before = previous.prev_sibling
            row = previous.start_point[0]
            if before is not None and before.end_point[0] == row and before.end_point[1] > 0:
                break  # this comment follows code on its line, so it is about that code
            lines[:0] = self.text(previous).removesuffix("*/").splitlines()
            if len(lines) > MAX_DOC:
                break
            previous = before
        return "\n".join(line.strip().lstrip("/*#!").strip() for line in lines).strip()

    # Scopes and control flow

    @contextmanager
    def inside(self, index: int) -> Iterator[Definition]:
        """Enter a definition's scope, with a copy of the local variables around it.

        It also becomes the enclosing definition, unless it is hidden: a lambda's calls count as its function's.
        """
        saved = self.scope, self.enclosing, self.locals
        definition = self.definitions[index]
        self.scope, self.locals = index, self.locals.copy()
        if not definition.flags & Flag.HIDDEN:
            self.enclosing = index
        yield definition
        self.scope, self.enclosing, self.locals = saved

    @contextmanager
    def block(self) -> Iterator[None]:
        """Enter a block whose local variables end with it."""
        outer, self.locals = self.locals, self.locals.copy()
        yield
        self.locals = outer

    @contextmanager
    def body(self) -> Iterator[None]:
        """Enter a body. At its end, walk the functions that were deferred in it, with the body's final variables."""
        outer, self._deferred = self._deferred, []
        yield
        if self._deferred:
            self._walk_deferred()
        self._deferred = outer

    def _walk_deferred(self) -> None:
        saved = self.scope, self.enclosing, self.locals
        for scope, enclosing, own, walk in self._deferred:
            self.scope, self.enclosing, self.locals, self._deferred = scope, enclosing, saved[2] | own, []
            walk()
            if self._deferred:  # the functions nested in that one
                self._walk_deferred()
        self.scope, self.enclosing, self.locals = saved

    def defer(self, own: Locals, walk: Callable[[], object]) -> None:
        """Put off walking a nested function until the current `body` ends, since it may use names bound below it.

        `own` holds the function's own variables, such as its parameters.
        """
        self._deferred.append((self.scope, self.enclosing, own, walk))

    def merge_branches(self, ends: Sequence[Locals]) -> None:
        """Continue after branches, given the variables at the end of each. A variable may hold any branch's value."""
        if not ends:
            return
        self.locals = merged = ends[0]
        for end in ends[1:]:
            for name, value in end.items() - merged.items():
                merged[name] = self.union((merged.get(name, UNKNOWN), value))
