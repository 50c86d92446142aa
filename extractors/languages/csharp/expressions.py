"""Names, calls and object creation in, their expressions and references out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Flag, Role
from extractors.languages.csharp.literals import LiteralWriter
from extractors.languages.lookups import note_lookup

_CALLED_BY_NAME = frozenset({"identifier", "generic_name", "member_access_expression", "member_binding_expression"})
_COLLECTIONS = frozenset({"collection_expression", "initializer_expression"})


class ExpressionWriter(LiteralWriter, ABC):
    tested = UNKNOWN  # what stands before the `?` of the innermost `?.`

    def visit_as(self, node: Node | None, wanted: int) -> int:
        """Visit an expression that may take its type from its context, as `new()` and lambdas do."""
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind == "implicit_object_creation_expression":
            return self._create(node, wanted, node.children[0], "new")
        if kind in _COLLECTIONS:
            return self._collection(node, self.element(wanted))
        if kind == "conditional_expression":
            self.visit(node.child_by_field_name("condition"))
            branches = (node.child_by_field_name("consequence"), node.child_by_field_name("alternative"))
            return self.one_of([self.visit_as(branch, wanted) for branch in branches])
        if kind == "switch_expression":
            return self.switch(node, wanted)
        if kind == "binary_expression" and self.text(node.child_by_field_name("operator")) == "??":
            left = self.visit_as(node.child_by_field_name("left"), wanted)
            return self.one_of([left, self.visit_as(node.child_by_field_name("right"), left or wanted)])
        value = self.visit(node)
        self.expect(value, wanted)
        return value

    @abstractmethod
    def switch(self, node: Node, wanted: int) -> int:
        """A `switch` expression, whose arms declare variables."""

    def on_conditional_expression(self, node: Node) -> int:
        return self.visit_as(node, UNKNOWN)

    on_collection_expression = on_initializer_expression = on_conditional_expression
    on_implicit_object_creation_expression = on_switch_expression = on_conditional_expression

    def element(self, collection: int, method: str = "GetEnumerator") -> int:
        return self.member(self.method_result(collection, method), "Current") if collection else UNKNOWN

    # Names

    def enclosing_type(self) -> int:
        scope = self.scope
        while scope and self.definitions[scope].kind not in CLASS_KINDS:
            scope = self.definitions[scope].parent
        return scope

    def on_this(self, node: Node) -> int:
        cls = self.enclosing_type()
        return self.add(ex.This(cls)) if cls else UNKNOWN

    def on_base(self, node: Node) -> int:
        cls = self.enclosing_type()
        return self.add(ex.Super(self.add(ex.This(cls)), cls)) if cls else UNKNOWN

    def on_identifier(self, node: Node) -> int:
        name = self.identifier(node)
        if name in self.locals:
            return self.locals[name]
        return self.locals.get(f"<{name}>") or self.refer(Role.READ, self.name(name), node)

    def on_generic_name(self, node: Node) -> int:
        at, arguments = self.simple_name(node)
        return self._generic(self.name(self.identifier(at)), at, arguments)

    def _generic(self, named: int, at: Node, arguments: list[Node]) -> int:
        self.refer(Role.READ, named, at)
        return self.add(ex.ClassOf(self.instance(named, [self.type_of(argument) for argument in arguments])))

    def _owner(self, node: Node) -> int:
        if node.type == "member_binding_expression":
            return self.tested
        return self.visit(node.child_by_field_name("expression") or node.child_by_field_name("qualifier"))

    def on_member_access_expression(self, node: Node) -> int:
        owner = self._owner(node)
        at, arguments = self.simple_name(node)
        name = self.identifier(at)
        member = self.member(owner, name)
        if arguments:
            return self._generic(member, at, arguments)
        self.refer(Role.READ, member, at)
        if name == "Value":  # a nullable struct is written as the struct itself
            return self.add(ex.First((member, owner)))
        if len(name) == 5 and name.startswith("Item") and name[4] in "1234567":
            return self.add(ex.First((member, self.item(owner, int(name[4]) - 1))))
        return member

    on_member_binding_expression = on_qualified_name = on_member_access_expression

    def item(self, owner: int, position: int) -> int:
        return self.add(ex.Index(owner, self.literal("Int32", str(position))))

    def on_conditional_access_expression(self, node: Node) -> int:
        parts = self.operands(node)
        tested = self.visit(parts[0])
        outer, self.tested = self.tested, tested
        value = self.visit(parts[-1]) if len(parts) > 1 else UNKNOWN
        self.tested = outer
        return value

    def on_element_access_expression(self, node: Node) -> int:
        return self._index(self.visit(node.child_by_field_name("expression")), node.child_by_field_name("subscript"))

    def on_element_binding_expression(self, node: Node) -> int:
        return self._index(self.tested, node)

    def _index(self, owner: int, subscript: Node | None) -> int:
        keys = [self.visit(key) for key in self.parts(subscript)] or [UNKNOWN]
        if subscript is not None:
            note_lookup(self, subscript.parent or subscript, owner, keys[0])
        return self.any_like(owner) if keys[0] == self.system("Range") else self.add(ex.Index(owner, keys[0]))

    def on_argument(self, node: Node) -> int:
        return self.visit(node.children[-1]) if node.child_count else UNKNOWN

    def on_cast_expression(self, node: Node) -> int:
        wanted = self.type_of(node.child_by_field_name("type"))
        self.visit_as(node.child_by_field_name("value"), wanted)
        return wanted

    # Calls

    def on_invocation_expression(self, node: Node) -> int:
        function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None:
            return self.descend(node)
        if function.type not in _CALLED_BY_NAME:
            return self.invoke(self.visit(function), function, arguments)
        at, written = self.simple_name(function)
        name = self.identifier(at)
        if function.type not in ("identifier", "generic_name"):
            callee = self.member(self._owner(function), name, Space.CALLED)
        elif name == "nameof":
            return self.literal("String", self.text(arguments).strip("() ").rpartition(".")[2])
        else:
            callee = self.locals[name] if name in self.locals else self.name(name, Space.CALLED)
        return self.invoke(callee, at, arguments, [self.type_of(argument) for argument in written])

    def invoke(
        self, callee: int, at: Node, listed: Node | None, types: Sequence[int] = (), role: int | None = Role.CALL
    ) -> int:
        keywords: list[str] = []
        values, waiting = [], []
        for position, argument in enumerate(part for part in self.parts(listed) if part.child_count):
            keyword, node = argument.child_by_field_name("name"), argument.children[-1]
            keywords = [*keywords, self.identifier(keyword)] if keyword else []
            if self._needs_parameter(node):
                waiting.append((position, node))
                values.append(self.system("CollectionExpression") if node.type == "collection_expression" else UNKNOWN)
            else:
                values.append(self.visit(node))
        call = self.call(callee, at, values, keywords, types, role)
        for position, node in waiting:
            wanted = self.add(ex.Expected(call, position))
            if node.type == "declaration_expression":
                self.locals[self.identifier(node.child_by_field_name("name"))] = wanted
            else:
                self.visit_as(node, wanted)
        return call

    def _needs_parameter(self, node: Node) -> bool:
        """Whether an argument has its type from the parameter that takes it."""
        kind = node.type
        if kind == "declaration_expression":
            return self.text(node.child_by_field_name("type")) == "var"
        if kind == "collection_expression":
            return any(self.source.startswith((b"new(", b"new ("), item.start_byte) for item in node.named_children)
        return kind == "implicit_object_creation_expression"

    # Creation

    def on_object_creation_expression(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        if written is None:
            return self.descend(node)
        at, arguments = self.simple_name(written)
        for argument in arguments:
            self.type_of(argument)
        return self._create(node, self.type_of(written, None), at, self.text(at))

    def _create(self, node: Node, made: int, at: Node, name: str) -> int:
        parts = {part.type: part for part in node.named_children}
        call = self.invoke(self.add(ex.ClassOf(made)), at, parts.get("argument_list"), role=None)
        self.refer(Role.CALL, call, at, name)
        given = self._initialize(parts.get("initializer_expression"), made)
        if not given:
            return call
        keys = tuple([self.literal("String", name) for name in given])
        # A spread has no type, so the call alone types the object.
        return self.add(ex.First((call, self.add(ex.Spread(self.add(ex.Mapping("", keys, tuple(given.values()))))))))

    def _initialize(self, initializer: Node | None, made: int) -> dict[str, int]:
        """The values that it gives to properties."""
        given = {}
        for entry in self.parts(initializer):
            left = entry.child_by_field_name("left") if entry.type == "assignment_expression" else None
            if left is not None:
                given[self.text(left)] = self._set(made, left, entry.child_by_field_name("right"))
            elif entry.type == "initializer_expression":  # the arguments of an `Add`, as a key and a value
                for position, part in enumerate(self.parts(entry)):
                    self.visit_as(part, self.add(ex.Index(made, UNKNOWN)) if position == 1 else UNKNOWN)
            elif entry.type == "lambda_expression":  # `Add` may take a function that is no element
                self.call(self.member(made, "Add", Space.CALLED), entry, [self.visit(entry)], role=None)
            else:
                self.visit_as(entry, self.element(made))
        return given

    def _set(self, made: int, left: Node, right: Node | None) -> int:
        if left.type == "identifier":
            wanted = self.refer(Role.READ, self.member(made, self.identifier(left)), left)
        else:
            wanted = self._index(made, left)
        if right is not None and right.type == "initializer_expression":
            self._initialize(right, wanted)
            return UNKNOWN
        return self.visit_as(right, wanted)

    def on_with_expression(self, node: Node) -> int:
        original, *changes = self.operands(node)
        made = self.visit(original)
        for change in changes:
            if len(parts := self.operands(change)) == 2:
                self._set(made, *parts)
        return made

    def _collection(self, node: Node, wanted: int) -> int:
        items = []
        for item in self.operands(node):
            while item.type in ("collection_element", "expression_element") and item.child_count:
                item = item.children[0]
            value = self.visit_as(item, wanted)
            items.append(self.add(ex.Spread(value)) if item.type == "spread_element" else value)
        made = "CollectionExpression" if node.type == "collection_expression" else "Array"
        return self.add(ex.Sequence(made, tuple(items)))

    def on_array_creation_expression(self, node: Node) -> int:
        made = self.type_of(node.child_by_field_name("type"))
        items = next((part for part in node.named_children if part.type == "initializer_expression"), None)
        listed = self.visit_as(items, made)
        return listed if listed and made == self.system("Array", self.system("String")) else made

    on_stackalloc_expression = on_array_creation_expression

    def on_implicit_array_creation_expression(self, node: Node) -> int:
        return self.visit(node.children[-1])

    def on_anonymous_object_creation_expression(self, node: Node) -> int:
        made, name = self.define("", "object", node), ""
        parts = [part for part in node.children if not part.is_extra]
        for part, following in pairwise(parts):
            if following.type == "=":
                name = self.identifier(part)
            elif part.is_named or part.type == "this":
                implied = self.identifier(self.simple_name(part)[0]) if part.type in _CALLED_BY_NAME else ""
                field = self.define(name or implied, "field", part, Flag.HIDDEN, made)
                self.definitions[field].values = [self.visit(part)]
                name = ""
        return self.add(ex.Defined(made))

    def on_tuple_expression(self, node: Node) -> int:
        items = self.parts(node)
        return self.tuple_of(items, [self.visit(item) for item in items])
