"""Rust expressions in; their values, calls and reads out."""

import re

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Facts, Parameter, Role
from extractors.languages.rust.paths import GENERIC
from extractors.languages.rust.patterns import PRELUDE_VARIANTS, PatternWriter
from extractors.languages.rust.types import POINTERS

MAX_ITEMS = 200
_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_SEQUENCES = ("Vec", "VecDeque", "HashSet", "BTreeSet", "BinaryHeap")
_INTEGER_SUFFIX = re.compile(r"[iu](?:\d+|size)$")
_MAPS = ("HashMap", "BTreeMap")
_FILLERS = {("push", 1), ("push_back", 1), ("push_front", 1), ("insert", 1), ("insert", 2)}


class ExpressionWriter(PatternWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        # Values whose type a later statement completes, as `Vec::new()` by a `push`: each with its container's name.
        self.incomplete: dict[int, str] = {}
        self.completed: dict[int, int] = {}

    # Names and members

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        value = self.locals.get(name)
        if value is not None and not name[:1].isupper():
            return self.completed.get(value, value)
        return self.open_value() if name == "None" else self.on_scoped_identifier(node)

    def on_self(self, node: Node) -> int:
        return self.locals.get("self", UNKNOWN)

    def on_scoped_identifier(self, node: Node) -> int:
        name_node = self.last_name(node)
        name = self.text(name_node)
        space = Space.CALLED if name[:1].islower() else Space.VALUE  # a function, and not a module of its name
        value = self.refer(Role.READ, self.path(node, space), name_node, name)
        self._mention_owner(node)
        if name[:1].isupper() and not name.isupper():  # a unit struct's name is its one value
            return self.first(self.instance(value), value)
        return value

    def _mention_owner(self, path: Node) -> None:
        owner = path.child_by_field_name("path")
        if owner is not None and (name := self.text(at := self.last_name(owner)))[:1].isupper():
            self.refer(Role.READ, self.path(owner, Space.TYPE), at, name)

    def open_value(self, container: str = "") -> int:
        """A value of its own, of which nothing is known yet but perhaps its container."""
        self.expressions.append(ex.Sequence(container, ()) if container else ex.Literal("Option"))
        self.incomplete[len(self.expressions) - 1] = container
        return len(self.expressions) - 1

    def on_field_expression(self, node: Node) -> int:
        owner, field = self.visit(node.child_by_field_name("value")), node.child_by_field_name("field")
        if not owner or field is None:
            return UNKNOWN
        name = self.text(field)
        value = self.refer(Role.READ, self.member(owner, name), field, name)
        return self.first(value, self.item_of(owner, int(name))) if name.isdecimal() and len(name) < 4 else value

    def on_generic_function(self, node: Node) -> int:
        return self.visit(node.child_by_field_name("function"))

    def on_index_expression(self, node: Node) -> int:
        parts = self.parts(node)
        values = [self.visit(part) for part in parts]
        if len(values) != 2 or not values[0]:
            return UNKNOWN
        return values[0] if parts[1].type == "range_expression" else self.add(ex.Index(*values))

    # Calls

    def on_call_expression(self, node: Node) -> int:
        function, written = node.child_by_field_name("function"), None
        if function is not None and function.type == "generic_function":
            written = function.child_by_field_name("type_arguments")
            function = function.child_by_field_name("function")
        if function is None:
            return self.descend(node)
        if function.type == "field_expression":
            return self._method_call(function, node, written)
        is_path = function.type in ("identifier", "scoped_identifier")
        callee = self.path(function, Space.CALLED) if is_path else self.visit(function)
        self._mention_owner(function)
        at, arguments = self.last_name(function), self.items(node.child_by_field_name("arguments"))
        name, made = self.text(at), self.text(function.child_by_field_name("path")).rpartition("::")[2]
        if made in POINTERS and len(arguments) == 1 and self._closure(arguments[0]):
            self.call(callee, at)
            return arguments[0]  # so that the closure learns what its context expects
        role = None if function == at and name in PRELUDE_VARIANTS else Role.CALL
        call = self.call(callee, at, arguments, (), self.type_arguments(written, Role.TYPE_HINT), role)
        if name == "Err":
            self.incomplete[call] = ""
        elif name in ("new", "with_capacity", "default") and (made in _SEQUENCES or made in _MAPS):
            self.incomplete[call] = made
        return call

    def _method_call(self, function: Node, node: Node, written: Node | None) -> int:
        owner = self.visit(function.child_by_field_name("value"))
        at = function.child_by_field_name("field") or function
        name, arguments = self.text(at), self.items(node.child_by_field_name("arguments"))
        callee = self.member(owner, name, Space.VALUE if name.isdecimal() else Space.CALLED)
        given = self.type_arguments(written, Role.TYPE_HINT)
        if name == "collect" and len(given) == 1:
            given = [self.filled_in(given[0], self.parts(written)[0], owner)]
        if (container := self.incomplete.get(owner)) and (name, len(arguments)) in _FILLERS and all(arguments):
            items = arguments if container in _MAPS else arguments[-1:]
            self.completed[owner] = self._container(container, items)
        elif container in _MAPS and name == "entry" and len(arguments) == 1:
            self.completed.setdefault(owner, self._container(container, [*arguments, UNKNOWN]))
        call = self.call(callee, at, arguments, (), given)
        return self.first(call, owner) if name == "project" and not arguments else call  # pin-project's view of self

    def _container(self, name: str, items: list[int]) -> int:
        return self.instance(self.standard("vec" if name == "Vec" else "collections", name), items)

    def filled_in(self, declared: int, node: Node | None, source: int) -> int:
        """`Vec<_>` takes its item type from what it is made of."""
        if node is None or node.type not in GENERIC:
            return declared
        name, holes = self.text(self.last_name(node)), self.text(node.child_by_field_name("type_arguments"))
        if name in _SEQUENCES and holes == "<_>":
            return self._container(name, [self.element_of(source)])
        if name in _MAPS and holes == "<_, _>":
            return self._container(name, [self.item_of(self.element_of(source), position) for position in (0, 1)])
        return declared

    def items(self, node: Node | None) -> list[int]:
        return [self.visit(part) for part in self.parts(node) if part.type != "attribute_item"]

    def on_struct_expression(self, node: Node) -> int:
        path = node.child_by_field_name("name")
        if path is None:
            return self.descend(node)
        callee = self.path(path, Space.VALUE)
        made, fields = self.instance(callee), dict[str, int]()
        for field in self.parts(node.child_by_field_name("body")):
            name = field.child_by_field_name("field") or field
            if field.type in ("field_initializer", "shorthand_field_initializer"):
                parts = self.parts(field)
                fields[self.text(name)] = self.visit(parts[-1]) if parts else UNKNOWN
                self.refer(Role.READ, self.member(made, self.text(name)), name)
            elif field.type == "base_field_initializer":
                self.descend(field)
        return self.call(callee, self.last_name(path), list(fields.values()), list(fields))

    def on_closure_expression(self, node: Node) -> int:
        index = self.define("", "lambda", node)
        with self.inside(index) as definition:
            parameters = node.child_by_field_name("parameters")
            for child in parameters.children if parameters else ():
                if child.type not in ("|", ",") and not child.is_extra:
                    self.parameter(index, child)
            definition.type = self.type_of(node.child_by_field_name("return_type"))
            definition.values.append(self.visit(node.child_by_field_name("body")))
        return self.add(ex.Defined(index))

    def parameter(self, function: int, node: Node) -> None:
        pattern = node.child_by_field_name("pattern") if node.type == "parameter" else node
        declared = self.type_of(node.child_by_field_name("type")) if node.type == "parameter" else UNKNOWN
        parameters = self.definitions[function].parameters
        value = self.add(ex.Parameter(function, len(parameters)))
        parameters.append(Parameter(self.text(pattern)[:100], declared))
        self.match(pattern, value)
        if declared and pattern is not None and pattern.type == "tuple_struct_pattern":
            self._unwrap_extractor(pattern, declared)

    def _unwrap_extractor(self, pattern: Node, declared: int) -> None:
        """In `State(pool): State<Pool>`, another crate's wrapper holds its one type argument."""
        parts, wrapper = self.parts(pattern), self.expressions[declared]
        name = self.text(parts[-1]).removeprefix("mut ")
        if (
            len(parts) == 2
            and type(wrapper) is ex.Instance
            and len(wrapper.type_arguments) == 1
            and name in self.locals
        ):
            self.locals[name] = self.first(self.locals[name], *wrapper.type_arguments)

    def _closure(self, value: int) -> int:
        """The definition, if the value is a closure."""
        expression = self.expressions[value]
        if type(expression) is ex.Defined and self.definitions[expression.definition].kind == "lambda":
            return expression.definition
        return 0

    def expect(self, value: int, declared: int) -> None:
        """A closure that returns a closure passes the expectation on."""
        super().expect(value, declared)
        closure = self._closure(value)
        for result in self.definitions[closure].values if closure and declared else ():
            if self._closure(result):
                self.expect(result, self.add(ex.Call(declared, (), (), (), 0, 0)))

    # Operators

    def on_parenthesized_expression(self, node: Node) -> int:
        values = self.items(node)
        return values[-1] if values else UNKNOWN

    on_reference_expression = on_unsafe_block = on_const_block = on_else_clause = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> int:
        """One `*` mostly undoes a reference, which is transparent; a second one opens a smart pointer."""
        value = self.on_parenthesized_expression(node)
        return self._through(value, "deref") if self.source.startswith(b"**", node.start_byte) else value

    def _through(self, value: int, member: str) -> int:
        return self.add(ex.Through(value, member)) if value else UNKNOWN

    def on_try_expression(self, node: Node) -> int:
        return self._through(self.on_parenthesized_expression(node), "unwrap")

    def on_await_expression(self, node: Node) -> int:
        return self._through(self.on_parenthesized_expression(node), "__await")

    def future(self, output: int) -> int:
        return self.instance(self.standard("future", "Future"), (output,))

    def on_async_block(self, node: Node) -> int:
        return self.future(self.on_parenthesized_expression(node))

    def on_binary_expression(self, node: Node) -> int:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = self.text(node.child_by_field_name("operator"))
        if operator in _TESTS:
            return self.literal("bool")
        return self.add(ex.Template((left, right) if operator == "+" else (left, UNKNOWN)))

    def on_type_cast_expression(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("value"))
        return self.type_of(node.child_by_field_name("type")) or value

    def on_range_expression(self, node: Node) -> int:
        return self.instance(self.standard("ops", "Range"), self.items(node)[:1])

    # Literals

    def on_string_literal(self, node: Node) -> int:
        if self.source.startswith(b"b", node.start_byte):
            return self.add(ex.Sequence("slice", (self.literal("u8"),)))
        return self.literal("str", self.string(node))

    on_raw_string_literal = on_string_literal

    def string(self, node: Node) -> str:
        return "".join(map(self.text, node.named_children))

    def on_integer_literal(self, node: Node) -> int:
        text = self.text(node)
        suffix = _INTEGER_SUFFIX.search(text)
        return self.literal(suffix[0], text[: suffix.start()]) if suffix else self.literal("i32", text)

    def on_float_literal(self, node: Node) -> int:
        return self.literal("f64")

    def on_boolean_literal(self, node: Node) -> int:
        return self.literal("bool", self.text(node))

    def on_char_literal(self, node: Node) -> int:
        return self.literal("u8" if self.source.startswith(b"b", node.start_byte) else "char")

    def on_tuple_expression(self, node: Node) -> int:
        return self.add(ex.Tuple(tuple(self.items(node)[:MAX_ITEMS])))

    def on_array_expression(self, node: Node) -> int:
        count = 1 if node.child_by_field_name("length") else MAX_ITEMS
        return self.add(ex.Sequence("slice", tuple(self.items(node)[:count])))
