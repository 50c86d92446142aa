"""Defines the members that the compiler writes for records, and those that Lombok writes."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Definition, Flag, Parameter
from extractors.languages.java.members import declaring, modifier_names
from extractors.languages.java.types import (
    array_of,
    declare_parameters,
    formal_parameters,
    type_and_declarator,
    type_of,
    variant_of,
)
from extractors.languages.java.walker import JavaWalker
from extractors.writer import MAX_SIGNATURE

_LOMBOK_GETTERS = frozenset({"@lombok.Getter", "@lombok.Data", "@lombok.Value"})
_LOMBOK_SETTERS = frozenset({"@lombok.Setter", "@lombok.Data"})
_LOMBOK_WITHERS = frozenset({"@lombok.With", "@lombok.Wither"})


def define_record_components(walker: JavaWalker, record: Node, written_out: set[tuple[str, int]]) -> None:
    for component in formal_parameters(walker, record.child_by_field_name("parameters")):
        written, holder = type_and_declarator(walker, component)
        name = walker.field_text(holder, "name")
        with declaring(walker, name, "field", component, None) as index:
            field, declared = walker.definitions[index], type_of(walker, written)
            field.type = array_of(walker, declared) if component.type == "spread_parameter" else declared
            field.visibility = "private"
        if (name, 0) not in written_out:
            define_method(walker, name, component, field.type, f"public {field.signature}()")
        if walker.uses_lombok and "@With" in modifier_names(walker, record) | modifier_names(walker, component):
            owner, taken = walker.definitions[walker.scope].name, Parameter(name, field.type)
            define_setter(walker, f"with{name[:1].upper()}{name[1:]}", component, owner, taken, walker.text(written))


def define_canonical_constructor(walker: JavaWalker, record: Node, functions: list[tuple[Definition, Node]]) -> None:
    """Add a record's constructor if it is not written out. It is hidden, so a call of it leads to the record."""
    parameters = record.child_by_field_name("parameters")
    variant = variant_of(walker, parameters)
    if not any(function.kind == "constructor" and function.variant == variant for function, _ in functions):
        index = walker.define(walker.definitions[walker.scope].name, "constructor", record, Flag.HIDDEN)
        with walker.inside(index) as constructor:
            declare_parameters(walker, index, parameters, None)
            constructor.variant = variant


def define_lombok_accessors(walker: JavaWalker, cls: Node, field: Node, written_out: set[tuple[str, int]]) -> None:
    """Define the getters and setters that Lombok adds for a field, except those in `written_out`."""
    marks = {mark.replace("@", "@lombok.") for mark in modifier_names(walker, cls) | modifier_names(walker, field)}
    own, written = modifier_names(walker, field), field.child_by_field_name("type")
    if "static" in own:
        return
    declared, type_text = type_of(walker, written, None), walker.text(written)
    for declarator in field.children_by_field_name("declarator"):
        name = stem = walker.field_text(declarator, "name")
        if type_text == "boolean" and name.startswith("is") and name[2:3].isupper():
            stem = name[2:]
        stem = stem[:1].upper() + stem[1:]
        getter, setter = ("is" if type_text == "boolean" else "get") + stem, f"set{stem}"
        if marks & _LOMBOK_GETTERS and (getter, 0) not in written_out:
            define_method(walker, getter, field, declared, f"public {type_text} {getter}()")
        if marks & _LOMBOK_SETTERS and "final" not in own and (setter, 1) not in written_out:
            define_setter(walker, setter, field, "void", Parameter(name, declared), type_text)
        if marks & _LOMBOK_WITHERS and (f"with{stem}", 1) not in written_out:
            owner = walker.definitions[walker.scope].name
            define_setter(walker, f"with{stem}", field, owner, Parameter(name, declared), type_text)


def define_setter(walker: JavaWalker, name: str, node: Node, result: str, taken: Parameter, type_text: str) -> None:
    """Define a method that takes one value. It returns its receiver, which is right if it can be chained at all."""
    signature = f"public {result} {name}({type_text} {taken.name})"
    method = define_method(walker, name, node, walker.add(ex.This(walker.scope)), signature)
    method.parameters, method.variant = [taken], f"({type_text.partition('<')[0].rpartition('.')[2]})"


def define_method(walker: JavaWalker, name: str, node: Node, result: int, signature: str) -> Definition:
    """Define a method that spans the field or record component that it is made from."""
    definition = walker.definitions[walker.define(name, "method", node, Flag.GENERATED)]
    definition.type, definition.signature, definition.variant = result, signature[:MAX_SIGNATURE], "()"
    return definition
