"""TypeScript's type syntax in, type expressions out."""

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Facts, Flag, Role
from extractors.writer import FactWriter

AWAITED = "[await]"  # the stubs' member for what a promise gives
CALL_SIGNATURE = "()"
INDEX_SIGNATURE = "[]"
PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "undefined": "null", "void": "null"}
_MAX_UNION = 100


def type_key(name: str) -> str:
    """Where `locals` keeps a type parameter, apart from a variable of that name."""
    return f"type {name}"


class AnnotationWriter(FactWriter):
    """`scope` is never a class or an object, since a bare name cannot mean one of their members."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.holder = 0  # the named definition whose value or type is being read, if any
        self.untyped = not grammar.id_for_node_kind("type_annotation", True)  # JavaScript
        self._variables_used: list[int] = []

    def first(self, node: Node | None) -> Node | None:
        return next(iter(self.parts(node)), None)

    def inner(self, node: Node) -> int:
        return self.visit(self.first(node))

    def field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    def each(self, node: Node | None) -> tuple[int, ...]:
        return tuple([self.visit(part) for part in self.parts(node)])

    def result_of(self, callee: int) -> int:
        return callee and self.add(ex.Call(callee, (), (), (), 0, 0))

    def awaited(self, value: int) -> int:
        return value and self.add(ex.Through(value, AWAITED))

    def element_of(self, iterable: int) -> int:
        return iterable and self.add(ex.Index(self.add(ex.Through(iterable, "[Symbol.iterator]")), UNKNOWN))

    def item(self, owner: int, key: int) -> int:
        """`a["b"]` is `a.b` where there is such a member."""
        if not owner:
            return UNKNOWN
        indexed, written = self.add(ex.Index(owner, key)), self.expressions[key]
        if type(written) is ex.Literal and written.type_name == "String" and written.text:
            return self.add(ex.First((self.member(owner, written.text), indexed)))
        return indexed

    def any_member(self, owner: int) -> int:
        return owner and self.add(ex.Index(owner, self.add(ex.Spread(UNKNOWN))))

    def type_parameters(self, owner: int, node: Node) -> list[int]:
        """Define a declaration's type parameters, and put them in `locals`."""
        written = self.parts(node.child_by_field_name("type_parameters"))
        variables = [self.define("", "type_parameter", parameter, parent=owner) for parameter in written]
        for parameter, variable in zip(written, variables, strict=True):
            self.locals[type_key(self.text(parameter.child_by_field_name("name")))] = self.add(ex.Defined(variable))
        for parameter, variable in zip(written, variables, strict=True):
            self.definitions[variable].type = self.field(parameter, "constraint")
            if default := self.field(parameter, "value"):
                self.definitions[variable].values.append(default)
        return variables

    def type_names(self, node: Node) -> dict[str, int]:
        written = self.parts(node.child_by_field_name("type_parameters"))
        keys = [type_key(self.text(parameter.child_by_field_name("name"))) for parameter in written]
        return {key: self.locals[key] for key in keys}

    # Names

    def named_type(self, node: Node, role: int = Role.TYPE_HINT) -> int:
        head = node
        arguments: tuple[int, ...] = ()
        if node.type == "generic_type":
            head = node.child_by_field_name("name") or node
            arguments = self.each(node.child_by_field_name("type_arguments"))
        last = head.child_by_field_name("name") or head
        name = self.text(last)
        if last != head:
            named = self.member(self.dotted(self.text(head.child_by_field_name("module"))), name, Space.TYPE)
        elif (variable := self.locals.get(type_key(name))) is not None:
            if type(held := self.expressions[variable]) is ex.Defined:
                self._variables_used.append(held.definition)
            return variable and self.instance(variable)
        elif arguments and name in ("ReturnType", "InstanceType"):
            return self.result_of(arguments[0])
        elif arguments and name == "Awaited":
            return self.awaited(arguments[0])
        else:
            named = self.name(name, Space.TYPE)
        return self.instance(self.refer(role, named, last, name), arguments)

    def dotted(self, text: str) -> int:
        head, *rest = (part.strip() for part in text.split("."))
        value = self.locals.get(head) or self.name(head)
        for name in rest:
            value = self.member(value, name)
        return value

    on_type_identifier = on_nested_type_identifier = on_generic_type = named_type

    def on_predefined_type(self, node: Node) -> int:
        name = PRIMITIVES.get(self.text(node))
        return self.literal(name) if name else UNKNOWN

    def on_template_literal_type(self, node: Node) -> int:
        return self.literal("String")

    def on_this_type(self, node: Node) -> int:
        return self.locals.get("this", UNKNOWN)

    # Types made of types

    on_type_annotation = on_parenthesized_type = on_readonly_type = on_optional_type = on_literal_type = inner
    on_constraint = on_default_type = on_type_query = on_opting_type_annotation = inner

    def on_array_type(self, node: Node) -> int:
        return self.add(ex.Sequence("Array", (self.inner(node),)))

    def on_tuple_type(self, node: Node) -> int:
        return self.add(ex.Tuple(tuple([self.tuple_item(part) for part in self.parts(node)])))

    def tuple_item(self, node: Node) -> int:
        return self.field(node, "type") if node.type.endswith("_parameter") else self.visit(node)

    def operands(self, node: Node) -> list[Node]:
        """The items of a chain of one operator, without recursion: unions run to thousands."""
        found, waiting = [], [node]
        while waiting:
            part = waiting.pop()
            if part.kind_id == node.kind_id:
                waiting += reversed(self.parts(part))
            else:
                found.append(part)
        return found

    def on_union_type(self, node: Node) -> int:
        """A long union of classes is kept, since they may have a common ancestor."""
        items = tuple(dict.fromkeys(filter(None, [self.visit(part) for part in self.operands(node)])))
        if 1 < len(items) <= _MAX_UNION and type(self.expressions[items[0]]) is ex.Instance:
            return self.add(ex.Union(items))
        return self.union(items)

    def on_conditional_type(self, node: Node) -> int:
        with self.block():
            holder, self.holder = self.holder, 0
            self.field(node, "left")
            self._declare_inferred(node.child_by_field_name("right"))
            self.field(node, "right")
            self.holder = holder
            return self.union((self.field(node, "consequence"), self.field(node, "alternative")))

    def _declare_inferred(self, pattern: Node | None) -> None:
        """`infer R` belongs to the whole conditional type, also from within a function or object type."""
        waiting = [pattern] if pattern else []
        while waiting:
            node = waiting.pop()
            if node.type == "infer_type":
                self.on_infer_type(node)
            elif node.type != "conditional_type":
                waiting += node.named_children

    def on_infer_type(self, node: Node) -> int:
        self.locals[type_key(self.text(self.first(node)))] = UNKNOWN
        return UNKNOWN

    def on_lookup_type(self, node: Node) -> int:
        parts = self.each(node)
        if len(parts) == 2 and self.parts(node)[1].type == "index_type_query":
            return self.any_member(parts[0])
        return self.item(*parts) if len(parts) == 2 else UNKNOWN

    def on_intersection_type(self, node: Node) -> int:
        """An object that inherits from each side. A type parameter cannot be a base, so it makes a union."""
        mark, start = len(self._variables_used), len(self.definitions)
        sides = [value for part in self.operands(node) if (value := self.visit(part))]
        heads = [self.expressions[side] for side in sides]
        if len(sides) < 2 or any(type(head) is ex.Signature or self._is_variable(head) for head in heads):
            return self.union(sides)
        index = self.define("", "object", node)
        self.definitions[index].bases = sides
        return self._closed_over(index, mark, start)

    def _is_variable(self, expression: ex.Expression) -> bool:
        named = self.expressions[expression.cls] if type(expression) is ex.Instance else expression
        return type(named) is ex.Defined and self.definitions[named.definition].kind == "type_parameter"

    def on_object_type(self, node: Node) -> int:
        """Its members are nodes only where a type alias gives them a name to stand under."""
        if (copied := self._copied_type(node)) is not None:
            return self.visit(copied)
        mark, holder = len(self._variables_used), self.holder
        named = self.definitions[holder].kind == "type"
        index = self.define("", "object", node, parent=holder if named else None)
        self.holder = 0
        self.members(index, node, 0 if named else Flag.HIDDEN)
        self.holder = holder
        return self._closed_over(index, mark, index)

    def _copied_type(self, node: Node) -> Node | None:
        """`T` of `{ [K in keyof T]: T[K] }`, which has T's members. `T[K]` may be a condition's last branch."""
        signature = self.first(node)
        clause = self.first(signature)
        if signature is None or clause is None or clause.type != "mapped_type_clause":
            return None
        keys, value = clause.child_by_field_name("type"), self.first(signature.child_by_field_name("type"))
        while value is not None and value.type == "conditional_type":
            value = value.child_by_field_name("alternative")
        source = self.first(keys) if keys is not None and keys.type == "index_type_query" else None
        return source if self.text(value) == f"{self.text(source)}[{self.text(self.first(clause))}]" else None

    def _closed_over(self, index: int, mark: int, start: int) -> int:
        """A nameless type is generic in the outer type parameters that it mentions."""
        outer = sorted({variable for variable in self._variables_used[mark:] if variable < start})
        self.definitions[index].type_parameters = outer
        arguments = [self.instance(self.add(ex.Defined(variable))) for variable in outer]
        return self.instance(self.add(ex.Defined(index)), arguments)

    def members(self, owner: int, body: Node | None, flags: int = 0) -> None:
        raise NotImplementedError
