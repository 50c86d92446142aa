"""Defines what a Java class declares: methods, constructors, fields and initialisers."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors.expressions import UNKNOWN, Space
from extractors.facts import Definition, Flag, Role
from extractors.languages.java.calls import construct, read_annotation, read_arguments
from extractors.languages.java.expressions import on_super, on_this
from extractors.languages.java.types import (
    ANNOTATIONS,
    declare_parameters,
    declare_type_parameters,
    type_of,
    variant_of,
    with_dimensions,
)
from extractors.languages.java.walker import JavaWalker
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_VISIBILITIES = ("public", "protected", "private")
_TEST_MARKS = frozenset({"@Test", "@ParameterizedTest", "@RepeatedTest", "@TestFactory", "@TestTemplate"})


def _modifiers_of(node: Node) -> list[Node]:
    first = node.children[0] if node.child_count else None
    return [] if first is None or first.type != "modifiers" else first.children


def annotation_named(walker: JavaWalker, node: Node, *names: str) -> Node | None:
    written = (modifier for modifier in _modifiers_of(node) if modifier.type in ANNOTATIONS)
    return next((one for one in written if walker.field_text(one, "name").rpartition(".")[2] in names), None)


def modifier_names(walker: JavaWalker, node: Node) -> set[str]:
    """A declaration's keywords, such as `static`, and its annotations, such as `@Test`."""
    return {
        "@" + walker.field_text(modifier, "name").rpartition(".")[2] if modifier.type in ANNOTATIONS else modifier.type
        for modifier in _modifiers_of(node)
    }


@contextmanager
def declaring(walker: JavaWalker, name: str, kind: str, node: Node, end: Node | None) -> Iterator[int]:
    """Define what `node` declares and make it the enclosing definition, without entering its scope.

    Its signature stops at `end`.
    """
    marks, owner = modifier_names(walker, node), walker.definitions[walker.scope]
    flags = Flag.STATIC * ("static" in marks or kind == "constant") | Flag.ABSTRACT * ("abstract" in marks)
    index = walker.define(name, kind, node, flags | Flag.TEST * bool(marks & _TEST_MARKS))
    definition = walker.definitions[index]
    implied = "public" if owner.kind == "interface" or node.type == "enum_constant" else "package"
    definition.visibility = next((word for word in _VISIBILITIES if word in marks), implied)
    definition.signature, definition.doc = _signature(walker, node, end), walker.comment_above(node)[:MAX_DOC]
    outer_enclosing, walker.enclosing = walker.enclosing, index if name else walker.enclosing
    with walker.block():
        annotations = [modifier for modifier in _modifiers_of(node) if modifier.type in ANNOTATIONS]
        definition.decorators = [read_annotation(walker, annotation, Role.DECORATOR) for annotation in annotations]
        declare_type_parameters(walker, index, node)
        yield index
    walker.enclosing = outer_enclosing


def _signature(walker: JavaWalker, node: Node, end: Node | None) -> str:
    modifiers = _modifiers_of(node)
    start = modifiers[-1].end_byte if modifiers else node.start_byte
    words = [word.type for word in modifiers if not word.is_named]
    words += walker.signature_text(node, start, node.end_byte if end is None else end.start_byte).split()
    return " ".join(words).rstrip(" ;=")[:MAX_SIGNATURE]


# Methods and constructors


def on_method_declaration(walker: JavaWalker, node: Node) -> int:
    _define_function(walker, node, "method", node.child_by_field_name("parameters"))
    return UNKNOWN


def on_constructor_declaration(walker: JavaWalker, node: Node) -> int:
    _define_function(walker, node, "constructor", node.child_by_field_name("parameters"))
    return UNKNOWN


def on_compact_constructor_declaration(walker: JavaWalker, node: Node) -> int:
    record = node.parent and node.parent.parent
    _define_function(walker, node, "constructor", record and record.child_by_field_name("parameters"))
    return UNKNOWN


def _define_function(walker: JavaWalker, node: Node, kind: str, parameters: Node | None) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    default, owner = node.child_by_field_name("value"), walker.definitions[walker.scope]
    end = body if default is None else default.prev_sibling
    with declaring(walker, walker.text(name), kind, node, end) as index, walker.inside(index) as definition:
        declare_parameters(walker, index, parameters)
        definition.type = with_dimensions(walker, type_of(walker, node.child_by_field_name("type")), node)
        definition.variant = variant_of(walker, parameters)
        if body is None and owner.kind == "interface" and not _restates_object(definition):
            definition.flags |= Flag.ABSTRACT
        if definition.flags & Flag.STATIC or definition.visibility == "private":
            definition.flags |= Flag.NO_OVERRIDE
        elif name is not None and walker.scope and owner.kind == "class" and not owner.name:
            _override_from_anonymous(walker, index, name)
        for thrown in (one for part in node.named_children if part.type == "throws" for one in walker.parts(part)):
            type_of(walker, thrown, Role.THROWS)
        walker.visit(default or body)


def _restates_object(method: Definition) -> bool:
    """Whether an interface's method repeats one of `Object`. Such a method does not stop it from taking a lambda."""
    return method.name + method.variant in ("equals(Object)", "hashCode()", "toString()")


def _override_from_anonymous(walker: JavaWalker, index: int, name: Node) -> None:
    """Record what a method of an anonymous class overrides. The class is not a node, so no later pass can tell."""
    definition = walker.definitions[index]
    definition.flags |= Flag.NO_OVERRIDE
    inherited = walker.member(on_super(walker, name), definition.name, Space.CALLED)
    walker.call(inherited, name, [parameter.type for parameter in definition.parameters], role=Role.OVERRIDES)


def on_explicit_constructor_invocation(walker: JavaWalker, node: Node) -> int:
    keyword = node.child_by_field_name("constructor")
    walker.visit_field(node, "object")
    arguments = read_arguments(walker, node)
    if keyword is not None and keyword.type == "this":
        construct(walker, on_this(walker, keyword), keyword, arguments)
    elif keyword is not None:
        cls = node.parent and node.parent.parent and node.parent.parent.parent and node.parent.parent.parent.parent
        bases = walker.definitions[walker.enclosing_class].bases
        if bases and cls is not None and cls.child_by_field_name("superclass"):
            construct(walker, bases[0], keyword, arguments)
    return UNKNOWN


def on_static_initializer(walker: JavaWalker, node: Node) -> int:
    with walker.inside(walker.define("", "block", node)):
        return walker.descend(node)


# Fields


def on_field_declaration(walker: JavaWalker, node: Node) -> int:
    constant = node.type == "constant_declaration" or {"static", "final"} <= modifier_names(walker, node)
    written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
    for declarator in declarators:
        name = walker.field_text(declarator, "name")
        with declaring(walker, name, "constant" if constant else "field", node, declarators[0]) as index:
            definition = walker.definitions[index]
            definition.signature += f" {name}{walker.field_text(declarator, 'dimensions')}"
            definition.type = with_dimensions(walker, type_of(walker, written), declarator)
            with walker.inside(index):
                value = walker.visit_field(declarator, "value")
            walker.expect(value, definition.type)
            definition.values = [value] if value else []
    return UNKNOWN
