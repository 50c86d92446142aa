"""Functions of every form in: their parameters, results, decorators, and the types that their context gives them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Definition, Facts, Flag, Parameter, Passing, Role
from extractors.languages.lookups import may_be_environment, note_lookup
from extractors.languages.typescript.jsdoc import RESULT, JsDocWriter
from extractors.writer import Locals

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_STATEMENT_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")

Declare = Callable[[Node, int], None]


class FunctionWriter(JsDocWriter):
    """A body is walked at the end of the block around it, so it sees the names that are declared below it."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        # Functions and objects written in place and not yet given a type, each with its members' values.
        self.awaiting: dict[int, list[tuple[str, int]]] = {}
        self._callbacks: dict[int, Node] = {}  # the declarations that name them, by the function's node

    def _awaits_context(self, index: int) -> bool:
        return index in self.awaiting

    def expect(self, value: int, declared: int) -> None:
        expression = self.expressions[value]
        if not declared:
            return
        if type(expression) is ex.Defined and expression.definition in self.awaiting:
            self.definitions[expression.definition].expected = declared
            for name, inner in self.awaiting.pop(expression.definition):
                self.expect(inner, self.item(declared, self.literal("String", name)))
        elif type(expression) is ex.Sequence:
            for inner in expression.items:
                self.expect(inner, self.element_of(declared))
        elif type(expression) is ex.Union:
            for inner in expression.alternatives:
                self.expect(inner, declared)

    @contextmanager
    def acting(self, index: int, holder: int = 0) -> Iterator[None]:
        """Credit references to a definition, if it is a node, without entering its scope."""
        saved = self.enclosing, self.holder
        self.holder = holder
        if not self.definitions[index].flags & Flag.HIDDEN:
            self.enclosing = index
        yield
        self.enclosing, self.holder = saved

    def doc(self, node: Node) -> str:
        while node.parent is not None and node.parent.type in _STATEMENT_WRAPPERS:
            node = node.parent
        return self.comment_above(node)

    def head(self, node: Node) -> Node:
        """A declaration's first token after its decorators."""
        return next((child for child in node.children if child.type != "decorator" and not child.is_extra), node)

    def sign(self, index: int, node: Node, end: Node | None, doc_at: Node | None = None) -> None:
        """Set the doc, and a signature that runs from after the decorators up to `end`."""
        definition = self.definitions[index]
        if not definition.flags & Flag.HIDDEN:
            self.describe(index, node, end, self.doc(doc_at or node))
            if definition.signature.startswith("@"):
                self.describe(index, self.head(node), end or node.children[-1], definition.doc)
            definition.signature = definition.signature.removesuffix(" =>")

    def decorate(self, index: int, decorators: Sequence[Node]) -> None:
        with self.acting(index):
            for decorator in decorators:
                if (applied := self.first(decorator)) is not None:
                    value = self.refer(Role.DECORATOR, self.visit(applied), self.last_name(applied))
                    self.definitions[index].decorators.append(value)

    # Functions

    def function(self, index: int, node: Node, own: Locals | None = None, expected: int = UNKNOWN) -> int:
        """Fill in a function's definition. `own` are names that only its body sees, such as `this`."""
        definition, holder = self.definitions[index], self.holder
        definition.expected = expected
        own = dict(own or {})
        if node.type != "arrow_function":
            own = {"this": UNKNOWN, "arguments": UNKNOWN} | own
        if any(child.type == "async" for child in node.children):
            definition.flags |= Flag.ASYNC
        self.holder = 0
        with self.inside(index):
            if self.enclosing == FILE and holder and not self.definitions[holder].flags & Flag.HIDDEN:
                self.enclosing = holder  # `const Row = memo(() => ...)`
            self.locals.update(own)
            definition.type_parameters = self.type_parameters(index, node)
            documented = self.documented_types(definition.doc)
            own |= self.type_names(node) | self._parameters(index, node, documented)
            definition.type = self.field(node, "return_type") or self.field(node, "type") or documented.get(RESULT, 0)
            if (body := node.child_by_field_name("body")) is not None:
                self.defer(own, partial(self._function_body, definition, body))
        self.holder = holder
        return self.add(ex.Defined(index))

    def _function_body(self, definition: Definition, body: Node) -> None:
        holder, self.holder = self.holder, 0
        if body.type == "statement_block":
            self.descend(body)
        else:
            self.give(self.visit(body))
        if definition.name and definition.expected and not definition.type and not definition.flags & Flag.ASYNC:
            definition.type = self.add(ex.First((self.result_of(definition.expected), self.union(definition.values))))
        self.holder = holder

    def give(self, value: int) -> None:
        """Record a result of the function that is being walked."""
        definition = self.definitions[self.scope]
        if value and self.scope != FILE:
            if isinstance(self.expressions[value], (ex.Defined, ex.Sequence, ex.Union)):
                self.expect(value, self.awaited(definition.type or self.result_of(definition.expected)))
            definition.values.append(self.awaited(value) if definition.flags & Flag.ASYNC else value)

    def on_return_statement(self, node: Node) -> int:
        self.give(self.inner(node))
        return UNKNOWN

    def on_yield_expression(self, node: Node) -> int:
        value = self.inner(node)
        if any(child.type == "*" for child in node.children):
            value = self.element_of(value)
        self.give(self.add(ex.Sequence("Generator", (value,))))
        return UNKNOWN

    def on_arrow_function(self, node: Node) -> int:
        whole = self._callbacks.pop(node.id, node)
        name = self.key(whole.child_by_field_name("name") or whole.child_by_field_name("key"))
        if name:  # only its own body sees the name
            index = self.define(name, "function", whole, parent=self.define("", "block", node))
            self.sign(index, whole, node.child_by_field_name("body"))
        else:
            index = self.define("", "lambda", node)
        self.awaiting[index] = []
        return self.function(index, node, self.own_name(index, node))

    on_function_expression = on_generator_function = on_arrow_function

    def name_callback(self, call: Node, callback: Node | None) -> None:
        """`const save = useCallback(() => {})` defines the function `save`."""
        whole = call.parent
        if callback is not None and whole is not None and whole.type in ("variable_declarator", "pair"):
            self._callbacks[callback.id] = whole

    def own_name(self, index: int, node: Node) -> Locals:
        name = self.text(node.child_by_field_name("name")) if node.type in FUNCTIONS else ""
        return {name: self.add(ex.Defined(index))} if name else {}

    def on_function_type(self, node: Node) -> int:
        index = self.define("", "lambda", node)
        self.function(index, node)
        definition = self.definitions[index]
        return self.add(ex.Signature(tuple([parameter.type for parameter in definition.parameters]), definition.type))

    on_constructor_type = on_function_type

    # Parameters and patterns

    def _parameters(self, index: int, node: Node, documented: dict[str, int]) -> Locals:
        """Record a function's parameters, and return the names that they declare."""
        own: Locals = {}

        def declare(name: Node, value: int) -> None:
            own[self.text(name)] = self.locals[self.text(name)] = value

        declared, single = self.definitions[index].parameters, node.child_by_field_name("parameter")
        for child in [single] if single else self.parts(node.child_by_field_name("parameters")):
            pattern = child.child_by_field_name("pattern") or child.child_by_field_name("left") or child
            annotated = self.field(child, "type") or (documented.get(self.text(pattern), 0) if documented else 0)
            default = self.field(child, "value") or self.field(child, "right")
            if decorators := child.children_by_field_name("decorator"):
                self._decorate_parameter(index, decorators)
            if pattern.type == "this":
                declare(pattern, annotated)
            elif pattern.type == "rest_pattern":
                declared += self._rest(self.text(self.first(pattern)), annotated)
                self.unpack(self.first(pattern), annotated or self.add(ex.Sequence("Array", ())), declare)
            else:
                optional = pattern != child and (child.type != "required_parameter" or default)
                name = self.text(pattern) if pattern.type == "identifier" else ""
                self.expect(default, annotated)
                self.unpack(pattern, self.add(ex.Parameter(index, len(declared))), declare)
                declared.append(Parameter(name, annotated, Passing.OPTIONAL if optional else Passing.REQUIRED, default))
        return own

    def _decorate_parameter(self, function: int, decorators: list[Node]) -> None:
        """They give edges, but `Definition.decorators` holds only the function's own."""
        own = list(self.definitions[function].decorators)
        self.decorate(function, decorators)
        self.definitions[function].decorators = own

    def _rest(self, name: str, annotated: int) -> list[Parameter]:
        written = self.expressions[annotated]
        if type(written) is ex.Tuple:
            return [Parameter(name, item) for item in written.items]
        item = written.items[0] if type(written) is ex.Sequence else self.element_of(annotated)
        return [Parameter(name, item, Passing.VARIADIC)]

    def local(self, name: Node, value: int) -> None:
        self.locals[self.text(name)] = value

    def unpack(self, pattern: Node | None, value: int, declare: Declare) -> None:
        """Declare each name of a pattern with its part of a value."""
        if pattern is None:
            return
        kind = pattern.type
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            declare(pattern, value)
        elif kind == "object_pattern":
            for part in self.parts(pattern):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                if part.type == "rest_pattern":
                    self.unpack(self.first(part), value, declare)
                else:
                    name = self.key(key)
                    if may_be_environment(self, value):
                        note_lookup(self, key, value, self.literal("String", name))
                    taken = value and self.refer(Role.READ, self.member(value, name), key, name)
                    self.unpack(part.child_by_field_name("value") or part, taken, declare)
        elif kind == "array_pattern":
            items, position = value and self.add(ex.Through(value, "[Symbol.iterator]")), 0
            for part in pattern.children:
                if part.type == ",":
                    position += 1
                elif part.type == "rest_pattern":
                    self.unpack(self.first(part), self.add(ex.Sequence("Array", (self.element_of(value),))), declare)
                elif part.is_named:
                    self.unpack(part, self.item(items, self.literal("Number", str(position))), declare)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.field(pattern, "right")
            self.unpack(pattern.child(0), self.add(ex.First((value, default))) if value else default, declare)
        else:
            self.visit(pattern)

    def key(self, node: Node | None) -> str:
        """A member's name: bare, quoted, or computed as in `[Symbol.iterator]`."""
        text = self.text(node)
        if node is not None and node.type == "computed_property_name":
            self.descend(node)
            return "[Symbol.iterator]" if text == "[Symbol.asyncIterator]" else "".join(text.split())[:100]
        return text[1:-1] if node is not None and node.type == "string" else text
