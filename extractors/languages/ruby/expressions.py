"""Ruby's literals, variables and assignments in; their values out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.lookups import note_lookup
from extractors.languages.ruby.constants import CONSTANT_NODES, PREDEFINED, ConstantWriter
from extractors.languages.ruby.layout import CONSTANT
from extractors.writer import FactWriter

_MAX_ITEMS = 200
_DESTRUCTURING = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")
_PLAIN_TYPES = {"float": "Float", "nil": "NilClass", "heredoc_beginning": "String", "character": "String"}


class ExpressionWriter(ConstantWriter):
    on_comment = on_uninterpreted = on_undef = FactWriter.skip

    def on_then(self, node: Node) -> int:
        raise NotImplementedError

    # Literals

    def on_string(self, node: Node) -> int:
        children = node.named_children
        if all(child.type != "interpolation" for child in children):
            return self.literal("String", "".join(map(self.text, children)))
        parts = [
            self.on_then(child) if child.type == "interpolation" else self.literal("String", self.text(child))
            for child in children
        ]
        return self.add(ex.Template((self.literal("String", ""), *parts)))

    on_bare_string = on_string

    def on_chained_string(self, node: Node) -> int:
        return self.add(ex.Template(self._items(node)))

    def on_simple_symbol(self, node: Node) -> int:
        return self.literal("Symbol", self.text(node).removeprefix(":"))

    on_hash_key_symbol = on_simple_symbol

    def on_delimited_symbol(self, node: Node) -> int:
        return self.literal("Symbol", self.text_of(self.on_string(node)))

    on_bare_symbol = on_delimited_symbol

    def text_of(self, value: int) -> str | None:
        """The text of a string or symbol that is written out."""
        expression = self.expressions[value]
        return ex.text_of(expression) if ex.is_literal(expression, "String", "Symbol") else None

    def on_integer(self, node: Node) -> int:
        return self.literal("Integer", self.text(node))

    def on_true(self, node: Node) -> int:
        return self.literal(f"{node.type.title()}Class", node.type)

    on_false = on_true

    def on_float(self, node: Node) -> int:
        return self.literal(_PLAIN_TYPES[node.type])

    on_nil = on_heredoc_beginning = on_character = on_float

    def on_regex(self, node: Node) -> int:
        return self.literal("Regexp", self.text_of(self.on_string(node)))

    def on_range(self, node: Node) -> int:
        return self.add(ex.Sequence("Range", self._items(node)))

    def _items(self, node: Node) -> tuple[int, ...]:
        return tuple([self.visit(child) for child in self.parts(node)][:_MAX_ITEMS])

    def on_array(self, node: Node) -> int:
        return self.add(ex.Sequence("Array", self._items(node)))

    on_string_array = on_symbol_array = on_array

    def on_right_assignment_list(self, node: Node) -> int:
        return self.add(ex.Tuple(self._items(node)))

    def on_argument_list(self, node: Node) -> int:
        """What `return` or `next` gives."""
        items = self._items(node)
        return items[0] if len(items) == 1 else self.add(ex.Tuple(items))

    def on_splat_argument(self, node: Node) -> int:
        return self.add(ex.Spread(self.on_then(node)))

    on_hash_splat_argument = on_forward_argument = on_splat_argument

    def on_hash(self, node: Node) -> int:
        pairs = [self.pair(child) for child in self.parts(node)][:_MAX_ITEMS]
        return self.mapping(pairs)

    def mapping(self, pairs: list[tuple[int, int]]) -> int:
        return self.add(ex.Mapping("Hash", tuple(key for key, _ in pairs), tuple(value for _, value in pairs)))

    def pair(self, node: Node) -> tuple[int, int]:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if key is None:
            return UNKNOWN, self.visit(node)
        shorthand = value is None and key.type == "hash_key_symbol"
        return self.visit(key), self.on_identifier(key) if shorthand else self.visit(value)

    # Variables and operators

    def on_identifier(self, node: Node) -> int:
        raise NotImplementedError

    def on_self(self, node: Node) -> int:
        return self.this(on_class=self.is_static)

    def on_instance_variable(self, node: Node) -> int:
        name = self.text(node)
        if not self.owner:
            return self.locals.get(name, UNKNOWN)
        field = self.refer(Role.READ, self.member(self.this(on_class=self.is_static), name), node, name)
        return self.locals.get(name) or field

    on_class_variable = on_instance_variable

    def on_global_variable(self, node: Node) -> int:
        if (name := self.text(node)) in PREDEFINED:
            return self.add(ex.Module(CONSTANT + name))
        return self.refer(Role.READ, self.add(ex.Name(0, name, Space.VALUE)), node)

    def on_element_reference(self, node: Node) -> int:
        owner, *keys = self._items(node) or (UNKNOWN,)
        if not owner or not keys:
            return UNKNOWN
        if type(key := self.expressions[keys[0]]) is ex.Sequence and key.type_name == "Range":
            return owner
        note_lookup(self, node, owner, keys[0])
        return self.add(ex.Index(owner, keys[0]))

    def on_unary(self, node: Node) -> int:
        return UNKNOWN if self.source.startswith(b"defined?", node.start_byte) else self.descend(node)

    # Assignment

    def on_assignment(self, node: Node) -> int:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is not None and target.type in CONSTANT_NODES:
            return self.assign_constant(node, target, right)
        if target is not None and target.type == "identifier":
            self.locals.setdefault(self.text(target), UNKNOWN)
        value = self.visit(right)
        self.assign(target, value)
        return value

    def on_operator_assignment(self, node: Node) -> int:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or target.type in CONSTANT_NODES:
            return self.on_assignment(node)
        before = (
            self.locals.setdefault(self.text(target), UNKNOWN) if target.type == "identifier" else self.visit(target)
        )
        value, operator = self.visit(right), self.text(node.child_by_field_name("operator"))
        if target.type == "identifier":
            self.assign(target, self.union((before, value)) if operator == "||=" else before)
        elif target.type != "element_reference" and target.child_by_field_name("receiver") is None:
            self.assign(target, value if operator == "||=" else UNKNOWN)
        return self.union((value, before)) if operator == "||=" else before

    def assign(self, target: Node | None, value: int) -> None:
        if target is None:
            return
        if target.type == "identifier":
            self.locals[self.text(target)] = value
        elif target.type in _DESTRUCTURING:
            for position, item in enumerate(self.parts(target)):
                if item.type in ("rest_assignment", "splat_parameter"):
                    self.assign(next(iter(self.parts(item)), None), self.add(ex.Sequence("Array", ())))
                    value = UNKNOWN
                else:
                    self.assign(item, value and self.add(ex.Index(value, self.literal("Integer", str(position)))))
        elif target.type.endswith("_variable"):
            self.assign_variable(target, value)
        elif target.type == "call":
            self.assign_attribute(target, value)
        else:
            self.visit(target)

    def assign_constant(self, node: Node, target: Node, right: Node | None) -> int:
        raise NotImplementedError

    def assign_variable(self, target: Node, value: int) -> None:
        raise NotImplementedError

    def assign_attribute(self, target: Node, value: int) -> None:
        raise NotImplementedError
