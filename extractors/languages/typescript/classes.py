"""Defines TypeScript's classes, interfaces, object types, type aliases and enums, with their members."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.typescript.annotations import (
    CALL_SIGNATURE,
    INDEX_SIGNATURE,
    declare_type_parameters,
    named_type,
    type_key,
    type_parameter_locals,
    unnamed_type,
)
from extractors.languages.typescript.declarations import declare, declare_named, decorate, describe_declaration
from extractors.languages.typescript.functions import read_function
from extractors.languages.typescript.syntax import FUNCTIONS, last_name, member_name, unwrapped
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.writer import Locals

_MODIFIERS = {"static": Flag.STATIC, "abstract": Flag.ABSTRACT, "get": Flag.PROPERTY, "set": Flag.PROPERTY}
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
_PROPERTY_MARKS = ("accessibility_modifier", "readonly", "override_modifier")


# Classes


def on_class_declaration(walker: TypeScriptWalker, node: Node) -> int:
    abstract = node.type == "abstract_class_declaration"
    return read_class(walker, declare_named(walker, node, "class", Flag.ABSTRACT * abstract), node)


def on_class(walker: TypeScriptWalker, node: Node) -> int:
    name = walker.field_text(node, "name")
    index = walker.define(name, "class", node, parent=walker.define("", "block", node))
    describe_declaration(walker, index, node, node.child_by_field_name("body"))
    return read_class(walker, index, node)


def read_class(walker: TypeScriptWalker, index: int, node: Node) -> int:
    value, wrapper = walker.add(ex.Defined(index)), node.parent
    above = wrapper.children_by_field_name("decorator") if wrapper and wrapper.type == "export_statement" else []
    decorate(walker, index, [*above, *node.children_by_field_name("decorator")])
    with walker.enclosed_by(index), walker.block():
        walker.definitions[index].type_parameters = declare_type_parameters(walker, index, node)
        for heritage in node.named_children:
            for clause in walker.parts(heritage) if heritage.type == "class_heritage" else ():
                walker.definitions[index].bases += _bases_in(walker, clause)
        shared = type_parameter_locals(walker, node)
        if node.type == "class" and (name := walker.field_text(node, "name")):
            shared[name] = value
        _define_members(walker, index, node.child_by_field_name("body"), shared=shared)
    return value


def _bases_in(walker: TypeScriptWalker, clause: Node) -> list[int]:
    if clause.type == "implements_clause":
        return [named_type(walker, part, Role.IMPLEMENTS) for part in walker.parts(clause)]
    base = unwrapped(walker, clause.child_by_field_name("value") if clause.type == "extends_clause" else clause)
    if base is None:
        return []
    arguments = walker.visit_parts(clause.child_by_field_name("type_arguments"))
    if base.type in ("identifier", "member_expression") and "(" not in walker.text(base):
        named = walker.refer(Role.EXTENDS, walker.dotted(walker.text(base)), last_name(walker, base))
        return [walker.instance(named, arguments)]
    made = walker.visit(base)
    call = walker.expressions[made]
    given = call.arguments if type(call) is ex.Call else ()  # a mixin extends the class that it is given
    mixed = [walker.instance(item) for item in given if isinstance(walker.expressions[item], (ex.Name, ex.Member))]
    return [walker.instance(made), *mixed]


# Members


def _define_members(
    walker: TypeScriptWalker, owner: int, body: Node | None, flags: int = 0, shared: Locals | None = None
) -> None:
    """Define the members of a class, interface or object type. Their bodies see the names in `shared`."""
    decorators: list[Node] = []
    for node in walker.parts(body):
        kind = node.type
        if kind == "decorator":
            decorators.append(node)
            continue
        if kind in _METHODS or kind in _FIELDS:
            define_member(walker, owner, node, flags, shared or {}, decorators)
        elif kind in ("call_signature", "construct_signature"):
            read_function(walker, walker.define(CALL_SIGNATURE, "method", node, Flag.HIDDEN, owner), node)
        elif kind == "index_signature":
            _define_index_signature(walker, owner, node)
        else:
            with walker.block(), walker.body():
                walker.locals.update(receiver_locals(walker, owner, static=True))
                walker.visit(node)
        decorators = []


def receiver_locals(walker: TypeScriptWalker, owner: int, *, static: bool = False) -> Locals:
    this = walker.add(ex.This(owner))
    this = walker.add(ex.ClassOf(this)) if static else this
    return {"this": this, "super": walker.add(ex.Super(this, owner))}


def define_member(
    walker: TypeScriptWalker, owner: int, node: Node, flags: int, shared: Locals, decorators: list[Node]
) -> int:
    name = member_name(walker, node.child_by_field_name("name") or node.child_by_field_name("property"))
    words = {child.type: child for child in node.children}
    for word in words.keys() & _MODIFIERS.keys():
        flags |= _MODIFIERS[word]
    value, in_class = node.child_by_field_name("value"), walker.definitions[owner].kind == "class"
    function = node if node.type in _METHODS else unwrapped(walker, value)
    if function is not None and function != node and function.type not in FUNCTIONS:
        function = None
    if node.type == "method_signature":
        flags |= Flag.OVERLOAD if in_class else Flag.ABSTRACT
    kind = "field" if function is None else "constructor" if name == "constructor" and in_class else "method"
    index = declare(walker, name, kind, node, flags, owner)
    definition, start = walker.definitions[index], decorators[0] if decorators else node
    definition.start_line = start.start_point[0] + 1
    definition.variant = "[static]" * bool(flags & Flag.STATIC) + "[set]" * ("set" in words)
    written = walker.text(words.get("accessibility_modifier"))
    definition.visibility = "private" if name[:1] == "#" else written or "public"
    body = value if function is None else function.child_by_field_name("body")
    describe_declaration(walker, index, node, body, start)
    decorate(walker, index, [*decorators, *node.children_by_field_name("decorator")])
    own = shared | receiver_locals(walker, owner, static=bool(flags & Flag.STATIC))
    if function == node:
        read_function(walker, index, node, own)
    else:
        _read_field(walker, index, node, function, own)
    if "set" in words and definition.parameters:
        definition.type = definition.parameters[0].type
    if kind == "constructor":
        _define_parameter_properties(walker, owner, index, node)
    return index


def _read_field(walker: TypeScriptWalker, index: int, node: Node, function: Node | None, own: Locals) -> None:
    definition, value = walker.definitions[index], node.child_by_field_name("value")
    with walker.enclosed_by(index, index), walker.block():
        walker.locals.update(own)
        declared = walker.visit_field(node, "type")
        if function is not None:
            read_function(walker, index, function, own, declared or cast_of(walker, value))
            return
        definition.type = declared
        if value is not None:
            with walker.body():
                definition.values.append(walker.visit(value))
                walker.expect(definition.values[0], declared)


def cast_of(walker: TypeScriptWalker, value: Node | None) -> int:
    """The `T` of `value as T` or `value satisfies T`."""
    parts = walker.parts(value) if value and value.type in ("as_expression", "satisfies_expression") else []
    return walker.visit(parts[1]) if len(parts) == 2 else UNKNOWN


def _define_parameter_properties(walker: TypeScriptWalker, owner: int, constructor: int, node: Node) -> None:
    """Define the fields that `constructor(private name: T)` declares."""
    for position, child in enumerate(walker.parts(node.child_by_field_name("parameters"))):
        marks = {part.type: part for part in child.children if part.type in _PROPERTY_MARKS}
        if marks and position < len(walker.definitions[constructor].parameters):
            parameter = walker.definitions[constructor].parameters[position]
            index = declare(walker, parameter.name, "field", child, parent=owner)
            describe_declaration(walker, index, child, child.child_by_field_name("value"))
            walker.definitions[index].type = walker.add(ex.Parameter(constructor, position))
            walker.definitions[index].values.append(walker.definitions[index].type)
            walker.definitions[index].visibility = walker.text(marks.get("accessibility_modifier")) or "public"


def _define_index_signature(walker: TypeScriptWalker, owner: int, node: Node) -> None:
    index = walker.define(INDEX_SIGNATURE, "field", node, Flag.HIDDEN, owner)
    with walker.block():
        if (clause := walker.first_part(node)) is not None and clause.type == "mapped_type_clause":
            walker.locals[type_key(walker.field_text(clause, "name"))] = UNKNOWN
            walker.visit_field(clause, "type")
        walker.definitions[index].type = walker.visit_field(node, "type")


# Other types


def on_interface_declaration(walker: TypeScriptWalker, node: Node) -> int:
    index = declare_named(walker, node, "interface")
    definition = walker.definitions[index]
    with walker.enclosed_by(index), walker.block():
        definition.type_parameters = declare_type_parameters(walker, index, node)
        for clause in node.named_children:
            if clause.type == "extends_type_clause":
                definition.bases += [named_type(walker, part, Role.EXTENDS) for part in walker.parts(clause)]
        _define_members(walker, index, node.child_by_field_name("body"))
    return UNKNOWN


def on_object_type(walker: TypeScriptWalker, node: Node) -> int:
    """`{ a: T }`. Its members are nodes only in a type alias, whose name their symbols can start with."""
    if (copied := _copied_type(walker, node)) is not None:
        return walker.visit(copied)
    mark, holder = len(walker.type_parameters_used), walker.holder
    named = walker.definitions[holder].kind == "type"
    index = walker.define("", "object", node, parent=holder if named else None)
    walker.holder = 0
    _define_members(walker, index, node, 0 if named else Flag.HIDDEN)
    walker.holder = holder
    return unnamed_type(walker, index, mark, index)


def _copied_type(walker: TypeScriptWalker, node: Node) -> Node | None:
    """The `T` of `{ [K in keyof T]: T[K] }`, which has T's members. `T[K]` may be a condition's last branch."""
    signature = walker.first_part(node)
    clause = walker.first_part(signature)
    if signature is None or clause is None or clause.type != "mapped_type_clause":
        return None
    keys, value = clause.child_by_field_name("type"), walker.first_part(signature.child_by_field_name("type"))
    while value is not None and value.type == "conditional_type":
        value = value.child_by_field_name("alternative")
    source = walker.first_part(keys) if keys is not None and keys.type == "index_type_query" else None
    return source if walker.text(value) == f"{walker.text(source)}[{walker.text(walker.first_part(clause))}]" else None


def on_type_alias_declaration(walker: TypeScriptWalker, node: Node) -> int:
    index = declare_named(walker, node, "type")
    with walker.enclosed_by(index), walker.block():
        walker.definitions[index].type_parameters = declare_type_parameters(walker, index, node)
        walker.holder = index
        walker.definitions[index].type = walker.visit_field(node, "value")
    return UNKNOWN


def on_enum_declaration(walker: TypeScriptWalker, node: Node) -> int:
    index = declare_named(walker, node, "enum")
    with walker.enclosed_by(index):
        for part in walker.parts(node.child_by_field_name("body")):
            name, value = part.child_by_field_name("name") or part, part.child_by_field_name("value")
            constant = walker.define(member_name(walker, name), "constant", part, Flag.STATIC, index)
            describe_declaration(walker, constant, part, value)
            walker.definitions[constant].values.append(walker.visit(value))
    return UNKNOWN
