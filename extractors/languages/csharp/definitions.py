"""Defines C#'s namespaces, types, fields and properties."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Role
from extractors.languages.csharp.declarations import (
    declare,
    declare_type_parameters,
    decorate,
    hide_if_explicit,
    parent_scope,
)
from extractors.languages.csharp.expressions import invoke, visit_as
from extractors.languages.csharp.functions import declare_parameters
from extractors.languages.csharp.names import on_base
from extractors.languages.csharp.statements import add_result
from extractors.languages.csharp.syntax import child_of, initial_value, modifiers_of
from extractors.languages.csharp.types import system_type, type_of
from extractors.languages.csharp.walker import CSharpWalker


def on_compilation_unit(walker: CSharpWalker, node: Node) -> int:
    """Types go into the root namespace, which all projects share. Top-level statements go into a hidden block."""
    root = walker.define("", "namespace", node)
    statements = walker.define("", "block", node, parent=root)
    variables = {"args": system_type(walker, "Array", system_type(walker, "String"))}
    if child_of(node, "global_statement"):  # the compiler puts top-level statements into this class
        walker.define("Program", "class", node, Flag.HIDDEN | Flag.PARTIAL, root)
    for child in node.named_children:
        if child.type == "global_statement":
            walker.scope, walker.locals = statements, variables
        else:
            walker.scope, walker.locals = FILE if child.type == "using_directive" else root, {}
        walker.visit(child)
    return UNKNOWN


def on_namespace_declaration(walker: CSharpWalker, node: Node) -> int:
    name = node.child_by_field_name("name")
    with walker.inside(walker.define("".join(walker.text(name).replace("@", "").split()), "namespace", node)):
        for child in node.named_children:
            if child != name:
                walker.visit(child)
    return UNKNOWN


# Types


def _define_type(walker: CSharpWalker, node: Node, kind: str) -> int:
    name, body = walker.identifier(node.child_by_field_name("name")), node.child_by_field_name("body")
    outer, index = walker.scope, declare(walker, name, kind, node, body)
    with walker.inside(index) as definition:
        if "partial" in modifiers_of(walker, node):
            definition.flags |= Flag.PARTIAL
        definition.variant = declare_type_parameters(walker, node)
        decorate(walker, node)
        listed = child_of(node, "base_list")
        walker.scope = outer
        definition.bases = [system_type(walker, "Enum")] if kind == "enum" else _read_bases(walker, listed)
        walker.scope = index
        if parameters := child_of(node, "parameter_list"):
            _define_primary_constructor(walker, node, parameters, listed)
        walker.visit(body)
    return UNKNOWN


def _read_bases(walker: CSharpWalker, listed: Node | None) -> list[int]:
    written = [base.child_by_field_name("type") or base for base in walker.parts(listed)]
    return [found for base in written if (found := type_of(walker, base, Role.BASE))]


def _define_primary_constructor(walker: CSharpWalker, node: Node, listed: Node, bases: Node | None) -> None:
    """Define a primary constructor. Its parameters are a record's properties, or variables in any other type's body."""
    cls = walker.definitions[walker.scope]
    index = walker.define(cls.name, "constructor", listed)
    with walker.inside(index) as constructor:
        constructor.variant = declare_parameters(walker, listed)
        walker.describe(index, listed, None)
        constructor.signature = cls.name + constructor.signature
        for base in walker.parts(bases):
            if arguments := base if base.type == "argument_list" else child_of(base, "argument_list"):
                invoke(walker, on_base(walker, base), base.prev_named_sibling or base.children[0], arguments)
        variables = walker.locals
    if node.type != "record_declaration":
        walker.locals = variables
        return
    for position, declared in enumerate(constructor.parameters, 1):  # for deconstruction
        walker.definitions[walker.define(f"Item{position}", "field", listed, Flag.HIDDEN)].type = declared.type
    for parameter in walker.parts(listed):
        if parameter.type == "parameter":
            name = walker.identifier(parameter.child_by_field_name("name"))
            with walker.inside(declare(walker, name, "property", parameter, initial_value(parameter))) as held:
                held.type, held.visibility = type_of(walker, parameter.child_by_field_name("type")), "public"


def on_class_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_type(walker, node, "class")


def on_struct_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_type(walker, node, "struct")


def on_interface_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_type(walker, node, "interface")


def on_record_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_type(walker, node, "record")


def on_enum_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_type(walker, node, "enum")


def on_delegate_declaration(walker: CSharpWalker, node: Node) -> int:
    index = declare(walker, walker.identifier(node.child_by_field_name("name")), "named_type", node, None)
    with walker.inside(index) as definition:
        definition.variant = declare_type_parameters(walker, node)
        definition.bases = [system_type(walker, "Delegate")]
        decorate(walker, node)
        with walker.inside(walker.define("Invoke", "method", node, Flag.HIDDEN)) as invoke:
            invoke.type = type_of(walker, node.child_by_field_name("type"))
            declare_parameters(walker, node.child_by_field_name("parameters"))
    return UNKNOWN


# Fields and properties


def on_enum_member_declaration(walker: CSharpWalker, node: Node) -> int:
    enum, value = walker.instance(walker.add(ex.Defined(walker.scope))), node.child_by_field_name("value")
    index = declare(walker, walker.identifier(node.child_by_field_name("name")), "constant", node, value)
    with walker.inside(index) as member:
        decorate(walker, node)
        member.type, member.values = enum, [walker.visit(value)] if value else []
    return UNKNOWN


def on_field_declaration(walker: CSharpWalker, node: Node) -> int:
    declaration = child_of(node, "variable_declaration")
    kind = "constant" if "const" in modifiers_of(walker, node) else "field"
    declarators = [part for part in walker.parts(declaration) if part.type == "variable_declarator"]
    for declarator in declarators:
        assert declaration
        name = walker.identifier(declarator.child_by_field_name("name"))
        with walker.inside(declare(walker, name, kind, node, declarators[0])) as field:
            field.signature += f" {name}"
            field.type = type_of(walker, declaration.child_by_field_name("type"))
            decorate(walker, node)
            if value := visit_as(walker, initial_value(declarator), field.type):
                field.values = [value]
        walker.locals.pop(name, None)  # it hides a primary constructor's parameter
    return UNKNOWN


def on_property_declaration(walker: CSharpWalker, node: Node) -> int:
    name = "this[]" if node.type == "indexer_declaration" else walker.identifier(node.child_by_field_name("name"))
    accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
    with walker.inside(declare(walker, name, "property", node, accessors or value, parent_scope(walker, node))) as held:
        held.type = type_of(walker, node.child_by_field_name("type"))
        decorate(walker, node)
        if listed := node.child_by_field_name("parameters"):
            held.variant = declare_parameters(walker, listed)
        hide_if_explicit(walker, node)
        for accessor in walker.parts(accessors):
            with walker.block():
                if child_of(accessor, "get") is None:
                    walker.locals["value"] = held.type
                walker.visit_field(accessor, "body")
        if value is not None and value.type == "arrow_expression_clause":
            walker.visit(value)
        elif value is not None:
            add_result(walker, value)
    walker.locals.pop(name, None)
    return UNKNOWN
