"""Reads a Java file's package and imports, and defines its named and anonymous types."""

from collections import defaultdict

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Definition, Role
from extractors.languages.java.builders import define_builder
from extractors.languages.java.calls import construct, read_arguments
from extractors.languages.java.generated import (
    define_canonical_constructor,
    define_lombok_accessors,
    define_record_components,
)
from extractors.languages.java.members import declaring, on_static_initializer
from extractors.languages.java.types import (
    bare_parts,
    built_in,
    fully_qualified,
    name_segments,
    simple_name,
    type_of,
    variant_of,
)
from extractors.languages.java.walker import JavaWalker
from extractors.writer import MAX_DOC

_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
}
_BASES = {"superclass": Role.EXTENDS, "extends_interfaces": Role.EXTENDS, "super_interfaces": Role.IMPLEMENTS}
_FUNCTIONS = ("method_declaration", "constructor_declaration")


# The file


def on_package_declaration(walker: JavaWalker, node: Node) -> int:
    parts = bare_parts(walker, node)
    if parts and walker.scope == FILE:
        walker.definitions[FILE].doc = _package_doc(walker, node)
        walker.scope = walker.define(".".join(map(walker.text, name_segments(walker, parts[0]))), "namespace", node)
    return UNKNOWN


def _package_doc(walker: JavaWalker, node: Node) -> str:
    """The Javadoc of a `package-info.java`. In a file that declares types, a comment above `package` is a licence."""
    following = walker.parts(node.parent)
    documents = walker.text(node.prev_sibling).startswith("/**") and not any(n.type in _KINDS for n in following)
    return walker.comment_above(node)[:MAX_DOC] if documents else ""


def on_import_declaration(walker: JavaWalker, node: Node) -> int:
    parts = walker.parts(node)
    names = [walker.text(segment) for segment in name_segments(walker, parts[0])] if parts else []
    if not names:
        return UNKNOWN
    walker.uses_lombok |= names[0] == "lombok"
    wildcard = parts[-1].type == "asterisk"
    if not wildcard and len(names) > 1 and node.children[1].type == "static":
        imported = walker.member(owner := fully_qualified(walker, names[:-1]), names[-1])
    else:
        imported = owner = fully_qualified(walker, names)
    walker.bind("*" if wildcard else names[-1], imported)
    walker.refer(Role.IMPORT, owner, parts[0])
    return UNKNOWN


def on_module_declaration(walker: JavaWalker, node: Node) -> int:
    """Record the services that a module uses and provides. Modules and packages themselves are not definitions."""
    for directive in walker.parts(node.child_by_field_name("body")):
        if directive.type in ("uses_module_directive", "provides_module_directive"):
            for name in walker.parts(directive):
                type_of(walker, name, Role.READ)
    return UNKNOWN


# Named types


def on_type_declaration(walker: JavaWalker, node: Node) -> int:
    kind, body = _KINDS[node.type], node.child_by_field_name("body")
    with declaring(walker, walker.field_text(node, "name"), kind, node, body) as index:
        bases = walker.definitions[index].bases
        if kind == "enum":
            bases.append(walker.instance(built_in(walker, "Enum"), [walker.instance(walker.add(ex.Defined(index)))]))
        for clause in node.named_children:
            if clause.type in _BASES:
                listed = walker.parts(clause)
                listed = walker.parts(listed[0]) if listed and listed[0].type == "type_list" else listed
                bases += [type_of(walker, base, _BASES[clause.type]) for base in listed]
        _walk_class_body(walker, index, node, body)
    return UNKNOWN


def _walk_class_body(walker: JavaWalker, index: int, node: Node, body: Node | None) -> None:
    members = walker.parts(body)
    if members and members[-1].type == "enum_body_declarations":
        members[-1:] = walker.parts(members[-1])
    fields = [member for member in members if member.type == "field_declaration"]
    outer, walker.enclosing_class = walker.enclosing_class, index
    with walker.inside(index):
        for declarator in (one for field in fields for one in field.children_by_field_name("declarator")):
            walker.locals.pop(walker.field_text(declarator, "name"), None)  # a field hides a captured variable
        functions = _walk_members(walker, members)
        written_out = {(function.name, len(function.parameters)) for function, _ in functions}
        if node.type == "record_declaration":
            define_record_components(walker, node, written_out)
            define_canonical_constructor(walker, node, functions)
        for field in fields if walker.uses_lombok else ():
            define_lombok_accessors(walker, node, field, written_out)
        if walker.uses_lombok:
            define_builder(walker, node, members, written_out)
    walker.enclosing_class = outer


def _walk_members(walker: JavaWalker, members: list[Node]) -> list[tuple[Definition, Node]]:
    """Walk the members, and return the functions among them."""
    functions = []
    for member in members:
        first = len(walker.definitions)
        if member.type == "block":
            on_static_initializer(walker, member)
        else:
            walker.visit(member)
        if member.type in _FUNCTIONS or member.type == "compact_constructor_declaration":
            functions.append((walker.definitions[first], member))
    _tell_overloads_apart(walker, functions)
    return functions


def _tell_overloads_apart(walker: JavaWalker, functions: list[tuple[Definition, Node]]) -> None:
    """Where overloads have the same simple type names, add packages and type bounds to their variants."""
    namesakes = defaultdict(list)
    for function, node in functions:
        namesakes[function.name, function.variant].append((function, node))
    for function, node in (one for group in namesakes.values() if len(group) > 1 for one in group):
        bounds = " ".join(walker.field_text(node, "type_parameters").split())
        function.variant = bounds + variant_of(walker, node.child_by_field_name("parameters"), qualified=True)


def on_enum_constant(walker: JavaWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    enum, written = walker.instance(walker.add(ex.Defined(walker.scope))), node.child_by_field_name("arguments")
    with declaring(walker, walker.text(name), "constant", node, written or body) as index:
        walker.definitions[index].type = enum
        with walker.inside(index) as constant:
            if name is not None and written is not None:
                constant.values.append(construct(walker, enum, name, read_arguments(walker, node)))
            if body is not None:
                _define_anonymous_class(walker, enum, body)
    return UNKNOWN


# Anonymous types


def on_object_creation_expression(walker: JavaWalker, node: Node) -> int:
    written, last = node.child_by_field_name("type"), node.children[-1]
    if written is None:
        return walker.descend(node)
    name = simple_name(walker, written)
    if node.children[0].type == "new":
        made = type_of(walker, written, None)
    else:  # `outer.new Inner()`
        made = walker.instance(walker.member(walker.visit(node.children[0]), walker.text(name), Space.TYPE))
    call = construct(walker, made, name, read_arguments(walker, node))
    return _define_anonymous_class(walker, made, last) if last.type == "class_body" else call


def _define_anonymous_class(walker: JavaWalker, base: int, body: Node) -> int:
    index = walker.define("", "class", body)
    walker.definitions[index].bases.append(base)
    _walk_class_body(walker, index, body, body)
    return walker.instance(walker.add(ex.Defined(index)))
