"""Reads a Go file's package clause, imports, functions, types, variables and constants."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Role
from extractors.languages.go.constraints import from_plus_build
from extractors.languages.go.declarations import declaration_doc, declare, doc_comment
from extractors.languages.go.expressions import walk_function
from extractors.languages.go.statements import set_local, values_for
from extractors.languages.go.structs import define_members
from extractors.languages.go.types import (
    CALL,
    PREDECLARED_TYPES,
    UNDERLYING,
    base_name,
    declare_type_parameter,
    declare_type_parameters,
    read_signature,
    type_name,
)
from extractors.languages.go.walker import GoWalker

_GO_BUILD = re.compile(r"^//go:build[ \t]+(.*\S)", re.MULTILINE)
_PLUS_BUILD = re.compile(r"^//[ \t]*\+build[ \t]+(.*\S)", re.MULTILINE)
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


def on_package_clause(walker: GoWalker, node: Node) -> int:
    """Store the package's name and the build constraint in the file's definition, where the layout reads them."""
    file, header = walker.definitions[FILE], walker.source[: node.start_byte].decode(errors="replace")
    file.name = "".join(map(walker.text, walker.parts(node)))
    written = _GO_BUILD.search(header)
    file.variant = written[1] if written else " && ".join(map(from_plus_build, _PLUS_BUILD.findall(header)))
    walker.describe(FILE, node, None, doc_comment(walker, node))
    return UNKNOWN


def on_import_spec(walker: GoWalker, node: Node) -> int:
    """An import without an alias is bound to the empty name, and found through `BY_PACKAGE_NAME`."""
    path, alias = walker.field_text(node, "path")[1:-1], walker.field_text(node, "name")
    if path:
        module = walker.refer(Role.IMPORT, walker.add(ex.Module(path)), node, path)
        walker.bind("*" if alias == "." else alias, module)
        walker.import_aliases.add(alias)
    return UNKNOWN


# Functions


def on_function_declaration(walker: GoWalker, node: Node) -> int:
    name = walker.field_text(node, "name")
    index = _define_function(walker, name, "function", node, node)
    walker.function_counts[name] += 1
    if walker.function_counts[name] > 1:
        walker.definitions[index].variant = f"#{walker.function_counts[name]}"
    return UNKNOWN


def _define_function(walker: GoWalker, name: str, kind: str, head: Node, node: Node) -> int:
    index = declare(walker, name, kind, head)
    walker.describe(index, head, node.child_by_field_name("body"), declaration_doc(walker, head))
    walk_function(walker, index, node)
    return index


def on_method_declaration(walker: GoWalker, node: Node) -> int:
    receiver = walker.first_part(node.child_by_field_name("receiver"))
    written = receiver.child_by_field_name("type") if receiver else None
    owner = base_name(walker, written)
    if receiver is None or written is None or owner is None:
        return on_function_declaration(walker, node)
    index = walker.define(walker.text(owner), "impl", node)
    with walker.inside(index) as impl:
        while written.type != "generic_type" and (inner := walker.parts(written)):
            written = inner[0]
        for name in walker.parts(written.child_by_field_name("type_arguments")):
            declare_type_parameter(walker, index, name)
        arguments = [walker.instance(walker.add(ex.Defined(found))) for found in impl.type_parameters]
        impl.type = walker.instance((type_name(walker, owner) or (UNKNOWN,))[0], arguments)
        for position, found in enumerate(impl.type_parameters):
            walker.definitions[found].type = walker.member(impl.type, _constraint_member(position))
        walker.locals[walker.field_text(receiver, "name")] = walker.add(ex.This(index))
        _define_function(walker, walker.field_text(node, "name"), "method", node, node)
    return UNKNOWN


# Types


def on_type_spec(walker: GoWalker, node: Node) -> int:
    name, written = walker.field_text(node, "name"), node.child_by_field_name("type")
    if written is None:
        return UNKNOWN
    kind = "type" if node.type == "type_alias" else _KINDS.get(written.type, "named_type")
    index = declare(walker, name, kind, node)
    walker.describe(index, node, _opening_brace(written), declaration_doc(walker, node))
    walker.definitions[index].signature = f"type {walker.definitions[index].signature}"
    if walker.scope != FILE:
        set_local(walker, name, walker.add(ex.Defined(index)))
    with walker.inside(index) as definition:
        declare_type_parameters(walker, index, node)
        for position, found in enumerate(definition.type_parameters):
            _hidden_field(walker, _constraint_member(position), node, walker.definitions[found].type)
        if kind == "type":
            definition.type = walker.visit(written)
        elif kind != "named_type":
            define_members(walker, index, written)
        elif written.type == "function_type":
            with walker.inside(call := walker.define(CALL, "method", written, Flag.HIDDEN)):
                read_signature(walker, call, written)
        elif not base_name(walker, written):
            definition.bases.append(walker.visit(written))
        elif walker.text(written) not in PREDECLARED_TYPES:  # it has that type's fields, but not its methods
            _hidden_field(walker, UNDERLYING, node, walker.visit(written))
    return UNKNOWN


def _hidden_field(walker: GoWalker, name: str, node: Node, declared: int) -> None:
    walker.definitions[walker.define(name, "field", node, Flag.HIDDEN)].type = declared


def _constraint_member(position: int) -> str:
    """The hidden member that holds a type parameter's constraint. Receivers rename them, so it goes by position."""
    return f"$constraint{position}"


def _opening_brace(written: Node | None) -> Node | None:
    return written.child(1) if written is not None and written.type in _KINDS and written.child_count > 1 else None


# Variables and constants


def on_const_declaration(walker: GoWalker, node: Node) -> int:
    """Define a group of constants. One without a value repeats the type and value before it."""
    previous: tuple[int, list[int]] = (UNKNOWN, [])
    for spec in walker.parts(node):
        previous = _define_variables(walker, spec, "constant", previous)
    return UNKNOWN


def on_var_spec(walker: GoWalker, node: Node) -> int:
    names, values = _declared_names(walker, node), walker.parts(node.child_by_field_name("value"))
    is_function = len(names) == len(values) == 1 and values[0].type == "func_literal"
    if is_function and walker.scope == FILE and names != ["_"] and not node.child_by_field_name("type"):
        _define_function(walker, names[0], "function", node, values[0])
    else:
        _define_variables(walker, node, "variable", (UNKNOWN, []))
    return UNKNOWN


def _declared_names(walker: GoWalker, node: Node) -> list[str]:
    return [walker.text(name) for name in node.children_by_field_name("name") if name.is_named]


def _define_variables(
    walker: GoWalker, node: Node, kind: str, previous: tuple[int, list[int]]
) -> tuple[int, list[int]]:
    """Define the names of one `var` or `const` line, and return their type and values."""
    names, (written, right) = _declared_names(walker, node), map(node.child_by_field_name, ("type", "value"))
    declared, values = (walker.visit(written), values_for(walker, len(names), right)) if written or right else previous
    for name, value in zip(names, values + [UNKNOWN] * len(names), strict=False):
        if walker.scope != FILE:
            is_string = walker.text(written) == "string"
            typed = walker.with_initializer(declared, value) or value
            set_local(walker, name, (value or walker.literal("string")) if is_string else typed)
        elif name != "_":
            index = declare(walker, name, kind, node)
            walker.describe(index, node, right or _opening_brace(written), declaration_doc(walker, node))
            walker.definitions[index].type = declared
            walker.definitions[index].values = [value] if value else []
    return declared, values
