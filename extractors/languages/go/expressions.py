"""Go's expressions in; their values, and the calls, reads and channel operations in them out."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, FILE, Role
from extractors.languages.go.types import KEYS, MAP, PACKAGE_CALLED, PREDECLARED_TYPES, SLICE, TypeWriter

_VERB = re.compile(r"%[-+# 0-9.]*[a-zA-Z]")
_ESCAPE = re.compile(r"""\\([\\"nrt])""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_TYPE_KINDS = CLASS_KINDS | {"type", "type_parameter"}


class ExpressionWriter(TypeWriter):
    # Names

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        if name in self.locals:
            return self.locals[name]
        return self.refer(Role.READ, self.add(ex.Name(FILE, name, Space.VALUE)), node, name)

    def _owner(self, node: Node | None) -> int:
        if node is None or node.type not in ("identifier", "package_identifier"):
            return self.visit(node)
        name = self.text(node)
        owner = self.qualifier(name)
        return owner if name in self.locals or name in self.aliases else self.refer(Role.READ, owner, node, name)

    def _select(self, node: Node, space: int) -> tuple[int, Node]:
        parts = self.parts(node)
        return self.member(self._owner(parts[0]), self.text(parts[-1]), space), parts[-1]

    def on_selector_expression(self, node: Node) -> int:
        return self.refer(Role.READ, *self._select(node, Space.VALUE))

    # Operators

    def on_parenthesized_expression(self, node: Node) -> int:
        return self.union([self.visit(part) for part in self.parts(node)])

    on_literal_element = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> int:
        operand = node.child_by_field_name("operand")
        value = self.visit(operand)
        if self.text(node.child_by_field_name("operator")) != "<-":
            return value
        self.use_channel(Role.RECEIVES, value, operand)
        return self.item(value)

    def use_channel(self, role: int, value: int, node: Node | None) -> None:
        """Only a field or a package's variable is a node that senders and receivers can meet at."""
        if node is not None and isinstance(self.expressions[value], (ex.Name, ex.Member, ex.First)):
            self.refer(role, value, node.child_by_field_name("field") or node)

    def on_binary_expression(self, node: Node) -> int:
        steps: list[Node] = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":  # a long chain must not deepen the stack
            steps.append(left)
            left = left.child_by_field_name("left")
        terms = [self.visit(left)]
        for step in reversed(steps):
            operator = self.text(step.child_by_field_name("operator"))
            right = self.visit(step.child_by_field_name("right"))
            if operator in _COMPARISONS:
                terms = [self.literal("bool")]
            elif self._is_number(terms[0]) and operator not in ("<<", ">>"):  # it takes the other side's type
                terms = [right]
            elif operator == "+" and not self._is_number(right):
                terms.append(right)
        return terms[0] if len(terms) == 1 else self.add(ex.Template(tuple(terms)))

    def _is_number(self, value: int) -> bool:
        return ex.is_literal(self.expressions[value], "int")

    def item(self, container: int) -> int:
        if type(held := self.expressions[container]) is ex.Instance and self._container_name(container):
            return held.type_arguments[-1]
        return self.add(ex.Index(container, UNKNOWN)) if container else UNKNOWN

    def key(self, container: int) -> int:
        """The first variable of a `range`."""
        return self.item(self.member(container, KEYS)) if container else UNKNOWN

    def _container_name(self, value: int) -> str | None:
        expression = self.expressions[value]
        named = self.expressions[expression.cls if type(expression) is ex.Instance else UNKNOWN]
        return named.name if type(named) is ex.Name and named.name in (SLICE, MAP) else None

    def on_index_expression(self, node: Node) -> int:
        container = self.visit(node.child_by_field_name("operand"))
        self.visit(node.child_by_field_name("index"))
        return self.item(container)

    def on_slice_expression(self, node: Node) -> int:
        values = [self.visit(part) for part in self.parts(node)]
        return values[0]

    def on_type_assertion_expression(self, node: Node) -> int:
        self.visit(node.child_by_field_name("operand"))
        return self.visit(node.child_by_field_name("type"))

    def on_variadic_argument(self, node: Node) -> int:
        return self.add(ex.Spread(self.on_parenthesized_expression(node)))

    # Literals

    def on_interpreted_string_literal(self, node: Node) -> int:
        return self.literal("string", _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), self.text(node)[1:-1]))

    def on_raw_string_literal(self, node: Node) -> int:
        return self.literal("string", self.text(node)[1:-1].replace("\r", ""))

    def on_int_literal(self, node: Node) -> int:
        return self.literal("int")

    on_float_literal = on_rune_literal = on_iota = on_int_literal

    def on_true(self, node: Node) -> int:
        return self.literal("bool", node.type)

    on_false = on_true

    def on_composite_literal(self, node: Node) -> int:
        written, body = node.child_by_field_name("type"), node.child_by_field_name("body")
        made = self.type_of(written, None)
        return self._composite(made, body, self.base_name(written)) if body else made

    def _composite(self, made: int, body: Node, name: Node | None) -> int:
        """A struct's literal is a call of its type, with the fields as keywords."""
        container = self._container_name(made)
        keys, fields, values = [], [], []
        for element in self.parts(body):
            *key, value = (self.parts(element) if element.type == "keyed_element" else None) or [element]
            if key and not container and (field := self.text(key[0])).isidentifier():
                self.refer(Role.READ, self.member(made, field), key[0], field)
                fields.append(field)
            elif key:
                keys.append(self._element(key[0], made, is_key=True))
            values.append(self._element(value, made))
        if container == SLICE:
            return self.add(ex.First((made, self.add(ex.Sequence(SLICE, tuple(values))))))
        if container == MAP:
            return self.add(ex.First((made, self.add(ex.Mapping(MAP, tuple(keys), tuple(values))))))
        keywords = fields if len(fields) == len(values) else ()
        return self.call(self.add(ex.ClassOf(made)), name or body, values, keywords, role=Role.CALL if name else None)

    def _element(self, node: Node, container: int, *, is_key: bool = False) -> int:
        """An element may leave out its type, which is then the container's."""
        inner = next(iter(self.parts(node)), None) if node.type == "literal_element" else node
        if inner is None or inner.type != "literal_value":
            return self.visit(inner)
        return self._composite(self.key(container) if is_key else self.item(container), inner, None)

    def on_func_literal(self, node: Node) -> int:
        index = self.define("", "lambda", node)
        self.function_body(index, node)
        return self.add(ex.Defined(index))

    def function_body(self, index: int, node: Node) -> None:
        with self.inside(index):
            self.sign(index, node)
            self.visit(node.child_by_field_name("body"))

    # Calls

    def on_call_expression(self, node: Node) -> int:
        function, written = node.child_by_field_name("function"), self.parts(node.child_by_field_name("arguments"))
        if function is None:
            return self.descend(node)
        types = self.parts(node.child_by_field_name("type_arguments"))
        if function.type == "index_expression" and not types and len(parts := self.parts(function)) == 2:
            function, types = parts[0], parts[1:]
        name = self.text(function) if function.type == "identifier" else ""
        if name in self.locals:
            name = ""
        if name == "new" and written and not self._may_be_type(written[0]):
            return self._as_value(written[0])
        if name in ("new", "make") and written:
            made = self.type_of(written[0])
            for size in written[1:]:
                self.visit(size)
            return made
        if name in PREDECLARED_TYPES or (function.type == "parenthesized_expression" and self._is_cast(function)):
            return self._convert(function, written)
        return self._call(function, types, written, throws=name == "panic")

    def _is_cast(self, node: Node) -> bool:
        """`(*T)(x)`, as against a call through a local pointer to a function."""
        inner = next(iter(self.parts(node)), node)
        operand = inner.child_by_field_name("operand") if inner.type == "unary_expression" else None
        return operand is not None and self._may_be_type(operand)

    def _convert(self, written: Node | None, operands: list[Node]) -> int:
        """Text stays the same text as a string or as bytes."""
        values, made = [self.visit(operand) for operand in operands], self.type_of(written)
        is_text = values and self.is_text(values[0]) and self.text(written) in ("string", "[]byte")
        return values[0] if is_text else made

    def is_text(self, value: int) -> bool:
        expression = self.expressions[value]
        return type(expression) is ex.Template or ex.is_literal(expression, "string")

    def on_type_conversion_expression(self, node: Node) -> int:
        """The parser cannot tell `F[T](x)` and `table[key](x)` from a conversion to a generic type."""
        written, operands = node.child_by_field_name("type"), self.parts(node)[1:]
        if written is None or written.type != "generic_type" or len(parts := self.parts(written)) != 2:
            return self._convert(written, operands)
        return self._call(parts[0], self.parts(parts[1]), operands)

    def on_type_instantiation_expression(self, node: Node) -> int:
        """The parser reads `table[a][b]` this way too."""
        return self._subscript(*self.parts(node))

    def _subscript(self, owner: Node, *arguments: Node) -> int:
        value = self._as_value(owner)
        for argument in arguments:
            self._as_value(argument)
        return value if self._instantiates(owner, arguments) else self.item(value)

    def _bare(self, node: Node) -> Node:
        while node.type in ("type_elem", "parenthesized_expression") and len(parts := self.parts(node)) == 1:
            node = parts[0]
        return node

    def _instantiates(self, function: Node, types: Sequence[Node]) -> bool:
        """Whether brackets hold type arguments rather than a key."""
        return function.type != "generic_type" and all(map(self._may_be_type, (function, *types)))

    def _may_be_type(self, node: Node) -> bool:
        """False for what is surely a value: a literal, a call, or what starts with a local variable."""
        node = self._bare(node)
        if node.type in ("selector_expression", "qualified_type", "unary_expression"):
            return any(self._may_be_type(part) for part in self.parts(node)[:1])
        if not node.type.endswith("identifier"):
            return node.type.endswith("_type")
        if (held := self.locals.get(self.text(node))) is None:
            return self.text(node) not in ("true", "false")
        expression = self.expressions[held]
        return type(expression) is ex.Defined and self.definitions[expression.definition].kind in _TYPE_KINDS

    def _as_value(self, node: Node) -> int:
        node = self._bare(node)
        if node.type == "qualified_type":
            return self.on_selector_expression(node)
        if node.type == "generic_type" and len(parts := self.parts(node)) == 2:
            for key in self.parts(parts[1]):
                self._as_value(key)
            return self.item(self._as_value(parts[0]))
        return self.on_identifier(node) if node.type == "type_identifier" else self.visit(node)

    def _callee(self, node: Node) -> tuple[int, Node]:
        node = self._bare(node)
        if node.type in ("selector_expression", "qualified_type"):
            return self._select(node, Space.CALLED)
        if node.type not in ("identifier", "type_identifier"):
            return self.visit(node), node
        name = self.text(node)
        return self.locals[name] if name in self.locals else self.add(ex.Name(FILE, name, Space.CALLED)), node

    def _call(self, function: Node, types: list[Node], written: list[Node], *, throws: bool = False) -> int:
        if types and not self._instantiates(function, types):
            callee, at, given = self._subscript(function, *types), function, []
        else:
            callee, at = self._callee(function)
            given = [self.type_of(self._bare(argument), Role.READ) for argument in types]
        arguments = [self.visit(argument) for argument in written]
        is_closure = type(self.expressions[callee]) is ex.Defined  # its own calls are already the enclosing's
        call = self.call(callee, at, arguments, (), given, None if is_closure else Role.CALL)
        if throws and arguments and self._is_constructed(arguments[0]):
            self.refer(Role.THROWS, arguments[0], written[0])
        return self._formatted(callee, arguments) or call

    def _is_constructed(self, value: int) -> bool:
        expression = self.expressions[value]
        return type(expression) is ex.Call and type(self.expressions[expression.callee]) is ex.ClassOf

    def _formatted(self, callee: int, arguments: list[int]) -> int:
        """`fmt.Sprintf` is Go's string interpolation."""
        named = self.expressions[callee]
        if type(named) is not ex.Member or named.name != "Sprintf" or not arguments:
            return UNKNOWN
        owner, pattern = self.expressions[named.owner], ex.text_of(self.expressions[arguments[0]])
        from_fmt = type(owner) is ex.First and self.expressions[owner.alternatives[0]] == ex.Module(
            f"{PACKAGE_CALLED}fmt"
        )
        if not from_fmt or not pattern or "%%" in pattern:
            return UNKNOWN
        texts = [self.literal("string", text) for text in _VERB.split(pattern)]
        if len(texts) != len(arguments):
            return UNKNOWN
        parts = [part for pair in zip(arguments, texts, strict=True) for part in pair]
        return self.add(ex.Template(tuple(parts[1:])))
