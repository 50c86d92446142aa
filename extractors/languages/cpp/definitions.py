"""Defines the namespaces, types and variables of C and C++, and reads includes and `using`."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, FUNCTION_KINDS, Flag, Role
from extractors.language import USING
from extractors.languages.cpp.declarations import (
    declare,
    declare_template_parameters,
    in_class,
    qualified_scope,
    specifiers_of,
    take_template,
)
from extractors.languages.cpp.functions import define_function
from extractors.languages.cpp.macros import define_macro, note_pasting, read_hidden
from extractors.languages.cpp.names import named, plain, qualifier, split, template_arguments
from extractors.languages.cpp.statements import declare_locals, initial_value
from extractors.languages.cpp.types import Declarator, declarator, declared_type, type_of, type_spelling
from extractors.languages.cpp.walker import CppWalker

_KINDS = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "enum",
}
_HOLDERS = ("class", "struct", "impl")
_WITH_DECLARATORS = ("declaration", "field_declaration", "type_definition", "parameter_declaration", "type_descriptor")


def on_translation_unit(walker: CppWalker, node: Node) -> int:
    directives = walker.preprocessed.directives
    includes: list[list[object]] = []
    walker.facts.manifest = includes  # for the layout, which then need not unpack the expressions
    for written, start in directives.includes:
        specifier, form = written[1:-1], "<" if written[0] == "<" else ""
        includes.append([specifier, form, not walker.branch_flags(start) & Flag.INACTIVE])
        walker.refer_at(Role.IMPORT, walker.add(ex.Module(specifier, form)), specifier, *walker.point_at(start))
    for macro in directives.macros:
        note_pasting(walker, macro)
    for macro in directives.macros:
        define_macro(walker, macro)
    on_declaration_list(walker, node)
    read_hidden(walker, len(walker.source))
    return UNKNOWN


def on_declaration_list(walker: CppWalker, node: Node) -> int:
    for child in node.named_children:
        read_hidden(walker, child.start_byte)
        walker.visit(child)
    read_hidden(walker, node.end_byte)
    return UNKNOWN


def on_namespace_definition(walker: CppWalker, node: Node) -> int:
    """The members of a namespace without a name are private members of the one around it."""
    saved = walker.scope, walker.is_internal
    names = walker.field_text(node, "name").replace("::", " ").split()
    walker.is_internal |= not names
    is_inline = node.children[0].type == "inline"
    for name in names:
        if name != "inline":
            if is_inline:
                walker.bind(USING, walker.name(name, Space.TYPE), exported=True)
            walker.scope = walker.define(name, "namespace", node)
        is_inline = name == "inline"
    walker.visit_field(node, "body")
    walker.scope, walker.is_internal = saved
    return UNKNOWN


def on_namespace_alias_definition(walker: CppWalker, node: Node) -> int:
    first, *rest = "".join(walker.text(node.named_children[-1]).split()).split("::")
    target = walker.name(first, Space.TYPE) if first else walker.add(ex.Name(FILE, "", Space.TYPE))
    for name in rest:
        target = walker.member(target, name, Space.TYPE)
    name = walker.field_text(node, "name")
    walker.bind(name, target, exported=True)
    if not walker.branch_flags(node.start_byte):  # the first binding of a name wins
        walker.facts.bindings.insert(0, walker.facts.bindings.pop())
    return UNKNOWN


def on_using_declaration(walker: CppWalker, node: Node) -> int:
    """In a class it changes nothing here, since the overloads of its bases are seen anyway."""
    if (written := walker.first_part(node)) is not None and not in_class(walker):
        is_directive = node.child_count > 1 and node.children[1].type in ("namespace", "enum")
        found = named(walker, written, Space.TYPE if is_directive else Space.VALUE)
        walker.bind(USING if is_directive else walker.text(found.at), found.expression, exported=True)
    return UNKNOWN


def on_template_declaration(walker: CppWalker, node: Node) -> int:
    if listed := node.child_by_field_name("parameters"):
        walker.templates.append(listed)
    walker.visit(node.named_children[-1] if node.named_child_count > 1 else None)
    walker.templates = []
    return UNKNOWN


# Types


def on_class_specifier(walker: CppWalker, node: Node) -> int:
    written, body, parent = node.child_by_field_name("name"), node.child_by_field_name("body"), node.parent
    is_named = parent is not None and parent.type in _WITH_DECLARATORS and parent.named_child_count > 1
    if body is None:
        if written is not None and written.type == "type_identifier" and walker.templates and not is_named:
            # It may never be defined but by its specialisations.
            with walker.inside(walker.define(walker.text(written), "class", node, Flag.HIDDEN | Flag.DECLARATION)):
                declare_template_parameters(walker, take_template(walker))
        is_used = is_named or (parent is not None and parent.type in _WITH_DECLARATORS[3:])
        return type_of(walker, written) if is_used else UNKNOWN
    if written is None and parent is not None and parent.type == "type_definition":
        written = _plain_alias(parent)
    if written is None and node.type != "enum_specifier" and in_class(walker) and not is_named:
        return walker.visit(body)  # its members are those of the class around it
    qualifiers, last = split(written) if written else ([], None)
    with qualified_scope(walker, qualifiers, node):
        outer, index = walker.scope, declare(walker, walker.text(last and plain(last)), _KINDS[node.type], node, body)
        with walker.inside(index) as definition:
            declare_template_parameters(walker, take_template(walker))
            is_plain = not definition.type_parameters and last is not None and node.type != "enum_specifier"
            if is_plain and walker.definitions[outer].kind in _HOLDERS:
                definition.type_parameters = walker.definitions[outer].type_parameters  # as in `List<T>::iterator`
            walker.scope = outer
            if last is not None and last.type == "template_type":
                definition.variant = type_spelling(walker, last.child_by_field_name("arguments"))
                definition.values = list(template_arguments(walker, last))
                walker.locals[f"class {definition.name}"] = walker.add(ex.Defined(index))
                template = walker.name(definition.name, Space.TYPE)
                if qualifiers:
                    template = walker.member(qualifier(walker, qualifiers), definition.name, Space.TYPE)
                walker.refer(Role.IMPLEMENTS, template, plain(last))
            definition.bases = _bases(walker, node)
            walker.scope = index
            if node.type == "enum_specifier":
                _define_enumerators(walker, node, body)
            else:
                _define_members(walker, node, body)
    return walker.instance(walker.add(ex.Defined(index)))


def _plain_alias(definition: Node) -> Node | None:
    """The name that `typedef struct { ... } name;` gives to the struct."""
    return next((one for one in definition.children_by_field_name("declarator") if one.type == "type_identifier"), None)


def _bases(walker: CppWalker, node: Node) -> list[int]:
    clause = next((child for child in node.named_children if child.type == "base_class_clause"), None)
    written = [part for part in walker.parts(clause) if part.type != "access_specifier"]
    return [found for part in written if (found := type_of(walker, part, Role.EXTENDS))]


def _define_members(walker: CppWalker, node: Node, body: Node) -> None:
    saved = walker.access, walker.function
    walker.access, walker.function = "private" if node.type == "class_specifier" else "public", FILE
    walker.locals["this"] = walker.add(ex.This(walker.scope))
    cls = walker.scope
    walker.visit(body)
    walker.access, walker.function = saved
    # Overloads that differ only in `const` are one node, also where one is defined here and the other elsewhere.
    methods = [one for one in walker.definitions[cls:] if one.parent == cls and one.kind in FUNCTION_KINDS]
    declared = {(one.name, one.variant) for one in methods if one.flags & Flag.DECLARATION}
    for method in methods:
        method.flags |= Flag.DECLARATION * ((method.name, method.variant) in declared)


def on_access_specifier(walker: CppWalker, node: Node) -> int:
    walker.access = node.children[0].type if node.child_count else walker.access
    return UNKNOWN


def _define_enumerators(walker: CppWalker, node: Node, body: Node) -> None:
    """Unless it is an `enum class`, the scope around it sees them too."""
    enum, definition = walker.scope, walker.definitions[walker.scope]
    is_scoped = node.children[1].type in ("class", "struct")
    definition.flags |= Flag.EXPLICIT * is_scoped
    for part in walker.parts(body):
        value, name = part.child_by_field_name("value"), walker.field_text(part, "name")
        index = walker.define(name, "constant", part)
        walker.describe(index, part, value, walker.comment_above(part))
        with walker.inside(index) as constant:
            constant.type = walker.instance(walker.add(ex.Defined(enum)))
            walker.visit(value)
        if not is_scoped:
            walker.scope = definition.parent
            walker.bind(name, walker.add(ex.Defined(index)), exported=True)
            walker.scope = enum


def on_type_definition(walker: CppWalker, node: Node) -> int:
    written = node.child_by_field_name("type")
    is_tagged = written is not None and written.type in _KINDS
    tag = (written.child_by_field_name("name") or _plain_alias(node)) if written and is_tagged else None
    body = written.child_by_field_name("body") if written else None
    base = walker.visit(written) if body else None
    for found in map(declarator, node.children_by_field_name("declarator")):
        name = walker.text(found.name)
        if name != walker.text(tag):  # `typedef struct list list;` adds no name
            with walker.inside(declare(walker, name, "type", node, body, Flag.HIDDEN * bool(walker.function))) as alias:
                alias.signature += f" {name}" * bool(body)
                alias.type = declared_type(walker, base or type_of(walker, written), found)
                if base:
                    walker.refer(Role.TYPE_HINT, base, found.name or node)
    return UNKNOWN


def on_alias_declaration(walker: CppWalker, node: Node) -> int:
    index = declare(walker, walker.field_text(node, "name"), "type", node, None, Flag.HIDDEN * bool(walker.function))
    with walker.inside(index) as alias:
        declare_template_parameters(walker, take_template(walker))
        alias.type = walker.visit_field(node, "type")
    return UNKNOWN


def on_concept_definition(walker: CppWalker, node: Node) -> int:
    value = node.named_children[-1]
    with walker.inside(declare(walker, walker.field_text(node, "name"), "type", node, value)):
        declare_template_parameters(walker, take_template(walker))
        walker.visit(value)
    return UNKNOWN


# Variables and fields


def on_declaration(walker: CppWalker, node: Node) -> int:
    if walker.function:
        return declare_locals(walker, node)
    written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
    body = written.child_by_field_name("body") if written else None
    base = walker.visit(written) if body or not declarators else None
    for part in declarators:
        found = declarator(part)
        if found.name is not None and found.function is not None:
            define_function(walker, node, found)
        elif found.name is not None:
            _define_variable(walker, node, part, found, base, len(declarators) > 1)
    return UNKNOWN


def _define_variable(
    walker: CppWalker, node: Node, part: Node, found: Declarator, base: int | None, is_listed: bool
) -> None:
    """`base` is the type if the declaration defines it. `is_listed` says that it declares further names."""
    assert found.name
    qualifiers, last = split(found.name)
    specifiers, written = specifiers_of(walker, node), node.child_by_field_name("type")
    value, following = part.child_by_field_name("value"), part.next_named_sibling
    if node.type == "field_declaration" and following and following.type != "comment":
        value = following if following in node.children_by_field_name("default_value") else None
    is_field, is_static = in_class(walker) or bool(qualifiers), "static" in specifiers
    is_constant = "constexpr" in specifiers or ("const" in specifiers and not found.layers)
    is_declared = value is None and ("extern" in specifiers or (is_static and in_class(walker)))
    flags = Flag.DECLARATION * is_declared | Flag.STATIC * (is_field and is_static)
    kind = "field" if is_field else "constant" if is_constant else "variable"
    with qualified_scope(walker, qualifiers, node):
        name, head = walker.text(plain(last)), part if is_listed else node
        stop = (written and written.child_by_field_name("body")) if base and not is_listed else value
        index = declare(walker, name, kind, head, stop or _bit_width(node), flags)
        with walker.inside(index) as variable:
            declare_template_parameters(walker, take_template(walker))
            if is_static and not is_field:
                variable.visibility = "private"
            declared = base or type_of(walker, written)
            if base:
                walker.refer(Role.TYPE_HINT, base, last)
            variable.type = declared and declared_type(walker, declared, found)
            is_built = not is_declared and node.type == "declaration"
            if held := initial_value(walker, variable.type, value, written if is_built else None):
                variable.values = [held]
            read_hidden(walker, head.end_byte)


def _bit_width(node: Node) -> Node | None:
    return next((child for child in node.named_children[-1:] if child.type == "bitfield_clause"), None)
