"""Go's statements in, the local variables that they declare out. A variable keeps the type that it began with."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.go.expressions import ExpressionWriter


class StatementWriter(ExpressionWriter):
    fresh: set[str]  # the names that the innermost block has declared
    defaulted: frozenset[str] = frozenset()  # variables from the environment, whose defaults outlast a block

    def on_block(self, node: Node) -> int:
        outer, self.fresh = self.fresh, set()
        with self.block():
            self.descend(node)
            kept = [(name, self.locals[name]) for name in self.defaulted - self.fresh if name in self.locals]
        for name, value in kept:
            if value != self.locals.get(name, value) and self._is_setting(self.locals[name]):
                self.locals[name] = value
        self.fresh = outer
        return UNKNOWN

    on_if_statement = on_for_statement = on_expression_switch_statement = on_block
    on_expression_case = on_default_case = on_communication_case = on_block

    def values_for(self, count: int, right: Node | None) -> list[int]:
        """One value for each of `count` names. Only a call has several; anything else is followed by `ok`."""
        nodes = self.parts(right) if right is None or right.type == "expression_list" else [right]
        values = [self.visit(node) for node in nodes]
        if count > 1 and len(nodes) == 1 and type(self.expressions[values[0]]) is ex.Call and _is_call(nodes[0]):
            return [self.add(ex.Index(values[0], self.literal("int", str(position)))) for position in range(count)]
        return (values + [UNKNOWN] * count)[:count]

    def set_local(self, name: str, value: int) -> None:
        self.locals[name] = value
        self.fresh.add(name)

    def _assign(self, node: Node, values: list[int]) -> int:
        declares = any(child.type == ":=" for child in node.children)
        for target, value in zip(self.parts(node.child_by_field_name("left")), values, strict=False):
            name = self.text(target) if target.type == "identifier" else ""
            if declares and not (name in self.fresh and self.locals.get(name)):
                self.set_local(name, value)
            elif name not in self.locals:
                self.visit(target)
            elif self.is_text(value) and self.is_text(self.locals[name]):
                appends = self.text(node.child_by_field_name("operator")) == "+="
                self.locals[name] = self.add(ex.Template((self.locals[name], value))) if appends else value
            elif self._is_setting(self.locals[name]):  # it is being given its default
                self.locals[name] = self.union((self.locals[name], value))
                self.defaulted |= {name}
        return UNKNOWN

    def _is_setting(self, value: int) -> bool:
        held = self.expressions[value]
        if type(held) is ex.Index:
            held = self.expressions[held.owner]
        callee = self.expressions[held.callee if type(held) is ex.Call else UNKNOWN]
        return type(callee) is ex.Member and callee.name in ("Getenv", "LookupEnv")

    def on_short_var_declaration(self, node: Node) -> int:
        count = len(self.parts(node.child_by_field_name("left")))
        return self._assign(node, self.values_for(count, node.child_by_field_name("right")))

    on_assignment_statement = on_receive_statement = on_short_var_declaration

    def on_range_clause(self, node: Node) -> int:
        right = node.child_by_field_name("right")
        ranged = self.visit(right)
        if len(self.parts(node.child_by_field_name("left"))) < 2:
            self.use_channel(Role.RECEIVES, ranged, right)
        return self._assign(node, [self.key(ranged), self.item(ranged)])

    def on_send_statement(self, node: Node) -> int:
        channel = node.child_by_field_name("channel")
        self.use_channel(Role.SENDS, self.visit(channel), channel)
        return self.visit(node.child_by_field_name("value"))

    def on_return_statement(self, node: Node) -> int:
        values = [self.visit(item) for part in self.parts(node) for item in self.parts(part)]
        if values and values[0]:
            self.definitions[self.scope].values.append(values[0])
        return UNKNOWN

    def on_type_switch_statement(self, node: Node) -> int:
        """In a case of one type the alias has that type; in the others it is the value as it came."""
        outer, self.fresh = self.fresh, set()
        with self.block():
            self.visit(node.child_by_field_name("initializer"))
            value = self.visit(node.child_by_field_name("value"))
            alias = self.text(node.child_by_field_name("alias"))
            for case in (part for part in self.parts(node) if part.type in ("type_case", "default_case")):
                written = [found for found in case.children_by_field_name("type") if found.is_named]
                types = [value if self.text(found) == "nil" else self.visit(found) for found in written]
                self.fresh = set()
                with self.block():
                    self.set_local(alias, types[0] if len(types) == 1 else value)
                    for statement in self.parts(case)[len(written) :]:
                        self.visit(statement)
        self.fresh = outer
        return UNKNOWN


def _is_call(node: Node) -> bool:
    return node.type in ("call_expression", "type_conversion_expression", "parenthesized_expression")
