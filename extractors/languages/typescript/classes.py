"""Whatever has members in: classes, interfaces, enums and type aliases."""

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Facts, Flag, Role
from extractors.languages.typescript.annotations import CALL_SIGNATURE, INDEX_SIGNATURE, type_key
from extractors.languages.typescript.functions import FUNCTIONS, FunctionWriter
from extractors.writer import Locals

_MODIFIERS = {"static": Flag.STATIC, "abstract": Flag.ABSTRACT, "get": Flag.PROPERTY, "set": Flag.PROPERTY}
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
_PROPERTY_MARKS = ("accessibility_modifier", "readonly", "override_modifier")


class ClassWriter(FunctionWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.declared: dict[tuple[int, str], int] = {}  # by the scope or owner, and the name

    def declare(self, name: str, kind: str, node: Node, flags: int = 0, parent: int | None = None) -> int:
        index = self.define(name, kind, node, flags, parent)
        self.declared[self.definitions[index].parent, name] = index
        return index

    def named(self, node: Node, kind: str, flags: int = 0) -> int:
        """Define what a declaration names. The name is found through the scope, which gives it hoisting."""
        name = self.text(node.child_by_field_name("name"))
        index = self.declare(name, kind, node, flags)
        self.sign(index, node, node.child_by_field_name("body"))
        if kind not in ("interface", "type"):
            self.locals.pop(name, None)
        return index

    # Classes

    def on_class_declaration(self, node: Node) -> int:
        abstract = node.type == "abstract_class_declaration"
        return self.class_body(self.named(node, "class", Flag.ABSTRACT * abstract), node)

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node) -> int:
        name = self.text(node.child_by_field_name("name"))
        index = self.define(name, "class", node, parent=self.define("", "block", node))
        self.sign(index, node, node.child_by_field_name("body"))
        return self.class_body(index, node)

    def class_body(self, index: int, node: Node) -> int:
        value, wrapper = self.add(ex.Defined(index)), node.parent
        above = wrapper.children_by_field_name("decorator") if wrapper and wrapper.type == "export_statement" else []
        self.decorate(index, [*above, *node.children_by_field_name("decorator")])
        with self.acting(index), self.block():
            self.definitions[index].type_parameters = self.type_parameters(index, node)
            for heritage in node.named_children:
                for clause in self.parts(heritage) if heritage.type == "class_heritage" else ():
                    self.definitions[index].bases += self._heritage(clause)
            shared = self.type_names(node)
            if node.type == "class" and (name := self.text(node.child_by_field_name("name"))):
                shared[name] = value
            self.members(index, node.child_by_field_name("body"), shared=shared)
        return value

    def _heritage(self, clause: Node) -> list[int]:
        if clause.type == "implements_clause":
            return [self.named_type(part, Role.IMPLEMENTS) for part in self.parts(clause)]
        base = self.unwrapped(clause.child_by_field_name("value") if clause.type == "extends_clause" else clause)
        if base is None:
            return []
        arguments = self.each(clause.child_by_field_name("type_arguments"))
        if base.type in ("identifier", "member_expression") and "(" not in self.text(base):
            return [
                self.instance(self.refer(Role.EXTENDS, self.dotted(self.text(base)), self.last_name(base)), arguments)
            ]
        made = self.visit(base)
        call = self.expressions[made]
        given = call.arguments if type(call) is ex.Call else ()  # a mixin extends the class that it is given
        mixed = [self.instance(item) for item in given if isinstance(self.expressions[item], (ex.Name, ex.Member))]
        return [self.instance(made), *mixed]

    # Members

    def members(self, owner: int, body: Node | None, flags: int = 0, shared: Locals | None = None) -> None:
        """`shared` are the names that the owner gives its members' bodies."""
        decorators: list[Node] = []
        for node in self.parts(body):
            kind = node.type
            if kind == "decorator":
                decorators.append(node)
                continue
            if kind in _METHODS or kind in _FIELDS:
                self.member_of(owner, node, flags, shared or {}, decorators)
            elif kind in ("call_signature", "construct_signature"):
                self.function(self.define(CALL_SIGNATURE, "method", node, Flag.HIDDEN, owner), node)
            elif kind == "index_signature":
                self._index_signature(owner, node)
            else:
                with self.block(), self.body():
                    self.locals.update(self.receiver(owner, static=True))
                    self.visit(node)
            decorators = []

    def receiver(self, owner: int, *, static: bool = False) -> Locals:
        this = self.add(ex.This(owner))
        this = self.add(ex.ClassOf(this)) if static else this
        return {"this": this, "super": self.add(ex.Super(this, owner))}

    def member_of(self, owner: int, node: Node, flags: int, shared: Locals, decorators: list[Node]) -> int:
        name = self.key(node.child_by_field_name("name") or node.child_by_field_name("property"))
        words = {child.type: child for child in node.children}
        for word in words.keys() & _MODIFIERS.keys():
            flags |= _MODIFIERS[word]
        value, in_class = node.child_by_field_name("value"), self.definitions[owner].kind == "class"
        function = node if node.type in _METHODS else self.unwrapped(value)
        if function is not None and function != node and function.type not in FUNCTIONS:
            function = None
        if node.type == "method_signature":
            flags |= Flag.OVERLOAD if in_class else Flag.ABSTRACT
        kind = "field" if function is None else "constructor" if name == "constructor" and in_class else "method"
        index = self.declare(name, kind, node, flags, owner)
        definition, start = self.definitions[index], decorators[0] if decorators else node
        definition.start_line = start.start_point[0] + 1
        definition.variant = "[static]" * bool(flags & Flag.STATIC) + "[set]" * ("set" in words)
        definition.visibility = (
            "private" if name[:1] == "#" else self.text(words.get("accessibility_modifier")) or "public"
        )
        self.sign(index, node, value if function is None else function.child_by_field_name("body"), start)
        self.decorate(index, [*decorators, *node.children_by_field_name("decorator")])
        own = shared | self.receiver(owner, static=bool(flags & Flag.STATIC))
        if function == node:
            self.function(index, node, own)
        else:
            self._field(index, node, function, own)
        if "set" in words and definition.parameters:
            definition.type = definition.parameters[0].type
        if kind == "constructor":
            self._parameter_properties(owner, index, node)
        return index

    def _field(self, index: int, node: Node, function: Node | None, own: Locals) -> None:
        definition, value = self.definitions[index], node.child_by_field_name("value")
        with self.acting(index, index), self.block():
            self.locals.update(own)
            declared = self.field(node, "type")
            if function is not None:
                self.function(index, function, own, declared or self.cast_of(value))
                return
            definition.type = declared
            if value is not None:
                with self.body():
                    definition.values.append(self.visit(value))
                    self.expect(definition.values[0], declared)

    def cast_of(self, value: Node | None) -> int:
        parts = self.parts(value) if value and value.type in ("as_expression", "satisfies_expression") else []
        return self.visit(parts[1]) if len(parts) == 2 else UNKNOWN

    def _parameter_properties(self, owner: int, constructor: int, node: Node) -> None:
        for position, child in enumerate(self.parts(node.child_by_field_name("parameters"))):
            marks = {part.type: part for part in child.children if part.type in _PROPERTY_MARKS}
            if marks and position < len(self.definitions[constructor].parameters):
                parameter = self.definitions[constructor].parameters[position]
                index = self.declare(parameter.name, "field", child, parent=owner)
                self.sign(index, child, child.child_by_field_name("value"))
                self.definitions[index].type = self.add(ex.Parameter(constructor, position))
                self.definitions[index].values.append(self.definitions[index].type)
                self.definitions[index].visibility = self.text(marks.get("accessibility_modifier")) or "public"

    def _index_signature(self, owner: int, node: Node) -> None:
        index = self.define(INDEX_SIGNATURE, "field", node, Flag.HIDDEN, owner)
        with self.block():
            if (clause := self.first(node)) is not None and clause.type == "mapped_type_clause":
                self.locals[type_key(self.text(clause.child_by_field_name("name")))] = UNKNOWN
                self.field(clause, "type")
            self.definitions[index].type = self.field(node, "type")

    # Other types

    def on_interface_declaration(self, node: Node) -> int:
        index = self.named(node, "interface")
        definition = self.definitions[index]
        with self.acting(index), self.block():
            definition.type_parameters = self.type_parameters(index, node)
            for clause in node.named_children:
                if clause.type == "extends_type_clause":
                    definition.bases += [self.named_type(part, Role.EXTENDS) for part in self.parts(clause)]
            self.members(index, node.child_by_field_name("body"))
        return UNKNOWN

    def on_type_alias_declaration(self, node: Node) -> int:
        index = self.named(node, "type")
        with self.acting(index), self.block():
            self.definitions[index].type_parameters = self.type_parameters(index, node)
            self.holder = index
            self.definitions[index].type = self.field(node, "value")
        return UNKNOWN

    def on_enum_declaration(self, node: Node) -> int:
        index = self.named(node, "enum")
        with self.acting(index):
            for part in self.parts(node.child_by_field_name("body")):
                name, value = part.child_by_field_name("name") or part, part.child_by_field_name("value")
                constant = self.define(self.key(name), "constant", part, Flag.STATIC, index)
                self.sign(constant, part, value)
                self.definitions[constant].values.append(self.visit(value))
        return UNKNOWN
