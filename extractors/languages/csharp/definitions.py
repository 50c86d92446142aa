"""A C# syntax tree in; its namespaces, types, fields and properties out. The entry point of the walker."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Role
from extractors.languages.csharp.conditionals import with_all_branches
from extractors.languages.csharp.functions import FunctionWriter, child_of


class CSharpWriter(FunctionWriter):
    def write(self, root: Node) -> None:
        super().write(with_all_branches(self.source, root))

    def on_compilation_unit(self, node: Node) -> int:
        """Types go into the root namespace, which all projects share; top-level statements into a block."""
        root = self.define("", "namespace", node)
        statements = self.define("", "block", node, parent=root)
        variables = {"args": self.system("Array", self.system("String"))}
        if child_of(node, "global_statement"):  # the compiler puts them into this class
            self.define("Program", "class", node, Flag.HIDDEN | Flag.PARTIAL, root)
        for child in node.named_children:
            if child.type == "global_statement":
                self.scope, self.locals = statements, variables
            else:
                self.scope, self.locals = FILE if child.type == "using_directive" else root, {}
            self.visit(child)
        return UNKNOWN

    def on_namespace_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        with self.inside(self.define("".join(self.text(name).replace("@", "").split()), "namespace", node)):
            for child in node.named_children:
                if child != name:
                    self.visit(child)
        return UNKNOWN

    on_file_scoped_namespace_declaration = on_namespace_declaration

    # Types

    def _type(self, node: Node, kind: str) -> int:
        name, body = self.identifier(node.child_by_field_name("name")), node.child_by_field_name("body")
        outer, index = self.scope, self.declare(name, kind, node, body)
        with self.inside(index) as definition:
            if "partial" in self.modifiers(node):
                definition.flags |= Flag.PARTIAL
            definition.variant = self.generic(node)
            self.decorate(node)
            listed = child_of(node, "base_list")
            self.scope = outer
            definition.bases = [self.system("Enum")] if kind == "enum" else self._bases(listed)
            self.scope = index
            if parameters := child_of(node, "parameter_list"):
                self._primary_constructor(node, parameters, listed)
            self.visit(body)
        return UNKNOWN

    def _bases(self, listed: Node | None) -> list[int]:
        written = [base.child_by_field_name("type") or base for base in self.parts(listed)]
        return [found for base in written if (found := self.type_of(base, Role.BASE))]

    def _primary_constructor(self, node: Node, listed: Node, bases: Node | None) -> None:
        """Its parameters are properties of a record, and variables in the body of any other type."""
        cls = self.definitions[self.scope]
        index = self.define(cls.name, "constructor", listed)
        with self.inside(index) as constructor:
            constructor.variant = self.parameters(listed)
            self.describe(index, listed, None)
            constructor.signature = cls.name + constructor.signature
            for base in self.parts(bases):
                if arguments := base if base.type == "argument_list" else child_of(base, "argument_list"):
                    self.invoke(self.on_base(base), base.prev_named_sibling or base.children[0], arguments)
            variables = self.locals
        if node.type != "record_declaration":
            self.locals = variables
            return
        for position, declared in enumerate(constructor.parameters, 1):  # for deconstruction
            self.definitions[self.define(f"Item{position}", "field", listed, Flag.HIDDEN)].type = declared.type
        for parameter in self.parts(listed):
            if parameter.type == "parameter":
                name = self.identifier(parameter.child_by_field_name("name"))
                with self.inside(self.declare(name, "property", parameter, self.initial(parameter))) as held:
                    held.type, held.visibility = self.type_of(parameter.child_by_field_name("type")), "public"

    def on_class_declaration(self, node: Node) -> int:
        return self._type(node, "class")

    def on_struct_declaration(self, node: Node) -> int:
        return self._type(node, "struct")

    def on_interface_declaration(self, node: Node) -> int:
        return self._type(node, "interface")

    def on_record_declaration(self, node: Node) -> int:
        return self._type(node, "record")

    def on_enum_declaration(self, node: Node) -> int:
        return self._type(node, "enum")

    def on_delegate_declaration(self, node: Node) -> int:
        index = self.declare(self.identifier(node.child_by_field_name("name")), "named_type", node, None)
        with self.inside(index) as definition:
            definition.variant = self.generic(node)
            definition.bases = [self.system("Delegate")]
            self.decorate(node)
            with self.inside(self.define("Invoke", "method", node, Flag.HIDDEN)) as invoke:
                invoke.type = self.type_of(node.child_by_field_name("type"))
                self.parameters(node.child_by_field_name("parameters"))
        return UNKNOWN

    # Fields and properties

    def on_enum_member_declaration(self, node: Node) -> int:
        enum, value = self.instance(self.add(ex.Defined(self.scope))), node.child_by_field_name("value")
        index = self.declare(self.identifier(node.child_by_field_name("name")), "constant", node, value)
        with self.inside(index) as member:
            self.decorate(node)
            member.type, member.values = enum, [self.visit(value)] if value else []
        return UNKNOWN

    def on_field_declaration(self, node: Node) -> int:
        declaration = child_of(node, "variable_declaration")
        kind = "constant" if "const" in self.modifiers(node) else "field"
        declarators = [part for part in self.parts(declaration) if part.type == "variable_declarator"]
        for declarator in declarators:
            assert declaration
            name = self.identifier(declarator.child_by_field_name("name"))
            with self.inside(self.declare(name, kind, node, declarators[0])) as field:
                field.signature += f" {name}"
                field.type = self.type_of(declaration.child_by_field_name("type"))
                self.decorate(node)
                if value := self.visit_as(self.initial(declarator), field.type):
                    field.values = [value]
            self.locals.pop(name, None)  # it hides a primary constructor's parameter
        return UNKNOWN

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> int:
        name = "this[]" if node.type == "indexer_declaration" else self.identifier(node.child_by_field_name("name"))
        accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
        with self.inside(self.declare(name, "property", node, accessors or value, self.home(node))) as held:
            held.type = self.type_of(node.child_by_field_name("type"))
            self.decorate(node)
            if listed := node.child_by_field_name("parameters"):
                held.variant = self.parameters(listed)
            self.hide_if_explicit(node)
            for accessor in self.parts(accessors):
                with self.block():
                    if child_of(accessor, "get") is None:
                        self.locals["value"] = held.type
                    self.visit(accessor.child_by_field_name("body"))
            if value is not None and value.type == "arrow_expression_clause":
                self.visit(value)
            elif value is not None:
                self.give(value)
        self.locals.pop(name, None)
        return UNKNOWN

    on_indexer_declaration = on_event_declaration = on_property_declaration
