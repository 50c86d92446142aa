"""Assignments in; the values of variables, and the members that JavaScript adds by assigning them, out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.typescript.functions import FUNCTIONS
from extractors.languages.typescript.variables import VariableWriter


class AssignmentWriter(VariableWriter):
    def on_assignment_expression(self, node: Node) -> int:
        target, written = node.child(0), node.child_by_field_name("right")
        assert target is not None
        if target.type == "member_expression":
            return self._assign_member(node, target, written)
        value = self.visit(written)
        self.unpack(target, value, self._assign_name)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> int:
        if self.text(node.child_by_field_name("operator")) not in ("||=", "??="):
            return self.descend(node)
        target = node.child(0)
        assert target is not None
        if target.type == "identifier" or (target.type == "member_expression" and target.children[0].type == "this"):
            return self.union((self.visit(target), self.on_assignment_expression(node)))
        return self.union((self.visit(target), self.field(node, "right")))

    def _assign_name(self, target: Node, value: int) -> None:
        if (name := self.text(target)) in self.locals:
            self.locals[name] = self.widened(self.locals[name])
        if (index := self.find(name)) is not None:
            self.store(index, value)

    def _assign_member(self, node: Node, target: Node, written: Node | None) -> int:
        name, holder = self.text(target.child_by_field_name("property")), target.child(0)
        function = self.unwrapped(written)
        is_function = function is not None and function.type in FUNCTIONS
        if name == "prototype" and function is not None and (owner := self._owner(target)[0]):
            return self._assign_prototype(owner, function)
        on_this = holder is not None and holder.type == "this"
        owner, flags = self._owner(holder, create=is_function)
        known = self.declared.get((owner, name)) if owner else None
        may_add = owner and known is None and (self.untyped or self.definitions[owner].kind == "function")
        if may_add and is_function and function is not None:
            return self.method(owner, name, node, function, flags)
        if may_add:
            shown = (on_this or self.at_top()) and not self.definitions[self._named(owner)].flags & Flag.HIDDEN
            known = self.declare(name, "field", node, flags | Flag.IMPLICIT | (0 if shown else Flag.HIDDEN), owner)
            self.definitions[known].signature = name
        place, value = self.visit(target), self.visit(written)
        if not may_add:
            self.expect(value, place)
        if known is not None:
            self.store(known, value)
        return value

    def _named(self, owner: int) -> int:
        definition = self.definitions[owner]
        return definition.parent if definition.kind == "object" else owner

    def _owner(self, node: Node | None, *, create: bool = False) -> tuple[int, int]:
        """The definition that gets the members which are assigned to an expression, and their flags."""
        if node is None:
            return 0, 0
        if node.type == "this":
            this = self.expressions[self.locals.get("this", UNKNOWN)]
            static = type(this) is ex.ClassOf
            this = self.expressions[this.instance] if type(this) is ex.ClassOf else this
            return (this.cls, Flag.STATIC * static) if type(this) is ex.This else (0, 0)
        name, _, rest = self.text(node).partition(".") if node.end_byte - node.start_byte < 200 else ("", "", "")
        index = self.find(name) if name and rest in ("", "prototype") else None
        if index is None:
            return 0, 0
        kind = self.definitions[index].kind
        if kind in ("class", "function"):
            return (index if kind == "class" else self.prototypes.get(index, 0), 0) if rest else (index, Flag.STATIC)
        if rest or kind not in ("constant", "variable", "object") or not self.untyped:
            return 0, 0
        if kind == "object":
            return index, 0
        return self._object_of(index, node, create=create and self.definitions[index].parent == self.scope), 0

    def _object_of(self, variable: int, node: Node, *, create: bool) -> int:
        definition = self.definitions[variable]
        held = self.expressions[definition.values[0] if len(definition.values) == 1 else UNKNOWN]
        if type(held) is ex.Defined and self.definitions[held.definition].kind == "object":
            return held.definition
        if not create or type(held) is not ex.Call:
            return 0
        if type(callee := self.expressions[held.callee]) is ex.Member and callee.name == "create":
            index = self.define("", "object", node, parent=variable)
            self.definitions[index].bases = list(held.arguments[:1])
            definition.values = [self.add(ex.Defined(index))]
            return index
        return 0

    # Prototypes

    def _assign_prototype(self, prototype: int, written: Node) -> int:
        if written.type == "object":
            self.properties(prototype, written)
        else:
            self.definitions[prototype].bases.append(self.visit(written))
        return self.add(ex.Defined(prototype))

    def fill(self, arguments: list[Node]) -> int:
        """`Object.assign(A.prototype, { ... })` defines methods."""
        if len(arguments) != 2 or arguments[1].type != "object" or not self.text(arguments[0]).endswith(".prototype"):
            return UNKNOWN
        owner = self._owner(arguments[0])[0]
        return owner and self._assign_prototype(owner, arguments[1])

    def inherit(self, child: Node, parent: Node) -> None:
        name, base = (self.text(node).removesuffix(".prototype") for node in (child, parent))
        index = self.find(name)
        if index in self.prototypes and index is not None and "(" not in base:
            self.definitions[self.prototypes[index]].bases.append(self.member(self.dotted(base), "prototype"))
            with self.acting(index):
                self.refer(Role.EXTENDS, self.dotted(base), parent, base)
