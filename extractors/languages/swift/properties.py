"""Defines Swift's properties and global variables, and declares local variables."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Parameter, Passing
from extractors.languages.swift.declarations import attributes_of, bind_self, declare, decorate, is_in_type
from extractors.languages.swift.patterns import bind_pattern
from extractors.languages.swift.statements import walk_body
from extractors.languages.swift.syntax import child_of, split, tokens
from extractors.languages.swift.types import type_of
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import MAX_SIGNATURE

_BLOCKS = ("computed_property", "willset_didset_block")


def on_property_declaration(walker: SwiftWalker, node: Node) -> int:
    """One `let` or `var`, which may declare several names."""
    is_global = walker.scope == FILE and node.parent is not None and node.parent.type != "statements"
    for number, parts in enumerate(split(tokens(node))):
        found = {part.type: part for part in reversed(parts)}
        value = next((parts[at + 1] for at, part in enumerate(parts[:-1]) if part.type == "="), None)
        if "pattern" not in found:
            continue
        name = child_of(found["pattern"], "simple_identifier")
        if name is not None and walker.text(name) != "_" and (is_global or is_in_type(walker)):
            index = _define(walker, node, name, found, value)
            if number:  # the signature must not hold the values of the names before it
                end = found.get("type_annotation", name).end_byte
                walker.definitions[index].signature = walker.signature_text(node, name.start_byte, end)[:MAX_SIGNATURE]
        else:
            _declare_local(walker, found, value)
    return UNKNOWN


def _declare_local(walker: SwiftWalker, found: dict[str, Node], value: Node | None) -> None:
    declared, outer = type_of(walker, found.get("type_annotation")), walker.awaiting
    if walker.source.endswith(b"async let ", 0, found["pattern"].start_byte):
        walker.awaiting = walker.scope
    held = walker.visit_as(value, declared)
    walker.awaiting = outer
    if block := next((found[kind] for kind in _BLOCKS if kind in found), None):
        with walker.inside(walker.define("", "lambda", block)) as accessors:
            accessors.type = declared
            walker.visit(block)
    bind_pattern(walker, [found["pattern"]], walker.with_initializer(declared, held) or held, binds=True)


def _define(walker: SwiftWalker, node: Node, name: Node, found: dict[str, Node], value: Node | None) -> int:
    block = next((found[kind] for kind in _BLOCKS if kind in found), None)
    is_constant = walker.text(child_of(node, "value_binding_pattern")) == "let"
    kind = "property" if is_in_type(walker) else "constant" if is_constant else "variable"
    owner, annotation = walker.scope, found.get("type_annotation")
    index = declare(walker, walker.identifier(name), kind, node, value or block)
    with walker.inside(index) as definition:
        definition.flags |= Flag.ABSTRACT * (walker.definitions[owner].kind == "interface")
        bind_self(walker)
        decorate(walker, node, found.get("="))
        definition.type = type_of(walker, annotation)
        held = walker.visit_as(value, definition.type) or _wrapped_type(walker, node)
        definition.values = [held] if held else []
        walker.visit(block)
    is_stored = "computed_property" not in found and not definition.flags & Flag.STATIC
    if is_stored and walker.definitions[owner].kind == "struct" and not (is_constant and value):
        has_default = value or attributes_of(node) or (not is_constant and walker.text(annotation).endswith(("?", "!")))
        parameter = Parameter(definition.name, definition.type or held, Passing.OPTIONAL * bool(has_default))
        walker.stored_properties.setdefault(owner, []).append(parameter)
    return index


def _wrapped_type(walker: SwiftWalker, node: Node) -> int:
    """The type that SwiftUI's `@Environment(Cart.self)` or `@Environment(\\.cart)` gives to a property."""
    for attribute in attributes_of(node):
        if walker.text(walker.first_part(attribute)) != "Environment":
            continue
        for decorator in walker.definitions[walker.scope].decorators:
            if type(call := walker.expressions[decorator]) is ex.Call:
                key = walker.expressions[call.arguments[0]]
                if type(key) is not ex.Defined:
                    return walker.instance(call.arguments[0])
                path = walker.definitions[key.definition]
                path.expected = walker.add(ex.Signature((_environment(walker),), UNKNOWN))
                return next(iter(path.values), UNKNOWN)
    return UNKNOWN


def _environment(walker: SwiftWalker) -> int:
    return walker.instance(walker.add(ex.Name(FILE, "EnvironmentValues", ex.Space.TYPE)))


def on_computed_property(walker: SwiftWalker, node: Node) -> int:
    """The accessors or observers of the current scope's property or subscript."""
    definition = walker.definitions[walker.scope]
    held = definition.type or next(iter(definition.values), UNKNOWN)
    for part in walker.parts(node):
        with walker.block():
            if part.type in ("computed_setter", "willset_clause", "didset_clause"):
                default = "oldValue" if part.type == "didset_clause" else "newValue"
                walker.locals[walker.identifier(child_of(part, "simple_identifier")) or default] = held
                walker.visit(child_of(part, "statements"))
            else:
                walk_body(walker, part if part.type == "statements" else child_of(part, "statements"))
    return UNKNOWN
