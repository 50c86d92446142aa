"""Java's expressions: names, calls, lambdas, operators and literals."""

import re
import textwrap

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Facts, Parameter, Role
from extractors.languages.java.types import ARRAY, TypeWriter

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_SHIFTS = frozenset({"<<", ">>", ">>>"})
_NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")  # narrowest first
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "s": " ", "\n": "", '"': '"', "'": "'", "\\": "\\"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUALIFIED_CLASS = re.compile(r"[a-z]\w*(\.[a-z]\w*)+\.[A-Z]\w*[a-z]\w*")
_MAX_QUALIFIED_NAME = 300


class ExpressionWriter(TypeWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.enclosing_class = FILE

    # Names

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        local = self.locals.get(name)
        return self.refer(Role.READ, self.name(name), node, name) if local is None else local

    def on_this(self, node: Node) -> int:
        return self.add(ex.This(self.enclosing_class)) if self.enclosing_class else UNKNOWN

    def on_super(self, node: Node) -> int:
        return self.add(ex.Super(self.on_this(node), self.enclosing_class)) if self.enclosing_class else UNKNOWN

    def on_field_access(self, node: Node) -> int:
        owner, field = node.child_by_field_name("object"), node.child_by_field_name("field")
        if owner is None or field is None:
            return self.descend(node)
        if field.type == "this":
            outer = self._class_around(owner)
            return self.add(ex.This(outer)) if outer else UNKNOWN
        if owner.type == "field_access" and node.end_byte - node.start_byte < _MAX_QUALIFIED_NAME:
            names = self.text(node).split(".")
            if names[0] not in self.locals and _QUALIFIED_CLASS.fullmatch(".".join(names)):
                return self.refer(Role.READ, self.qualified(names), field)
        return self.refer(Role.READ, self.member(self._receiver(node, owner), self.text(field)), field)

    def _class_around(self, name: Node) -> int:
        wanted, scope = self.text(name).rpartition(".")[2], self.enclosing_class
        while scope and (self.definitions[scope].name != wanted or self.definitions[scope].kind == "constructor"):
            scope = self.definitions[scope].parent
        return scope

    def _receiver(self, node: Node, owner: Node) -> int:
        """`Outer.super` is an enclosing class's superclass, and `Face.super` is that interface."""
        if owner.type == "super" or node.named_child_count < 3 or node.named_children[1].type != "super":
            return self.visit(owner)
        if outer := self._class_around(owner):
            return self.add(ex.Super(self.add(ex.This(outer)), outer))
        return self.instance(self.visit(owner))

    # Calls

    def arguments(self, node: Node) -> list[int]:
        return [self.visit(argument) for argument in self.parts(node.child_by_field_name("arguments"))]

    def on_method_invocation(self, node: Node) -> int:
        name, owner = node.child_by_field_name("name"), node.child_by_field_name("object")
        if name is None:
            return self.descend(node)
        if owner is None:
            callee = self.name(self.text(name), Space.CALLED)
        else:
            callee = self.member(self._receiver(node, owner), self.text(name), Space.CALLED)
        given = [self.type_of(part, Role.READ) for part in self.parts(node.child_by_field_name("type_arguments"))]
        arguments = self.arguments(node)
        return self._refer_to_methods(node, self.call(callee, name, arguments, type_arguments=given), arguments)

    def _refer_to_methods(self, node: Node, call: int, arguments: list[int]) -> int:
        """Only the call can tell which overload a method reference among its arguments means."""
        for position, argument in enumerate(self.parts(node.child_by_field_name("arguments"))):
            if argument.type == "method_reference" and (name := argument.children[-1]).type != "new":
                fitting = self.add(ex.Only(arguments[position], self.add(ex.Expected(call, position))))
                self.refer(Role.READ, fitting, name)
        return call

    def construct(self, made: int, at: Node, arguments: list[int]) -> int:
        return self.call(self.add(ex.ClassOf(made)), at, arguments)

    def on_method_reference(self, node: Node) -> int:
        owner, name = node.children[0], node.children[-1]
        if owner.type in ("generic_type", "array_type", "scoped_type_identifier", "type_identifier"):
            receiver = self.add(ex.ClassOf(self.type_of(owner, Role.READ)))
        else:
            receiver = self.visit(owner)
        if name.type == "new":
            return receiver
        method, around = self.member(receiver, self.text(name), Space.CALLED), node.parent
        call = around and around.type == "argument_list" and around.parent
        return method if call and call.type == "method_invocation" else self.refer(Role.READ, method, name)

    def on_lambda_expression(self, node: Node) -> int:
        index = self.define("", "lambda", node)
        written, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        with self.inside(index) as definition:
            if written is not None and written.type != "formal_parameters":
                for name in map(self.text, self.parts(written) if written.type == "inferred_parameters" else [written]):
                    self.locals[name] = self.add(ex.Parameter(index, len(definition.parameters)))
                    definition.parameters.append(Parameter(name))
            else:
                self.parameters(index, written, Role.READ)
            value = self.visit(body)
            if body is not None and body.type != "block":
                self.returns(value)
            elif not definition.values and [part.type for part in self.parts(body)[-1:]] == ["throw_statement"]:
                self.returns(UNKNOWN)  # it fits any result, and an overload that takes one is the more specific
        return self.add(ex.Defined(index))

    def returns(self, value: int) -> None:
        function = self.definitions[self.scope]
        if function.kind == "lambda":
            function.values.append(value)
        else:
            self.expect(value, function.type)

    def expect(self, value: int, declared: int) -> None:
        """The branches of a conditional and the items of an array share their context."""
        expression, wanted = self.expressions[value], self.expressions[declared]
        if type(expression) is ex.Union:
            for branch in expression.alternatives:
                super().expect(branch, declared)
        elif type(expression) is ex.Sequence and type(wanted) is ex.Instance and wanted.type_arguments:
            for item in expression.items:
                self.expect(item, wanted.type_arguments[0])
        else:
            super().expect(value, declared)

    # Operators

    def on_parenthesized_expression(self, node: Node) -> int:
        values = [self.visit(part) for part in self.parts(node)]
        return values[-1] if values else UNKNOWN

    on_update_expression = on_expression_statement = on_parenthesized_expression

    def on_cast_expression(self, node: Node) -> int:
        declared = self.union([self.type_of(part, Role.READ) for part in node.children_by_field_name("type")])
        self.expect(self.visit(node.child_by_field_name("value")), declared)
        return declared

    def on_ternary_expression(self, node: Node) -> int:
        self.visit(node.child_by_field_name("condition"))
        return self.union([self.visit(node.child_by_field_name(branch)) for branch in ("consequence", "alternative")])

    def on_unary_expression(self, node: Node) -> int:
        operand = self.visit(node.child_by_field_name("operand"))
        return self.literal("boolean") if node.children[0].type == "!" else self._promoted(operand, operand)

    def on_binary_expression(self, node: Node) -> int:
        steps = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":  # a long sum is a deep tree
            steps.append((self.text(left.child_by_field_name("operator")), left.child_by_field_name("right")))
            left = left.child_by_field_name("left")
        terms = [self.visit(left)]
        for operator, right in reversed(steps):
            value = self.visit(right)
            if operator == "+":
                terms.append(value)
            elif operator in _COMPARISONS:
                terms = [self.literal("boolean")]
            else:
                first = self._sum(terms)
                terms = [self._promoted(first, first if operator in _SHIFTS else value)]
        return self._sum(terms)

    def _sum(self, terms: list[int]) -> int:
        if len(terms) == 1:
            return terms[0]
        widths = [self._width(term) for term in terms]
        if min(widths) >= 0:
            return self.literal(_NUMBERS[max(*widths, _NUMBERS.index("int"))])
        return self.add(ex.Template(tuple(terms)))

    def _promoted(self, left: int, right: int) -> int:
        """The wider operand's type and at least `int`, as far as this file tells the operands' types."""
        least, widths = _NUMBERS.index("int"), (self._width(left), self._width(right))
        if min(widths) >= 0 or max(widths) > least:
            return self.literal(_NUMBERS[max(*widths, least)])
        return left if widths[0] < 0 else right

    def _width(self, value: int) -> int:
        """The place in `_NUMBERS` of a value's type, or -1."""
        expression = self.expressions[value]
        if type(expression) is ex.Parameter:
            expression = self.expressions[self.definitions[expression.function].parameters[expression.position].type]
        if type(expression) is ex.Literal and expression.type_name in _NUMBERS:
            return _NUMBERS.index(expression.type_name)
        return -1

    # Arrays and literals

    def on_array_access(self, node: Node) -> int:
        owner = self.visit(node.child_by_field_name("array"))
        return self.add(ex.Index(owner, self.visit(node.child_by_field_name("index"))))

    def on_array_creation_expression(self, node: Node) -> int:
        made = self.array_of(self.type_of(node.child_by_field_name("type"), Role.READ), node)
        for dimensions in node.children_by_field_name("dimensions"):
            self.descend(dimensions)
        self.expect(self.visit(node.child_by_field_name("value")), made)
        return made

    def on_array_initializer(self, node: Node) -> int:
        return self.add(ex.Sequence(ARRAY, tuple([self.visit(item) for item in self.parts(node)])))

    on_element_value_array_initializer = on_array_initializer

    def on_class_literal(self, node: Node) -> int:
        return self.instance(self.built_in("Class"), [self.type_of(part, Role.READ) for part in self.parts(node)])

    def on_string_literal(self, node: Node) -> int:
        text = self.text(node)
        text = textwrap.dedent(text[3:-3].partition("\n")[2]) if text.startswith('"""') else text[1:-1]
        if "\\" in text:
            text = _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], escape[0]), text)
        return self.literal("String", text)

    def on_character_literal(self, node: Node) -> int:
        return self.literal("char", self.text(node)[1:-1])

    def on_decimal_integer_literal(self, node: Node) -> int:
        text = self.text(node)
        return self.literal("long" if text.endswith(("l", "L")) else "int", text.rstrip("lL"))

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> int:
        return self.literal("float" if self.text(node).endswith(("f", "F")) else "double")

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_true(self, node: Node) -> int:
        return self.literal("boolean", node.type)

    on_false = on_true

    def on_null_literal(self, node: Node) -> int:
        return self.literal("null")

    # Annotations

    def annotation(self, node: Node, role: int) -> int:
        """An annotation is a call of its type, with its elements as keywords."""
        name = node.child_by_field_name("name")
        if name is None:
            return UNKNOWN
        arguments, keywords = [], []
        for element in self.parts(node.child_by_field_name("arguments")):
            if element.type == "element_value_pair":
                keywords.append(self.text(element.child_by_field_name("key")))
                arguments.append(self.visit(element.child_by_field_name("value")))
            elif not keywords:
                arguments.append(self.visit(element))
        at = self.simple_name(name)
        return self.call(self.refer(role, self.class_named(name), at), at, arguments, keywords, role=None)

    def on_annotation(self, node: Node) -> int:
        return self.annotation(node, Role.READ)

    on_marker_annotation = on_annotation
