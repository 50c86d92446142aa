"""Defines what Lombok's `@Builder` and `@SuperBuilder` write: the builder's class, and the methods that make one."""

from collections.abc import Iterator

from inflection import singularize
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Parameter, Role
from extractors.languages.java.generated import define_method, define_setter
from extractors.languages.java.members import annotation_named, modifier_names
from extractors.languages.java.types import formal_parameters, simple_name, type_and_declarator, type_of
from extractors.languages.java.walker import JavaWalker

_Value = tuple[str, Node, Node | None]  # what a builder is given: a name, with its declaration and its type


def define_builder(walker: JavaWalker, cls: Node, members: list[Node], written_out: set[tuple[str, int]]) -> None:
    """The annotation may be on the class, whose fields are then set, or on a constructor or a static factory."""
    places = [cls, *(member for member in members if member.type in ("constructor_declaration", "method_declaration"))]
    for place in places:
        if mark := annotation_named(walker, place, "Builder", "SuperBuilder"):
            _define(walker, cls, mark, list(_values(walker, place, members)), written_out)


def _define(walker: JavaWalker, cls: Node, mark: Node, values: list[_Value], written_out: set[tuple[str, int]]) -> None:
    pairs = (pair for pair in walker.parts(mark.child_by_field_name("arguments")) if pair.type == "element_value_pair")
    options = {walker.field_text(pair, "key"): walker.field_text(pair, "value").strip('"') for pair in pairs}
    owner, built = walker.scope, walker.definitions[walker.scope].name
    name = options.get("builderClassName") or f"{built}Builder"
    index = _builder_class(walker, cls, mark, name)
    own = {one.name for one in walker.definitions[index + 1 :] if one.parent == index and one.kind == "method"}
    with walker.inside(index):
        for value, node, written in (value for value in values if value[0] not in own):
            _define_setters(walker, value, node, written, options.get("setterPrefix", ""))
        if (finisher := options.get("buildMethodName", "build")) not in own:
            made = walker.add(ex.Defined(owner))
            define_method(walker, finisher, mark, walker.instance(made), f"public {built} {finisher}()")
            with walker.inside(len(walker.definitions) - 1):
                walker.refer(Role.READ, made, mark, built)
    builder = walker.instance(walker.add(ex.Defined(index)))
    if (starter := options.get("builderMethodName", "builder")) and (starter, 0) not in written_out:
        method = define_method(walker, starter, mark, builder, f"public static {name} {starter}()")
        method.flags |= Flag.STATIC | Flag.NO_OVERRIDE
        written_out.add((starter, 0))
    if options.get("toBuilder") == "true" and ("toBuilder", 0) not in written_out:
        define_method(walker, "toBuilder", mark, builder, f"public {name} toBuilder()")
        written_out.add(("toBuilder", 0))


def _builder_class(walker: JavaWalker, cls: Node, mark: Node, name: str) -> int:
    """Lombok adds to a class of that name if there is one. A `@SuperBuilder` extends the builder of its superclass."""
    for index in range(walker.scope + 1, len(walker.definitions)):
        found = walker.definitions[index]
        if (found.parent, found.name, found.kind) == (walker.scope, name, "class"):
            return index
    index = walker.define(name, "class", mark, Flag.STATIC | Flag.GENERATED)
    walker.definitions[index].signature = f"public static class {name}"
    above = walker.first_part(cls.child_by_field_name("superclass"))
    if above is not None and annotation_named(walker, cls, "SuperBuilder"):
        base, inherited = walker.add(ex.ClassOf(type_of(walker, above, None))), walker.text(simple_name(walker, above))
        walker.definitions[index].bases.append(walker.instance(walker.member(base, f"{inherited}Builder", Space.TYPE)))
    return index


def _define_setters(walker: JavaWalker, name: str, node: Node, written: Node | None, prefix: str) -> None:
    """With `@Singular`, a collection can also be given one item at a time."""

    def spelled(word: str) -> str:
        return prefix + word[:1].upper() + word[1:] if prefix else word

    builder, taken = walker.definitions[walker.scope].name, Parameter(name, type_of(walker, written, None))
    define_setter(walker, spelled(name), node, builder, taken, walker.text(written))
    if singular := annotation_named(walker, node, "Singular"):
        given = walker.text(walker.first_part(singular.child_by_field_name("arguments"))).strip('"')
        if (item := given if given.isidentifier() else singularize(name)) != name:
            define_setter(walker, spelled(item), node, builder, Parameter(item, UNKNOWN), "Object")


def _values(walker: JavaWalker, place: Node, members: list[Node]) -> Iterator[_Value]:
    if parameters := place.child_by_field_name("parameters"):
        for parameter in formal_parameters(walker, parameters):
            written, holder = type_and_declarator(walker, parameter)
            yield walker.field_text(holder, "name"), parameter, written
        return
    for field in members:
        if field.type == "field_declaration" and "static" not in modifier_names(walker, field):
            for declarator in field.children_by_field_name("declarator"):
                yield walker.field_text(declarator, "name"), field, field.child_by_field_name("type")
