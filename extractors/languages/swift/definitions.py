"""Defines Swift's types, extensions, enumeration cases and aliases, and reads imports."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.swift.declarations import attributes_of, declare, decorate, written_visibility
from extractors.languages.swift.layout import PRELUDE
from extractors.languages.swift.syntax import after, child_of, children_of, split, tokens
from extractors.languages.swift.types import constraints, declare_type_parameters, type_of
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import MAX_SIGNATURE

_KINDS = {"struct": "struct", "enum": "enum", "protocol": "interface"}  # a class or an actor is a `class`
_RAW_TYPE = re.compile(r"String|Character|U?Int\d*|Double|Float|CGFloat")
_IMPLIED = Flag.HIDDEN | Flag.GENERATED
_COLLECTIONS = frozenset(
    {"Array", "Set", "Sequence", "Collection", "BidirectionalCollection", "RandomAccessCollection"}
)


def on_import_declaration(walker: SwiftWalker, node: Node) -> int:
    """`import struct Shop.Cart` is read as an import of all of `Shop`."""
    name = walker.first_part(child_of(node, "identifier"))
    if name is not None:
        module = walker.refer(Role.IMPORT, walker.add(ex.Module(walker.identifier(name))), name)
        if walker.identifier(name) not in PRELUDE:  # which comes after the repository's modules
            walker.bind("*", module, exported=any(walker.text(one) == "@_exported" for one in attributes_of(node)))
    return UNKNOWN


def on_class_declaration(walker: SwiftWalker, node: Node) -> int:
    """A class, struct, enum, actor, protocol or extension."""
    keyword, body = walker.field_text(node, "declaration_kind"), node.child_by_field_name("body")
    if keyword == "extension":
        return _extend(walker, node, body)
    index = declare(
        walker, walker.identifier(node.child_by_field_name("name")), _KINDS.get(keyword, "class"), node, body
    )
    outer = walker.scope
    with walker.inside(index) as definition:
        definition.flags |= Flag.PARTIAL  # so that its declarations in the branches of an `#if` are one type
        declare_type_parameters(walker, node)
        if keyword == "protocol":
            walker.default_visibility[index] = definition.visibility
        walker.scope = outer  # a base is not looked up in the type that extends it
        written = children_of(node, "inheritance_specifier")
        has_raw_type = keyword == "enum" and written and _RAW_TYPE.fullmatch(walker.text(written[0]))
        raw_type = type_of(walker, written.pop(0)) if has_raw_type else UNKNOWN
        definition.bases = _bases(walker, written, body)
        if keyword == "enum":  # one without associated values is hashable without saying so
            definition.bases.append(walker.builtin("Hashable"))
        walker.scope = index
        if raw_type:
            walker.definitions[walker.define("rawValue", "property", node, _IMPLIED)].type = raw_type
        decorate(walker, node)
        if any(walker.text(base) == "XCTestCase" for base in written):
            definition.flags |= Flag.TEST
        walker.locals["self"] = walker.locals["<Self>"] = walker.add(ex.This(index))
        walker.locals.pop("<where Self>", None)
        walker.visit(body)
        if keyword == "struct" and body is not None and child_of(body, "init_declaration") is None:
            _define_memberwise_initializer(walker, node)
    return UNKNOWN


def _bases(walker: SwiftWalker, written: list[Node], body: Node | None) -> list[int]:
    bases = []
    for node in written:
        base = walker.expressions[index := type_of(walker, node, Role.BASE)]
        if type(base) is ex.Instance and walker.text(node) in _COLLECTIONS and (element := _element(walker, body)):
            index = walker.instance(base.cls, [element])
        bases.append(index)
    return [base for base in bases if base]


def _element(walker: SwiftWalker, body: Node | None) -> int:
    """The type of a collection's elements, as its alias `Element` or else its only subscript gives it."""
    for alias in children_of(body, "typealias_declaration"):
        if walker.text(child_of(alias, "type_identifier")) == "Element":
            return type_of(walker, after(alias, "="), None)
    subscripts = children_of(body, "subscript_declaration")
    result = after(subscripts[0], "->") if len(subscripts) == 1 else None
    return UNKNOWN if walker.text(result) == "Element" else type_of(walker, result, None)


def _extend(walker: SwiftWalker, node: Node, body: Node | None) -> int:
    written = node.child_by_field_name("name")
    name = ".".join(map(walker.identifier, children_of(written, "type_identifier")))
    if written is not None and not name:
        name = {"array_type": "Array", "dictionary_type": "Dictionary"}.get(written.type, "Optional")
    extended = this = type_of(walker, written, None)
    for constrained, is_equal, element in constraints(walker, node, None) if name in _COLLECTIONS else ():
        if constrained == "Element":
            this = walker.builtin(name, element)
            extended = this if is_equal else extended
    index = walker.define(name, "impl", node)
    visibility = written_visibility(walker, node) or "internal"
    walker.default_visibility[index] = "fileprivate" if visibility == "private" else visibility
    outer = walker.scope
    with walker.inside(index) as definition:
        definition.type, walker.enclosing, walker.scope = extended, index, outer
        definition.bases = _bases(walker, children_of(node, "inheritance_specifier"), body)
        walker.scope = index
        declare_type_parameters(walker, node)
        walker.locals["<Self>"] = walker.add(ex.This(index))
        walker.locals["self"] = walker.locals["<Self>"] if this == extended else this
        if name == "Optional":
            walker.locals["self"] = walker.locals.get("<Wrapped>", UNKNOWN)
        walker.enclosing = outer
        walker.visit(body)
    return UNKNOWN


def _define_memberwise_initializer(walker: SwiftWalker, node: Node) -> None:
    """The initializer that the compiler writes for a struct. A call of it gets an edge to the struct."""
    stored = walker.stored_properties.pop(walker.scope, [])
    index = walker.define("init", "constructor", node, _IMPLIED)
    walker.definitions[index].parameters = stored


def on_enum_entry(walker: SwiftWalker, node: Node) -> int:
    """A case is a constant of its enumeration. One with associated values is a function that makes such a value."""
    this = walker.locals.get("<Self>", UNKNOWN)
    for number, parts in enumerate(split(tokens(node))):
        name = next((part for part in parts if part.type == "simple_identifier"), None)
        payload = next((part for part in parts if part.type == "enum_type_parameters"), None)
        if name is None:
            continue
        index = declare(walker, walker.identifier(name), "constant", name if number else node, node)
        visibility = walker.definitions[walker.scope].visibility
        with walker.inside(index) as definition:
            written = walker.text(name) + (walker.signature_text(payload, *payload.byte_range) if payload else "")
            definition.signature, definition.visibility = f"case {written}"[:MAX_SIGNATURE], visibility
            definition.flags |= Flag.STATIC
            definition.type = this if payload is None else walker.add(ex.Signature(_payload(walker, payload), this))
    return UNKNOWN


def _payload(walker: SwiftWalker, listed: Node) -> tuple[int, ...]:
    types = []
    for parts in split(tokens(listed)[1:-1]):
        declared, *default = split(parts, "=") or [parts]
        types.append(type_of(walker, declared[-1]))
        for value in default:
            walker.visit_as(value[0], types[-1])
    return tuple(types)


def on_typealias_declaration(walker: SwiftWalker, node: Node) -> int:
    index = declare(walker, walker.identifier(child_of(node, "type_identifier")), "type", node, None)
    with walker.inside(index) as definition:
        definition.flags |= Flag.BOTH_SIDES
        declare_type_parameters(walker, node)
        definition.type = type_of(walker, after(node, "="))
    return UNKNOWN


def on_associatedtype_declaration(walker: SwiftWalker, node: Node) -> int:
    """An associated type stands for its bound. A primary one is a type parameter, which `some Feed<Post>` binds."""
    name = walker.identifier(child_of(node, "type_identifier"))
    primary = [one for one in walker.definitions[walker.scope].type_parameters if walker.definitions[one].name == name]
    with walker.inside(primary[0] if primary else declare(walker, name, "type", node, None)) as definition:
        definition.flags |= Flag.BOTH_SIDES
        definition.type = type_of(walker, after(node, ":"))
        type_of(walker, after(node, "="))
    return UNKNOWN
