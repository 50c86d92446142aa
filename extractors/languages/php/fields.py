"""Defines properties, constants and the cases of enums."""

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.facts import Definition, Flag
from extractors.languages.php.declarations import declaring
from extractors.languages.php.docblocks import Tag, TypeReader
from extractors.languages.php.types import type_of
from extractors.languages.php.walker import PhpWalker


def on_property_declaration(walker: PhpWalker, node: Node) -> int:
    parts = walker.parts(node)
    elements = [part for part in parts if part.type == "property_element"]
    for element in elements:
        name = walker.field_text(element, "name")
        index = walker.cls.fields[name] = walker.define(name, "field", node)
        with declaring(walker, index, node, elements[0]) as tags:
            field = _describe(walker, index, node, tags)
            field.values += filter(None, [walker.visit_field(element, "default_value")])
            if parts[-1].type == "property_hook_list":
                walker.visit(parts[-1])
    return UNKNOWN


def define_promoted(walker: PhpWalker, parameter: Node, name: str, declared: int, value: int) -> None:
    """Define the property that a constructor's parameter declares."""
    index = walker.cls.fields[name] = walker.define(name, "field", parameter, parent=walker.cls.index)
    with declaring(walker, index, parameter, parameter.child_by_field_name("name")) as tags:
        field = _describe(walker, index, parameter, tags)
        field.type, field.values = walker.first_of(_documented(walker, tags), declared), [value]
        if (last := parameter.named_children[-1]).type == "property_hook_list":
            walker.visit(last)


def _describe(walker: PhpWalker, index: int, node: Node, tags: list[Tag]) -> Definition:
    field = walker.definitions[index]
    field.signature = f"{field.signature} {field.name}".lstrip()
    field.type = walker.first_of(_documented(walker, tags), type_of(walker, node.child_by_field_name("type")))
    return field


def _documented(walker: PhpWalker, tags: list[Tag]) -> int:
    tag = next((tag for tag in reversed(tags) if tag.name == "var"), None)
    return UNKNOWN if tag is None else TypeReader(walker, tag).typed_variable()[1]


def on_const_declaration(walker: PhpWalker, node: Node) -> int:
    elements = [part for part in node.named_children if part.type == "const_element"]
    for element in elements:
        name, *value = walker.parts(element) or [element]
        index = walker.define(walker.text(name), "constant", element if elements[1:] else node)
        with declaring(walker, index, node, elements[0]) as tags:
            _describe(walker, index, node, tags).values += filter(None, map(walker.visit, value))
    return UNKNOWN


def on_enum_case(walker: PhpWalker, node: Node) -> int:
    value = node.child_by_field_name("value")
    index = walker.define(walker.field_text(node, "name"), "constant", node, Flag.STATIC)
    with declaring(walker, index, node, value):
        walker.definitions[index].type = walker.class_instance("self")
        walker.definitions[index].values += filter(None, [walker.visit(value)])
    return UNKNOWN
