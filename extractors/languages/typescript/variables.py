"""Declarations and assignments in; variables, and the members that JavaScript adds by assignment, out."""

import re
from functools import cached_property, partial

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors.facts import FILE, UNKNOWN, VARIABLE_KINDS, Facts, Flag, Op, Role
from extractors.languages.typescript.functions import FUNCTIONS
from extractors.languages.typescript.objects import ObjectWriter

_PROTOTYPE_USER = re.compile(rb"(?<![\w$])([\w$]+)\.prototype\b|\bnew ([\w$]+)|\binherits\(([\w$]+)")


class VariableWriter(ObjectWriter):
    """A local `const` is its value. A `let` or `var` is a hidden variable that holds whatever is assigned to it."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.blocks = 0  # around the statement that is being walked
        self._untyped = not grammar.id_for_node_kind("type_annotation", True)
        self._objects: dict[int, int] = {}  # the object of a variable, or the prototype of a function

    def at_top(self) -> bool:
        return not self.blocks and self.definitions[self.scope].kind in ("file", "module")

    # Declarations

    def on_function_declaration(self, node: Node) -> int:
        index = self.named(node, "function", Flag.OVERLOAD * (node.type == "function_signature"))
        return self.function(index, node, self._as_constructor(index, node))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_lexical_declaration(self, node: Node) -> int:
        declarators = [part for part in node.named_children if part.type == "variable_declarator"]
        keyword = self.text(node.child(0))
        for declarator in declarators:
            self._declarator(declarator, node if len(declarators) == 1 else declarator, keyword)
        return UNKNOWN

    on_variable_declaration = on_lexical_declaration

    def _declarator(self, node: Node, whole: Node, keyword: str) -> None:
        target, written = node.child(0), node.child_by_field_name("value")
        assert target is not None
        if self.at_top() and self.is_require(written):
            self.unpack(target, self.visit(written), lambda name, value: self.bind(self.text(name), value))
        elif target.type != "identifier":
            declared, value = self.field(node, "type"), self.visit(written)
            self.unpack(target, declared or value, partial(self._part, whole, keyword))
        elif self.is_definition(written):
            name = self.text(target)
            index = self.definition(name, whole, written, self.scope, node.child_by_field_name("type"))
            if not self.at_top():
                self.locals[name] = self.add(Op.DEFINITION, index)
        elif self.at_top() or keyword != "const" or self.has_methods(written):
            index = self._variable(target, whole, keyword, shown=self.at_top() or self.has_methods(written))
            self.sign(index, whole, written)
            self.hold(index, node.child_by_field_name("type"), written)
        else:
            declared, value = self.field(node, "type"), self.visit(written)
            self.expect(value, declared)
            self.settle(value)
            keeps_text = self.expressions[value][0] in (Op.LITERAL, Op.TEMPLATE) and value != self.literal("null")
            self.local(target, value if keeps_text else declared or value)

    def settle(self, value: int) -> None:
        """What a variable holds takes no types from the places where the variable is used."""
        if self.expressions[value][0] == Op.DEFINITION:
            self.awaiting.pop(self.expressions[value][1], None)

    def is_require(self, node: Node | None) -> bool:
        while node is not None and node.type in ("member_expression", "await_expression"):
            node = self.first(node)
        if node is None or node.type != "call_expression":
            return False
        return self.text(node.child(0)) in ("require", "import")

    def is_definition(self, written: Node | None) -> bool:
        value = self.unwrapped(written)
        return value is not None and (value.type in FUNCTIONS or value.type == "class")

    def definition(self, name: str, whole: Node, written: Node | None, parent: int, typed: Node | None = None) -> int:
        """A function or class expression, under the name that it is assigned to."""
        value = self.unwrapped(written)
        assert value is not None
        index = self.declare(name, "class" if value.type == "class" else "function", whole, parent=parent)
        self.sign(index, whole, value.child_by_field_name("body"))
        if value.type == "class":
            self.class_body(index, value)
        else:
            with self.acting(index):
                expected = self.visit(typed) or self.cast_of(written)
            self.function(index, value, self.own_name(index, value) | self._as_constructor(index, value), expected)
        return index

    def hold(self, index: int, annotation: Node | None, written: Node | None) -> int:
        """Give a variable its type and first value. The functions inside the value act from the variable."""
        definition, outer = self.definitions[index], self.holder
        with self.acting(index):
            definition.type = self.visit(annotation)
        self.holder = 0 if definition.flags & Flag.HIDDEN else index
        value = self.visit(written)
        self.holder = outer
        self._store(index, value)
        return value

    def _variable(self, target: Node, whole: Node, keyword: str, *, shown: bool) -> int:
        name = self.text(target)
        index = self.declared.get((self.scope, name)) if keyword == "var" else None
        if index is None or self.definitions[index].kind != "variable":
            kind, hoisted = "constant" if keyword == "const" else "variable", keyword == "var"
            index = self.declare(name if shown or hoisted else "", kind, whole, 0 if shown else Flag.HIDDEN)
        if not self.at_top():
            self.locals[name] = self.add(Op.DEFINITION, index)
        return index

    def _part(self, whole: Node, keyword: str, target: Node, value: int) -> None:
        if keyword == "const" and not self.at_top():
            self.local(target, value)
        else:
            index = self._variable(target, whole, keyword, shown=self.at_top())
            self.definitions[index].signature = f"{keyword} {self.text(target)}"
            self._store(index, value)

    def _store(self, index: int, value: int) -> None:
        definition = self.definitions[index]
        if value and definition.kind in VARIABLE_KINDS:
            self.expect(value, definition.type)
            self.settle(value)
            definition.values.append(value)

    def find(self, name: str) -> int | None:
        """The definition of this file that a name means here, if it has been met."""
        if name in self.locals:
            held = self.expressions[self.locals[name]]
            return held[1] if held[0] == Op.DEFINITION else None
        scope = self.scope
        while (scope, name) not in self.declared and scope != FILE:
            scope = self.definitions[scope].parent
            if self.definitions[scope].kind in ("class", "object"):
                scope = self.definitions[scope].parent
        return self.declared.get((scope, name))

    # Assignments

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
        if (index := self.find(self.text(target))) is not None:
            self._store(index, value)

    def _assign_member(self, node: Node, target: Node, written: Node | None) -> int:
        name, holder = self.text(target.child_by_field_name("property")), target.child(0)
        function = self.unwrapped(written)
        is_function = function is not None and function.type in FUNCTIONS
        if name == "prototype" and function is not None and (owner := self._owner(target)[0]):
            return self._assign_prototype(owner, function)
        on_this = holder is not None and holder.type == "this"
        owner, flags = self._owner(holder, create=is_function)
        known = self.declared.get((owner, name)) if owner else None
        may_add = owner and known is None and (self._untyped or self.definitions[owner].kind == "function")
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
            self._store(known, value)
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
            static = this[0] == Op.CLASS_OF
            this = self.expressions[this[1]] if static else this
            return (this[1], Flag.STATIC * static) if this[0] == Op.THIS else (0, 0)
        name, _, rest = self.text(node).partition(".") if node.end_byte - node.start_byte < 200 else ("", "", "")
        index = self.find(name) if name and rest in ("", "prototype") else None
        if index is None:
            return 0, 0
        kind = self.definitions[index].kind
        if kind in ("class", "function"):
            return (index if kind == "class" else self._objects.get(index, 0), 0) if rest else (index, Flag.STATIC)
        if rest or kind not in ("constant", "variable") or not self._untyped:
            return 0, 0
        return self._object_of(index, node, create=create and self.definitions[index].parent == self.scope), 0

    def _object_of(self, variable: int, node: Node, *, create: bool) -> int:
        definition = self.definitions[variable]
        held = self.expressions[definition.values[0] if len(definition.values) == 1 else UNKNOWN]
        if held[0] == Op.DEFINITION and self.definitions[held[1]].kind == "object":
            return int(held[1])
        if create and held[0] == Op.CALL and self.expressions[held[1]][::2] == (Op.MEMBER, "create"):
            index = self.define("", "object", node, parent=variable)
            self.definitions[index].bases = list(held[2][:1])
            definition.values = [self.add(Op.DEFINITION, index)]
            return index
        return 0

    # Constructor functions

    @cached_property
    def _constructed(self) -> set[str]:
        found = _PROTOTYPE_USER.findall(self.source) if self._untyped else []
        return {b"".join(names).decode() for names in found}

    def _as_constructor(self, index: int, node: Node) -> dict[str, int]:
        """A function that is used as a class gets a prototype, which is its result and its `this`."""
        definition = self.definitions[index]
        if definition.name not in self._constructed or node.type == "arrow_function":
            return {}
        prototype = self._objects[index] = self.define("", "object", node, parent=index)
        field = self.define("prototype", "field", node, Flag.HIDDEN | Flag.STATIC, index)
        self.definitions[field].type = self.add(Op.DEFINITION, prototype)
        definition.values.append(self.definitions[field].type)
        return self.receiver(prototype)

    def _assign_prototype(self, prototype: int, written: Node) -> int:
        if written.type == "object":
            self.properties(prototype, written)
        else:
            self.definitions[prototype].bases.append(self.visit(written))
        return self.add(Op.DEFINITION, prototype)

    def inherit(self, child: Node, parent: Node) -> None:
        name, base = (self.text(node).removesuffix(".prototype") for node in (child, parent))
        index = self.find(name)
        if index in self._objects and index is not None and "(" not in base:
            self.definitions[self._objects[index]].bases.append(self.member(self.dotted(base), "prototype"))
            with self.acting(index):
                self.refer(Role.EXTENDS, self.dotted(base), parent, base)
