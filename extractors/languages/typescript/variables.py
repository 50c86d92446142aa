"""Declarations in; variables, and the functions and classes that they name, out."""

import re
from functools import cached_property, partial

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, VARIABLE_KINDS, Facts, Flag
from extractors.languages.typescript.functions import FUNCTIONS
from extractors.languages.typescript.jsdoc import RESULT
from extractors.languages.typescript.objects import ObjectWriter

_PROTOTYPE_USER = re.compile(rb"(?<![\w$])([\w$]+)\.prototype\b|\bnew ([\w$]+)|\binherits\(([\w$]+)")


class VariableWriter(ObjectWriter):
    """A local `const` is its value. A `let` or `var` is a hidden variable that holds whatever is assigned to it."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.blocks = 0  # around the statement that is being walked
        self.packages: set[str] = set()  # names that are bound to a whole module by a bare specifier
        self.prototypes: dict[int, int] = {}  # by constructor function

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
        if (self.at_top() and self.is_require(written)) or (self.at_top() and self._is_from_package(whole, written)):
            self.unpack(target, self.visit(written), self.bind_import)
        elif target.type != "identifier":
            declared, value = self.field(node, "type"), self.visit(written)
            self.unpack(target, declared or value, partial(self._part, whole, keyword))
        elif self.is_definition(written):
            name = self.text(target)
            index = self.definition(name, whole, written, self.scope, node.child_by_field_name("type"))
            if not self.at_top():
                self.locals[name] = self.add(ex.Defined(index))
        elif self.at_top() or keyword != "const" or self.has_methods(written):
            index = self._variable(target, whole, keyword, shown=self.at_top() or self.has_methods(written))
            self.sign(index, whole, written)
            self.hold(index, node.child_by_field_name("type"), written)
        else:
            declared, value = self.field(node, "type"), self.visit(written)
            self.expect(value, declared)
            self.settle(value)
            self.local(target, self.typed(value, self.holding(declared, value)))

    def bind_import(self, name: Node | None, value: int) -> None:
        self.bind(self.text(name), value)
        module = self.expressions[value]
        if type(module) is ex.Member and module.name == "default":
            module = self.expressions[module.owner]
        if type(module) is ex.Module and not module.specifier.startswith((".", "@/", "~", "#")):
            self.packages.add(self.text(name))

    def _is_from_package(self, whole: Node, written: Node | None) -> bool:
        """`const join = path.join` and `const { join } = path` are imports, unless they are exported."""
        if written is not None and written.type == "member_expression":
            written = written.child(0)
        if written is None or written.type != "identifier" or self.text(written) not in self.packages:
            return False
        return not any(
            outer.type == "export_statement" for outer in (whole.parent, whole.parent and whole.parent.parent) if outer
        )

    def settle(self, value: int) -> None:
        """What a variable holds takes no types from the places where the variable is used."""
        if type(held := self.expressions[value]) is ex.Defined:
            self.awaiting.pop(held.definition, None)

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
            definition.type = self.visit(annotation) or self.documented_types(definition.doc).get(RESULT, UNKNOWN)
        self.holder = 0 if definition.flags & Flag.HIDDEN else index
        value = self.visit(written)
        self.holder = outer
        self.store(index, value)
        return value

    def _variable(self, target: Node, whole: Node, keyword: str, *, shown: bool) -> int:
        name = self.text(target)
        index = self.declared.get((self.scope, name)) if keyword == "var" else None
        if index is None or self.definitions[index].kind != "variable":
            kind, hoisted = "constant" if keyword == "const" else "variable", keyword == "var"
            index = self.declare(name if shown or hoisted else "", kind, whole, 0 if shown else Flag.HIDDEN)
        if not self.at_top():
            self.locals[name] = self.add(ex.Defined(index))
        return index

    def _part(self, whole: Node, keyword: str, target: Node, value: int) -> None:
        if keyword == "const" and not self.at_top():
            self.local(target, value)
        else:
            index = self._variable(target, whole, keyword, shown=self.at_top())
            self.definitions[index].signature = f"{keyword} {self.text(target)}"
            self.store(index, value)

    def store(self, index: int, value: int) -> None:
        definition = self.definitions[index]
        if value and definition.kind in VARIABLE_KINDS:
            self.expect(value, definition.type)
            self.settle(value)
            definition.values.append(value)

    def find(self, name: str) -> int | None:
        """The definition of this file that a name means here, if it has been met."""
        if name in self.locals:
            held = self.expressions[self.widened(self.locals[name])]
            return held.definition if type(held) is ex.Defined else None
        scope = self.scope
        while (scope, name) not in self.declared and scope != FILE:
            scope = self.definitions[scope].parent
            if self.definitions[scope].kind in ("class", "object"):
                scope = self.definitions[scope].parent
        return self.declared.get((scope, name))

    # Constructor functions

    @cached_property
    def _constructed(self) -> set[str]:
        found = _PROTOTYPE_USER.findall(self.source) if self.untyped else []
        return {b"".join(names).decode() for names in found}

    def _as_constructor(self, index: int, node: Node) -> dict[str, int]:
        """A function that is used as a class gets a prototype, which is its result and its `this`."""
        definition = self.definitions[index]
        if definition.name not in self._constructed or node.type == "arrow_function":
            return {}
        prototype = self.prototypes[index] = self.define("", "object", node, parent=index)
        field = self.define("prototype", "field", node, Flag.HIDDEN | Flag.STATIC, index)
        self.definitions[field].type = self.add(ex.Defined(prototype))
        definition.values.append(self.definitions[field].type)
        return self.receiver(prototype)
